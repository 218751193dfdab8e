package mail

import (
	"strings"

	ics "github.com/arran4/golang-ical"
)

// maxParameters bounds the values in the parameters of one iCalendar line. Real lines have up to a dozen.
const maxParameters = 50

var unfolder = strings.NewReplacer("\r\n ", "", "\r\n\t", "", "\n ", "", "\n\t", "")

// readProperty reads an unfolded iCalendar line, and returns nil for a bad one.
//
// The library copies all that it is given for each value of a parameter, and is slow
// on a long text. So it gets only the name and the parameters, and only if they are few.
func readProperty(line string) *ics.BaseProperty {
	head := line[:valueStart(line)]
	if strings.Count(head, ";")+strings.Count(head, ",") > maxParameters {
		return nil
	}
	p, err := ics.ParseProperty(ics.ContentLine(head))
	if err != nil || p == nil {
		return nil
	}
	value := line[len(head):]
	if p.GetValueType() == ics.ValueDataTypeText {
		value = ics.FromText(value)
	}
	p.Value += value
	return p
}

// valueStart returns the place after the first colon that is neither quoted nor escaped, or zero.
func valueStart(line string) int {
	quoted := false
	for i := 0; i < len(line); i++ {
		switch {
		case line[i] == '\\':
			i++
		case line[i] == '"':
			quoted = !quoted
		case line[i] == ':' && !quoted:
			return i + 1
		}
	}
	return 0
}

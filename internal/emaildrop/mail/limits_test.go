package mail

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// numbered repeats a format with each number below n.
func numbered(format string, n int) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, format, i)
	}
	return out.String()
}

func TestSmallMailCannotCostMuch(t *testing.T) {
	const observance = "BEGIN:STANDARD\nDTSTART:16010101T020000\nTZOFFSETTO:+0100\nEND:STANDARD\n"
	for name, c := range map[string]struct {
		entity string
		want   error
	}{
		"quotes in quotes": {leaf("text/html", strings.Repeat("<blockquote type=cite>", 500)+"<pre>"+strings.Repeat("a\n", 10_000)), errTangled},
		"unclosed tags":    {leaf("text/html", "<p>"+numbered("<b a=%d>", 400)+strings.Repeat("<p>x", 10_000)), errTangled},
		"repeated link":    {leaf("text/html", "<p><a href=https://"+strings.Repeat("a", 1<<20)+">"+strings.Repeat("<p>x", 10_000)), errTangled},
		"repeated body":    {leaf("text/html", "<body"+numbered(" a%d", 10_000)+">"+strings.Repeat("<body a>", 10_000)), errTangled},
		"long text":        {leaf("text/plain", strings.Repeat("a", maxText+1)), errText},
		"parameters":       {leaf("text/plain"+numbered("; a%d=b", 10_000), "x"), errField},
		"zones": {leaf("text/calendar", "BEGIN:VTIMEZONE\nTZID:X\n"+strings.Repeat(observance, 400)+"END:VTIMEZONE\n"+
			numbered("BEGIN:VEVENT\nDTSTART;TZID=X:%04d0101T100000\nEND:VEVENT\n", 5000)), errZones},
	} {
		if _, err := Parse("mail", []byte(eml("x", c.entity))); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestLongFieldsAreCut(t *testing.T) {
	long := strings.Repeat("a", 2*maxField)
	m := parse(t, "Message-ID: <"+long+">\nFrom: <ann@school.example> "+long+" <eve@evil.test>\nSubject: "+long+"\n\nx")
	same(t, []any{len(m.Subject), len(m.ID) <= maxField, m.From}, []any{maxField, true, ""})
}

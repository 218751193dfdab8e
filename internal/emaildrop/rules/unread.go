package rules

import (
	"regexp"
	"strings"
)

// looseClock matches the ways of giving a time that are too loose to be read as one.
var looseClock = regexp.MustCompile(`\bhalf (?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\d\d?)\b|\b(?:\d\d?|six|seven|eight)-?ish\b|(?:, | at )\d\d?\.[0-5][05]\b|\b[0-2]\d[0-5][05] ?[-–] ?[0-2]\d[0-5][05]\b`)

// timeDoubt returns what a person should check about the time t of an event in sentence i, if anything.
func (d *document) timeDoubt(i int, t timing) string {
	if t.Start.HasTime {
		if t.Zone == "" && hasPrefix(strings.TrimLeft(d.lower[t.To:], " ("), "our time", "my time") {
			return "the time is the sender's, who may be in another time zone"
		}
		return ""
	}
	near := d.sentences[i].span
	if i > 0 && i+1 < len(d.sentences) && len(d.sentences[i+1].mentions) == 0 {
		near.to = d.sentences[i+1].to
	}
	if clock := looseClock.FindString(d.lower[near.from:near.to]); clock != "" {
		return "the mail may give a time, “" + strings.TrimLeft(clock, ", ") + "”, which was not read"
	}
	return ""
}

package mail

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	ics "github.com/arran4/golang-ical"
)

// soundLine matches the lines whose names and quotes are as RFC 5545 has them.
var soundLine = regexp.MustCompile(`^[A-Za-z-]+(;[A-Za-z-]+=("[^"\\]*"|[^"\\;:,]*)(,[^"\\;:,]*){0,3}){0,4}:.*$`)

// FuzzReadProperty checks that a sound line reads as it does when the library gets all of it.
func FuzzReadProperty(f *testing.F) {
	for _, line := range []string{
		`SUMMARY:Choir\, at 6: bring\na pen`, `DTSTART;TZID="(UTC+01:00) Berlin, Rome":20270510T090000`, `URL:https://a.example/\,`,
		`DESCRIPTION;ALTREP="data:text/html,%3Cb%3E":"a":b`, `X;A=1,2;B=:`, `X;A=\::b`, `X;"A=1:b`, `no colon`, `:`, "",
	} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		got := readProperty(line)
		if strings.Contains(line, "\n") || !soundLine.MatchString(line) {
			return
		}
		want, _ := ics.ParseProperty(ics.ContentLine(line))
		if strings.Count(line, ";")+strings.Count(line, ",") <= maxParameters && !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

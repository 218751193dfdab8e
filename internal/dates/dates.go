// Package dates finds dates and times in English and Japanese text.
package dates

import (
	"regexp"
	"strings"
	"time"
)

// Options says how to read dates that the text leaves open.
type Options struct {
	Now      time.Time
	DayFirst bool
}

// Mention is one date expression, at text[From:To].
type Mention struct {
	From, To int
	Start    Stamp
}

var candidate = regexp.MustCompile(`(\d{4}-\d\d-\d\d|[A-Z][a-z]+ \d\d?, \d{4}|\d{4}年\d\d?月\d\d?日)([T ]\d\d?(:\d\d)?[ap]m|[T ]\d\d:\d\d(:00Z?)?)?`)

// Parse reads a whole string that is one absolute date.
func Parse(s string) (Stamp, bool) {
	if len(s) < 8 || len(s) > 64 || !strings.ContainsAny(s, "0123456789") {
		return Stamp{}, false
	}
	for _, day := range []string{time.DateOnly, "January 2, 2006", "Jan 2, 2006", "2006年1月2日"} {
		for _, clock := range []string{"", " 15:04", "T15:04", " 15:04:00", "T15:04:00", "T15:04:00Z07:00", " 3pm", " 3:04pm"} {
			if t, err := time.Parse(day+clock, s); err == nil {
				return Stamp{t.Year(), t.Month(), t.Day(), clock != "", t.Hour(), t.Minute()}, true
			}
		}
	}
	return Stamp{}, false
}

// Find returns every date expression in text, in order.
func Find(text string, _ Options) []Mention {
	var found []Mention
	for _, at := range candidate.FindAllStringIndex(text, -1) {
		if s, ok := Parse(text[at[0]:at[1]]); ok {
			found = append(found, Mention{at[0], at[1], s})
		}
	}
	return found
}

// Written reports whether text holds a spelling of want, and where.
func Written(text string, want Stamp, now time.Time) (start, end int, ok bool) {
	for _, m := range Find(text, Options{Now: now}) {
		if m.Start == want || want == (Stamp{Year: m.Start.Year, Month: m.Start.Month, Day: m.Start.Day}) {
			return m.From, m.To, true
		}
	}
	return 0, 0, false
}

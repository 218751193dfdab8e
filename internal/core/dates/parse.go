package dates

import (
	"strings"
	"time"
	"unicode/utf8"
)

// Parse reads a whole string that is one absolute, unambiguous date with a
// year, with or without a time: 2031-03-14, RFC 3339, 20310314T150000,
// "March 14, 2031 3pm", 2031年3月14日. A zone is dropped and the wall clock kept.
// An hour with no am or pm is on the 24-hour clock.
//
// It reports false if the string holds anything else, seconds other than zero,
// or a weekday that does not fit. It rejects ordinary strings without allocating.
func Parse(s string) (Stamp, bool) {
	if !mayBeDate(s) {
		return Stamp{}, false
	}
	var p parser
	p.init(s, time.Time{})
	e, j := p.point(1)
	if j == 0 || p.tok(j-1).to != len(s) || !e.first.certain() || !e.slot.certain() || e.first.part != anyPart && !e.slot.start.set {
		return Stamp{}, false
	}
	day, c := e.first.Stamp, e.slot.start
	switch {
	case !c.set:
		return day, true
	case c.open():
		return day.at(c.literal()), true
	}
	if minutes := c.readings(); len(minutes) == 1 {
		return day.at(minutes[0]), true
	}
	return Stamp{}, false
}

// certain reports whether d is one day, written in full.
func (d day) certain() bool {
	return d.Year != 0 && d.numbered && !d.relative && !d.shortYear && !d.loose && d.order != eitherOrder &&
		d.shift == amount{} && !d.conflicts(d.Stamp)
}

// certain reports whether s is one whole minute, or no time at all.
func (s slot) certain() bool {
	return !s.end.set && s.length == 0 && !s.start.bare && !s.start.offMinute
}

// mayBeDate quickly rejects most strings by their length and first bytes. A string passes only if it
// starts like a date, has a year, and has no escape for the lexer to undo.
func mayBeDate(s string) bool {
	const shortest, longest = len("2031-3-4"), 96
	if len(s) < shortest || len(s) > longest {
		return false
	}
	if s[0] >= utf8.RuneSelf {
		return (strings.Contains(s, "年") || strings.HasPrefix(s, "２")) && !strings.ContainsAny(s, "\\\n")
	}
	if !isDigit(rune(s[0])) {
		const lower = 'a' - 'A'
		switch string([]byte{s[0] | lower, s[1] | lower, s[2] | lower}) {
		case "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
			"mon", "tue", "wed", "thu", "fri", "sat", "sun":
		default:
			return false
		}
	}
	return hasYear(s) && !strings.ContainsAny(s, "\\\n")
}

// hasYear reports whether s has a run of four digits, or eight before a T.
func hasYear(s string) bool {
	run := 0
	for i := range len(s) {
		if isDigit(rune(s[i])) {
			run++
			continue
		}
		if run == 4 || run == 8 && (s[i] == 'T' || s[i] == 't') {
			return true
		}
		run = 0
	}
	return run == 4
}

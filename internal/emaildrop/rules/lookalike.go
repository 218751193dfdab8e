package rules

import (
	"regexp"
	"strings"

	"github.com/argfence/argfence/internal/core/dates"
)

var (
	// ordinals matches a date expression that opens with "1st" or "2nd-5th", and names no month.
	ordinals = regexp.MustCompile(`^\d\d?(?:st|nd|rd|th)(?: ?[-–/&] ?\d\d?(?:st|nd|rd|th))?(?:$|[ :,]+(?:at |from )?\d)`)
	// nextPlace matches what follows "the first" in "the first and third Monday".
	nextPlace = regexp.MustCompile(`^(?:,| and| &) (?:third|fourth|last|3rd|4th) [a-z]+day`)
	// serial matches the "3 - " of "Round 3 - 10 April", which is no first day of a period.
	serial    = regexp.MustCompile(`^\d\d? ?[-–—] ?`)
	counted   = regexp.MustCompile(`(?:\b(?:` + counters + `|year|grade|term|room|group)\.?|#)$`)
	shortDays = []string{"mon", "tue", "wed", "thu", "fri", "sat", "sun"}
	// lengths are the words before a number that looks like a time of day, but is a length of time.
	lengths = []string{"duration", "flight time", "travel time", "journey time", "running time", "run time", "runtime", "layover", "length", "所要時間", "上映時間"}
)

// lookalikes returns the places that were read as dates or times, but are school grades, serial numbers or lengths of time.
func (d *document) lookalikes(mentions []dates.Mention, times []dates.Time) (found []span) {
	const reach = 24
	before := func(at int) string { return strings.TrimRight(d.lower[max(at-reach, 0):at], " \t:：|") }
	for _, m := range mentions {
		text := d.lower[m.From:m.To]
		if hasSuffix(text, "first", "second", "1st", "2nd") && nextPlace.MatchString(d.lower[m.To:min(m.To+reach, len(d.lower))]) {
			found = append(found, spanOf(m.Period))
		}
		if number := serial.FindString(text); number != "" && (counted.MatchString(before(m.From)) || hasPrefix(text[len(number):], shortDays...)) {
			found = append(found, span{m.From, m.From + len(strings.TrimRight(number, " -–—"))})
		}
		if hasPrefix(d.lower[m.To:], " than ") && d.holdsShift(m) {
			found = append(found, spanOf(m.Period)) // "An hour later than planned" is not counted from now.
		}
		if !m.DayWritten && hasPrefix(d.lower[m.To:], "休）", "休)", "休み）", "定休", "休診", "を除く") {
			found = append(found, spanOf(m.Period)) // It is the day on which a shop is shut.
		}
		if !isDigit(text[0]) || !ordinals.MatchString(text) {
			continue
		}
		grades := text[:strings.LastIndexAny(ordinals.FindString(text), "tdh")+1]
		grades = strings.TrimSuffix(grades, " at")
		heading := hasSuffix(before(m.From), "\n") && m.Start.HasTime && len(grades) > len("12th")
		if heading || hasSuffix(before(m.From), "k-", "k–", "k -", "grade", "grades") || hasPrefix(d.lower[m.From+len(grades):], " grade") {
			found = append(found, span{m.From, m.From + len(grades)})
		}
	}
	for _, t := range times {
		if hasSuffix(before(t.From), lengths...) {
			found = append(found, span{t.From, t.To})
		}
	}
	return found
}

// masked returns a text in which some places hold nothing that could be a date. Offsets stay the same.
func masked(text string, places []span) string {
	b := []byte(text)
	for _, at := range places {
		copy(b[at.from:at.to], strings.Repeat("x", at.to-at.from))
	}
	return string(b)
}

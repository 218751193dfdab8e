package rules

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/dates"
)

// series returns the repeating event of sentence i, and whether it speaks of one.
func (d *document) series(i int) ([]draft, bool) {
	s := &d.sentences[i]
	if len(s.mentions) == 0 || !s.cues.any(repeats) || s.cues.any(trade) && !s.cues.any(noun) {
		return nil, false
	}
	first, until, ok := d.bounds(s)
	rule := d.frequency(s, until != none)
	if !ok || rule == "" || d.stale(first, s.cues) {
		return nil, false
	}
	if strings.HasPrefix(rule, "FREQ=MONTHLY;") && !first.DayWritten {
		return nil, true // "the second Tuesday" names no day to start from
	}
	t := d.timings(i, first)[0]
	if !t.Start.HasTime && len(s.times) > 0 {
		t.Period = s.times[0].On(first.Day)
	}
	for _, m := range s.mentions {
		if shared := d.shared(i, m, first.Day); shared != nil && (!t.Start.HasTime || t.sentence != i) {
			t = shared[0]
		}
	}
	if !t.Start.HasTime && !s.cues.any(noun) {
		return nil, false
	}
	t.End = addDays(t.End, daysBetween(t.End, t.Start))
	if !instant(t.End).After(instant(t.Start)) {
		t.End = none
	}
	e := d.draft(i, first, t)
	e.Repeat = rule
	if until != none {
		e.Repeat += ";UNTIL=" + instant(until).Format("20060102")
	}
	if days := weekdaysIn(d.lower[s.from:s.to]); len(days) > 0 && !slices.Contains(days, strings.ToUpper(weekdayNames[instant(first.Day).Weekday()][:2])) {
		e.Flags = append(e.Flags, "the first day is not on the weekday that the event repeats on")
	}
	return []draft{e}, true
}

// bounds returns the first date of the series in s, and its last day if that is given.
func (d *document) bounds(s *sentence) (first dates.Mention, until dates.Stamp, ok bool) {
	for _, m := range s.mentions {
		last := hasSuffix(d.lead(s, m.From), "until", "till", "through", "ending", "ending on") || hasPrefix(d.text[m.To:], "まで") && m.End == none
		switch {
		case last:
			until = m.Day
		case !ok || m.DayWritten && !first.DayWritten:
			first, ok = m, true
		}
		if m.End != none && daysBetween(m.Day, m.End) > 0 {
			until = m.End.Date()
		}
	}
	if first.End != none && daysBetween(first.Day, first.End) > 0 {
		first.End = addDays(first.End, daysBetween(first.End, first.Day))
		if !first.End.HasTime {
			first.End = none
		}
	}
	return first, until, ok
}

// frequency returns how s repeats, as the start of an RRULE. In "our monthly
// meeting is on 3 May" the adjective makes no series, unless that has an end.
func (d *document) frequency(s *sentence, ends bool) string {
	at := d.firstHit(s.span, repeats)
	if strings.HasSuffix(d.lower[at.from:at.to], "ly") && !ends && d.cues(span{at.to, min(at.to+24, s.to)}).any(noun) {
		return ""
	}
	switch {
	case s.cues.any(fortnightly):
		return "FREQ=WEEKLY;INTERVAL=2"
	case s.cues.any(weekly):
		return "FREQ=WEEKLY" + byDay(d.lower[s.from:s.to])
	case s.cues.any(monthly):
		return "FREQ=MONTHLY" + byPlace(d.lower[s.from:s.to])
	case ends:
		return "FREQ=DAILY"
	}
	return ""
}

// weekdaysIn returns the RRULE names of the weekdays in a text.
func weekdaysIn(lower string) []string {
	var days []string
	for i, kanji := range []rune("日月火水木金土") {
		if name := weekdayNames[i]; strings.Contains(lower, name) || strings.Contains(lower, string(kanji)+"曜") {
			days = append(days, strings.ToUpper(name[:2]))
		}
	}
	return days
}

// byDay returns the rule part for "Mondays and Thursdays". One weekday needs none.
func byDay(lower string) string {
	if days := weekdaysIn(lower); len(days) > 1 {
		return ";BYDAY=" + strings.Join(days, ",")
	}
	return ""
}

// byPlace returns the rule part for "the second Tuesday" of each month.
func byPlace(lower string) string {
	days := weekdaysIn(lower)
	for _, place := range [][]string{
		{"1", "first ", "1st ", "第1", "第１", "第一"}, {"2", "second ", "2nd ", "第2", "第２", "第二"},
		{"3", "third ", "3rd ", "第3", "第３", "第三"}, {"4", "fourth ", "4th ", "第4", "第４", "第四"}, {"-1", "last ", "最終"},
	} {
		if len(days) == 1 && slices.ContainsFunc(place[1:], func(word string) bool {
			_, rest, found := strings.Cut(lower, word)
			return found && len(weekdaysIn(rest[:min(len(rest), len("wednesday"))])) == 1
		}) {
			return ";BYDAY=" + place[0] + days[0]
		}
	}
	return ""
}

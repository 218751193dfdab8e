package rules

import (
	"strings"
	"unicode"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// eachDate returns the events on the dates of sentence i. In "on 26 and 27 May at noon", the second
// day has the same event as the first.
func (d *document) eachDate(i int) (found []draft) {
	s := &d.sentences[i]
	var before []draft
	for k, m := range s.mentions {
		own := d.dated(i, m)
		follows := k > 0 && len(before) == 1 && m.DayWritten && s.mentions[k-1].DayWritten && daysBetween(before[0].Start, m.Day) > 0 &&
			d.listed(span{s.mentions[k-1].To, m.From})
		switch {
		case !follows || before[0].due || len(own) > 1 || d.cues(d.clause(s, spanOf(m.Period))).any(noun) && len(own) == 1 && own[0].named:
		case len(own) == 1 && (own[0].Start.HasTime || own[0].End != none):
			own[0].Title, own[0].named = before[0].Title, before[0].named
		case m.End == none && before[0].Start.Date() == s.mentions[k-1].Day && s.mentions[k-1].End.Date() != addDays(before[0].Start.Date(), 1):
			e, shift := before[0], daysBetween(before[0].Start, m.Day)
			e.Start, e.End, e.Flags = addDays(e.Start, shift), addDays(e.End, shift), nil
			own = []draft{e}
		}
		found, before = append(found, own...), own
	}
	if len(s.mentions) == 1 && d.headsDay(i) {
		return d.underDay(i, s.mentions[0], found)
	}
	return found
}

// headsDay reports whether sentence i is a date that stands alone at the top of a paragraph with more lines.
func (d *document) headsDay(i int) bool {
	s := &d.sentences[i]
	return i > 0 && i+1 < len(d.sentences) && s.line && s.field == noField && len(s.marks) == 1 && s.mentions[0].DayWritten && !s.mentions[0].Start.HasTime &&
		(i == 1 || d.sentences[i-1].paragraph < s.paragraph || isItem(d.quote(i+1))) &&
		(d.sentences[i+1].paragraph == s.paragraph || isItem(d.quote(i+1))) && d.remainder(s, s.span) == ""
}

// underDay adds to the timed events of a day's heading those of its lines that have no time.
func (d *document) underDay(i int, m dates.Mention, timed []draft) []draft {
	if d.stale(m, 0) || m.Day == d.now.Date() || d.sentences[0].cues.any(trade) {
		return timed
	}
	var found []draft
	for j := i + 1; j < len(d.sentences) && j-i < mostInDay; j++ {
		s := &d.sentences[j]
		if !s.line || len(s.mentions) > 0 || s.field != noField || s.paragraph != d.sentences[i+1].paragraph {
			break
		}
		name := withoutRemark(trimName(d.quote(j)))
		lower := lowerASCII(name)
		off := strings.Contains(lower, " closed") || daysOff.cues(lower) != 0
		if len(s.times) > 0 || d.namesNextLine(j) || !off && (hasPrefix(lower, "no ", "nothing") || !s.cues.any(noun) && !isItem(d.quote(j)) || phrases.cues(lower).any(future|trade)) {
			continue
		}
		if len(timed) > 0 && timed[0].Start.HasTime && timed[0].timed < j && !isItem(d.quote(timed[0].timed)) && !s.cues.any(noun) {
			continue // It is a detail of the event above it.
		}
		e := event.Event{Title: shorten(name), Start: m.Day, End: m.End, Quote: d.quote(i) + " " + d.quote(j)}
		found = append(found, draft{Event: e, named: true, dated: i, timed: j})
	}
	if len(found) > 0 && (len(timed) == 0 || !timed[0].Start.HasTime) {
		return found
	}
	return append(timed, found...)
}

// namesNextLine reports whether the line after j gives a time, but no event of its own.
func (d *document) namesNextLine(j int) bool {
	if j+1 == len(d.sentences) {
		return false
	}
	next := &d.sentences[j+1]
	return len(next.times) > 0 && len(next.mentions) == 0 && !next.cues.any(noun) && !isItem(d.quote(j+1))
}

// diaryName returns the name in a line such as "Monday 22 March - Heritage Day", or "".
func (d *document) diaryName(i int, m dates.Mention) string {
	const mostWords = 8
	s := &d.sentences[i]
	opensLine := i > 0 && d.text[s.from-1] == '\n' && d.opensWithMark(s) && s.marks[0].from == m.From
	rest := strings.TrimLeft(d.text[min(m.To, s.to):s.to], " ")
	if !opensLine || !m.DayWritten || !hasPrefix(rest, "-", "–", "—", ":", "：") || s.cues.any(trade|past) {
		return ""
	}
	name := withoutRemark(d.remainder(s, s.span))
	if name == "" || len(strings.Fields(name)) > mostWords || unicode.IsLower(rune(name[0])) && !s.line {
		return ""
	}
	return name
}

// withoutRemark cuts the "wear a smile!" from "Spring pictures - wear a smile!".
func withoutRemark(name string) string {
	for _, dash := range []string{" - ", " – ", " — "} {
		head, remark, found := strings.Cut(name, dash)
		if found && remark != "" && isLower(remark[0]) && len(strings.Fields(remark)) > 2 {
			return head
		}
	}
	return name
}

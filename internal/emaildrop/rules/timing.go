package rules

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/core/dates"
)

// A timing is when an event is, with the sentence that gives its time.
type timing struct {
	dates.Period
	sentence int
}

// timings returns the times of the events on date m of sentence i, or else its whole day.
func (d *document) timings(i int, m dates.Mention) []timing {
	found := d.within(i, m)
	if s := &d.sentences[i]; len(found) == 0 && d.isDayOff(s, spanOf(m.Period)) {
		return []timing{{m.Period, i}} // A time in another sentence is that of something else.
	}
	if !slices.ContainsFunc(found, func(t timing) bool { return !d.role(t).any(prelude | ending) }) {
		found = append(found, d.below(i, m)...)
	}
	if len(found) == 0 {
		found = d.above(i, m)
	}
	if len(found) == 0 {
		found = d.forWholeList(i, m)
	}
	d.settleHalves(i, found)
	found = d.starts(found)
	if len(found) == 0 {
		return []timing{{m.Period, i}}
	}
	if daysBetween(m.Day, m.End) > 0 && !m.Start.HasTime && m.End != none { // the first day's start, the last day's end
		first := found[0]
		first.End = addDays(first.End, daysBetween(m.Day, m.End))
		if first.End == none {
			first.End = m.End
		}
		return []timing{first}
	}
	return found
}

// settleHalves puts "at 7" in the evening if the event's kind or the time before it says so.
func (d *document) settleHalves(i int, times []timing) {
	for k := range times {
		t := &times[k]
		c := d.cues(d.clause(&d.sentences[t.sentence], spanOf(t.Period)))
		if len(times) == 1 {
			c |= d.sentences[i].cues | d.sentences[0].cues
		}
		if t.EitherHalf && t.Start.Hour < 10 && t.End.Hour < 12 && (c.any(evening) || k > 0 && times[k-1].Start.Hour >= 12) {
			t.Start.Hour += 12
			if t.End.HasTime {
				t.End.Hour += 12
			}
		}
	}
}

// within returns the times that m has in its own sentence.
func (d *document) within(i int, m dates.Mention) []timing {
	s := &d.sentences[i]
	var found []timing
	if m.Start.HasTime {
		found = append(found, timing{m.Period, i})
	}
	for _, t := range s.times {
		owned := slices.ContainsFunc(m.Times, func(p dates.Period) bool { return p.From == t.From })
		if p := t.On(m.Day); owned || len(s.mentions) == 1 {
			found = append(found, timing{p, i})
		}
	}
	if len(found) > 0 {
		return found
	}
	// "4, 11 and 18 May at 6pm" and "tomorrow, Friday, at 6" share their time.
	for k, other := range s.mentions {
		if other.From > m.From && d.listed(span{s.mentions[k-1].To, other.From}) {
			if shared := d.shared(i, other, m.Day); shared != nil {
				return shared
			}
		} else if other.From > m.From {
			break
		}
	}
	return nil
}

// shared returns the first time of m, on another day.
func (d *document) shared(i int, m dates.Mention, day dates.Stamp) []timing {
	p := m.Period
	if !p.Start.HasTime {
		if len(m.Times) == 0 || m.Times[0].From >= d.sentences[i].to {
			return nil
		}
		p = m.Times[0]
	}
	shift := daysBetween(m.Day, day)
	p.Start, p.End = addDays(p.Start, shift), addDays(p.End, shift)
	return []timing{{p, i}}
}

var listJoints = set("and or & と ・ および")

// listed reports whether a gap holds only a list's separator, such as a comma or "and".
func (d *document) listed(gap span) bool {
	text := strings.Trim(d.lower[min(gap.from, gap.to):gap.to], " ,;、")
	return text == "" || listJoints[text]
}

// below returns the times that follow sentence i with no date between: those of
// the lines under a heading, or of the first sentence of prose that has any.
func (d *document) below(i int, m dates.Mention) []timing {
	const proseReach, lineReach, subjectReach = 3, 6, 12
	from := &d.sentences[i]
	if !from.line && m.From < from.mentions[len(from.mentions)-1].From {
		return nil
	}
	var found []timing
	for j, last := i+1, i; j < len(d.sentences); j++ {
		s := &d.sentences[j]
		reach := proseReach
		if i == 0 {
			reach = subjectReach
		} else if s.line {
			reach = lineReach
		}
		if j-last > reach || slices.ContainsFunc(s.mentions, func(o dates.Mention) bool { return o.Day != m.Day || i == 0 || o.DayWritten }) ||
			i > 0 && !from.line && !s.line && s.paragraph > from.paragraph+1 || len(found) > 0 && !s.line && s.paragraph > d.sentences[last].paragraph {
			break
		}
		if i > 0 && !s.line && d.headingBetween(last, j) {
			break
		}
		if times := d.timesOn(j, m.Day); len(times) > 0 {
			found = append(found, times...)
			last = j
			if (s.field == timeField || !s.line || !from.line) && !d.role(times[0]).any(prelude) && !d.opensWithMark(s) || len(found) > mostInDay {
				break
			}
		}
	}
	return found
}

// headingBetween reports whether a new section starts between two sentences: a short line that stands
// alone, and has no date, time or label.
func (d *document) headingBetween(i, j int) bool {
	const mostWords = 4
	for k := i + 1; k < j; k++ {
		s := &d.sentences[k]
		alone := s.paragraph > d.sentences[k-1].paragraph
		if alone && s.line && s.field == noField && len(s.marks) == 0 && !s.cues.any(venue) && len(strings.Fields(d.quote(k))) <= mostWords && d.remainder(&d.sentences[i], d.sentences[i].span) != "" {
			return true
		}
	}
	return false
}

// above returns the times of the sentence before i or of the subject, if those have no date.
func (d *document) above(i int, m dates.Mention) []timing {
	if i == 0 {
		return nil
	}
	s, prev := &d.sentences[i], &d.sentences[i-1]
	taken := slices.ContainsFunc(d.sentences[max(i-7, 1):i], func(o sentence) bool { return len(o.mentions) > 0 })
	if !taken && len(prev.mentions) == 0 && len(prev.times) > 0 && (prev.paragraph == s.paragraph || prev.line) {
		return d.timesOn(i-1, m.Day)
	}
	if !taken && len(d.sentences[0].mentions) == 0 && !d.reply {
		return d.timesOn(0, m.Day)
	}
	return nil
}

// timesOn returns the times of sentence i, placed on a day. It returns none if the sentence is about
// something other than an event, such as a deadline.
func (d *document) timesOn(i int, day dates.Stamp) []timing {
	s := &d.sentences[i]
	if s.cues.any(aside|deadline) || s.field == asideField || s.cues.any(past|trade) && !s.cues.any(future|noun|happens) {
		return nil
	}
	var found []timing
	for _, t := range s.times {
		if !d.onAnotherDay(s, t) {
			found = append(found, timing{t.On(day), i})
		}
	}
	return found
}

// otherDays are the words that put a time on the day before or after an event.
var otherDays = newLexicon(map[cue]string{1: `day_before night_before evening_before previous_day previous_evening next_day next_morning following_day following_morning
	前日 前夜 前の晩 翌日 翌朝`})

// onAnotherDay reports whether t is a time such as that of "eat nothing after 9pm the night before".
func (d *document) onAnotherDay(s *sentence, t dates.Time) bool {
	c := d.clause(s, span{t.From, t.To})
	return otherDays.cues(d.lower[c.from:c.to]) != 0
}

// role returns the cues that say what a time is for.
func (d *document) role(t timing) cue {
	s := &d.sentences[t.sentence]
	if role := d.columnRole(s, t.From); role != 0 {
		return role
	}
	c := d.clause(s, spanOf(t.Period))
	for _, other := range s.marks {
		if other.to <= t.From && other.from >= c.from && len(s.times) > 1 {
			c.from = other.to
		}
	}
	if d.text[t.To-1] < utf8.RuneSelf && !s.line { // English names the role first
		c = span{max(c.from, t.From-40), t.From}
	}
	role, lead := d.cues(c), strings.TrimRight(d.lead(s, t.From), ":：| \u3000")
	if s.line && hasSuffix(lead, "meet", "meet at", "集合") || hasPrefix(d.text[t.To:], "集合") {
		role |= prelude
	}
	if hasSuffix(lead, " after") || hasPrefix(d.lower[t.From:], "after ") {
		role |= ending
	}
	if hasPrefix(d.lower[t.To:], " until ", " till ") { // "6 pm until late"
		role &^= ending
	}
	if hasSuffix(d.lead(s, t.From), "→", "->", " to") || !role.any(prelude) && hasPrefix(d.lower[t.From:], "by ", "before ") {
		role |= ending
	}
	return role
}

// starts keeps the times at which something starts. A time marked as an ending becomes the end of the
// start before it. One marked as a prelude is kept only if there is no other start.
func (d *document) starts(times []timing) []timing {
	var main, early []timing
	for _, t := range times {
		role, last := d.role(t), len(main)-1
		switch {
		case role.any(former), last >= 0 && t.Zone != "" && main[last].Zone != "" && t.Zone != main[last].Zone: // or the same time elsewhere
		case len(early) > 0 && last < 0 && d.leavesAfterMeeting(early[0], t):
			main = append(main, early[0])
		case last >= 0 && role.any(ending|prelude):
			if role.any(ending) && d.columnRole(&d.sentences[t.sentence], t.From) != 0 && t.Start.Hour < main[last].Start.Hour {
				t.Start = addDays(t.Start, 1) // A night shift ends on the next day.
			}
			if role.any(ending) && main[last].End == none && instant(t.Start).After(instant(main[last].Start)) {
				main[last].End = t.Start
			}
		case role.any(prelude), role.any(ending) && t.End == none && d.hasDateIn(t):
			early = append(early, t)
		case role.any(ending) && t.End == none:
		case last >= 0 && t.End == none && instant(t.Start).Before(instant(main[last].End)) && !d.sentences[t.sentence].line: // part of it
		default:
			main = append(main, t)
		}
	}
	if len(main) == 0 {
		return early[:min(len(early), 1)]
	}
	return main
}

// hasDateIn reports whether t is in a sentence with a date.
func (d *document) hasDateIn(t timing) bool { return len(d.sentences[t.sentence].mentions) > 0 }

// leavesAfterMeeting reports whether t is when a group sets off that has gathered at an earlier time.
// The reader must be there for the gathering.
func (d *document) leavesAfterMeeting(gathering, t timing) bool {
	return strings.Contains(d.quote(gathering.sentence), "集合") && strings.Contains(d.quote(t.sentence), "出発")
}

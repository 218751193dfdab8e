package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// change returns the move that sentence i speaks of: by a length of time, to another day or time, or to another place.
func (d *document) change(i int) (draft, bool) {
	s := &d.sentences[i]
	if s.cues.any(trade) && !s.cues.any(noun|deadline) {
		return draft{}, false
	}
	verb := d.firstHit(s.span, moved)
	// In "the printer moved our slot, so the deadline is extended", the change is in the second clause.
	outcome := span{s.from + strings.LastIndex(d.lower[s.from:s.to], ", so "), s.to}
	if comma := strings.IndexByte(d.lower[s.from:verb.from], ','); outcome.from < s.from && comma >= 0 && d.inCause(s, s.from+comma) {
		outcome.from = s.from + comma
	}
	caused := outcome.from >= s.from && d.cues(outcome).any(moved)
	if caused {
		verb = d.firstHit(outcome, moved)
	}
	place := d.newPlace(s, verb)
	e, ok := d.move(i, verb)
	if by, at := d.shift(s); by != 0 && (!ok || at.from <= s.mentions[len(s.mentions)-1].From && s.mentions[len(s.mentions)-1].To <= at.to) && len(s.times) == 0 {
		e, ok = d.adjustment(i, verb), true
		e.Shift, e.Doubtful = by, hasPrefix(d.lower[verb.from:], "moved forward", "pushed forward") // That is said of both ways.
	}
	tellsTime := hasPrefix(d.lower[s.from:], "it is now", "it's now") && len(s.times) > 0 && !hasSuffix(d.lead(s, s.times[0].From), " at")
	if !ok && len(s.mentions) == 0 && len(s.times) > 0 && !s.cues.any(cancelled) && !tellsTime {
		e, ok = d.retimed(i, verb)
	}
	if !ok && place != "" {
		e, ok = d.adjustment(i, verb), true
		if len(s.mentions) == 1 && !e.ByWeekday {
			e.Start = e.Was
		}
	}
	if ok && caused && !strings.Contains(d.lower[outcome.from:s.to], lowerASCII(e.Title)) {
		name, _ := d.changedName(s, verb)
		name = cmp.Or(name, d.nounPhrase(s, outcome, verb))
		if name != "" && !writers[name] {
			e.Title, e.named = shorten(name), true
		}
	}
	e.Location = cmp.Or(place, e.Location)
	return e, ok
}

// move returns the new start that sentence i gives, with the old one if it repeats that.
func (d *document) move(i int, verb span) (draft, bool) {
	s := &d.sentences[i]
	if len(s.mentions) == 0 {
		return draft{}, false
	}
	k := slices.IndexFunc(s.mentions, func(m dates.Mention) bool { return d.isNew(s, m, verb) })
	m, was := s.mentions[max(k, 0)], none
	text := d.lower[m.From:m.To]
	fromTo := (strings.HasSuffix(d.lead(s, m.From), "from") || hasPrefix(text, "from ")) && strings.Contains(text, " to ") ||
		strings.Contains(text, "から") && hasPrefix(d.text[m.To:], "に", "へ")
	var t timing
	switch {
	case fromTo && m.End != none:
		was, m.Period = oldAndNew(m.Period, text)
		m.Day = m.Start.Date()
		t = d.timings(i, m)[0]
	case k >= 0:
		t = d.timings(i, m)[0]
		if j := slices.IndexFunc(s.mentions, func(o dates.Mention) bool { return o.Day != m.Day || o.Start.HasTime && o.Start != t.Start }); j >= 0 && !d.inCause(s, s.mentions[j].From) {
			was = s.mentions[j].Start
		}
		if p, ok := d.newTime(s, span{m.To, s.to}, m.Day); ok {
			t = timing{p, i}
		}
	case len(s.times) > 0 && !s.cues.any(cancelled): // to another time of the same day
		p, ok := d.newTime(s, span{min(verb.to, m.To), s.to}, m.Day)
		if !ok {
			return draft{}, false
		}
		was, t = m.Start, timing{p, i}
	default:
		return draft{}, false
	}
	e := d.draft(i, m, t)
	e.Action, e.Was, e.EitherHalf = event.Move, was, t.EitherHalf
	e.ByWeekday = !slices.ContainsFunc(s.mentions, func(o dates.Mention) bool { return !o.WeekdayAlone })
	if was == none && hasPrefix(d.text[m.To:], "'s ", "’s ") {
		e.Was = m.Day // "Tomorrow's call" stays on its day.
	}
	j := slices.IndexFunc(s.times, func(o dates.Time) bool { return d.isOld(s, span{o.From, o.To}) && o.On(m.Day).End == none })
	if j >= 0 && len(s.mentions) == 1 && !was.HasTime && (was == none || was == m.Day) && !s.times[j].On(m.Day).EitherHalf {
		e.Was = s.times[j].On(m.Day).Start // Both times are of the one day that it names.
	}
	return e, daysBetween(d.now, m.Day) >= 0
}

var clock = regexp.MustCompile(`\d:\d\d|\d ?[ap]\.?m\b|noon|[時：]`)

// oldAndNew takes apart "from 20 to 27 March, 1-2:30", which was read as one period. Times that are
// written after the second day belong to it alone.
func oldAndNew(p dates.Period, text string) (was dates.Stamp, moved dates.Period) {
	before, _, _ := strings.Cut(strings.Replace(text, "から", " to ", 1), " to ")
	moved = p
	moved.Start, moved.End = p.End, none
	if clock.MatchString(before) || !p.Start.HasTime || p.Start.Date() == p.End.Date() {
		return p.Start, moved
	}
	moved.Start = addDays(p.Start, daysBetween(p.Start, p.End))
	if p.End.HasTime && p.End != moved.Start {
		moved.End = p.End
	}
	return p.Start.Date(), moved
}

// isNew reports whether m is the date that verb moves something to.
func (d *document) isNew(s *sentence, m dates.Mention, verb span) bool {
	lead := d.lead(s, m.From)
	if hasPrefix(d.text[m.To:], "に", "へ") {
		return !hasPrefix(d.text[m.To:], "に予定", "に開催予定", "に実施予定")
	}
	if m.To < verb.from && hasSuffix(d.text[m.To:verb.from], "に", "へ") && !strings.ContainsAny(d.text[m.To:verb.from], "、はをが0123456789") {
		return true // 「4日の同じ時間に振り替えます」
	}
	old := d.isOld(s, spanOf(m.Period)) || hasPrefix(d.text[m.To:], "'s ", "’s ") || d.cues(span{verb.to, m.From}).any(former) && !hasSuffix(lead, " to")
	return m.From >= verb.to && !old && (hasSuffix(lead, " to", " until", " for", " now", " due", " on", ":", "：", " is", " be", "は", "、") || m.From-verb.to < 4)
}

// isOld reports whether the words next to a date or a time say that it has been replaced.
func (d *document) isOld(s *sentence, at span) bool {
	lead := strings.TrimSuffix(strings.TrimSuffix(d.lead(s, at.from), " on"), " at")
	return hasSuffix(lead, "from", "instead of", "rather than", " not", "(not", "変更前：", " was", "(was", "originally", "previously", "i said", "i wrote") ||
		hasPrefix(d.text[at.to:], "ではなく", "でなく", "ではありません", "と記載", "とお伝え", "とご案内", "と書")
}

// newTime returns the time within part of s that is not the old one, on a day.
func (d *document) newTime(s *sentence, part span, day dates.Stamp) (p dates.Period, ok bool) {
	for _, t := range s.times {
		if t.From < part.from {
			continue
		}
		candidate := t.On(day)
		text := d.lower[t.From:t.To]
		fromTo := (hasPrefix(text, "from") || hasSuffix(d.lead(s, t.From), "from", "'s", "’s")) && !hasSuffix(d.lead(s, t.From), " run from", " be from", " now from", " run", " be") ||
			hasPrefix(d.text[t.To:], "に", "へ") && strings.Contains(text, "から")
		switch {
		case fromTo && candidate.End != none:
			candidate.Start, candidate.End = candidate.End, none
			return candidate, true
		case d.isOld(s, span{t.From, t.To}) && candidate.End == none, hasPrefix(text, "from ") && len(s.times) > 1 && !ok:
		case ok && !hasSuffix(d.lead(s, t.From), " to", " now", " now at") && !hasPrefix(d.text[t.To:], "に変更", "へ"):
		case !ok && d.role(timing{candidate, d.index(s)}).any(prelude|ending) && !hasSuffix(d.lead(s, t.From), " to", " until"):
		default:
			p, ok = candidate, true
		}
	}
	return p, ok
}

func (d *document) index(s *sentence) int {
	i, _ := slices.BinarySearchFunc(d.sentences, s.from, func(o sentence, from int) int { return o.from - from })
	return i
}

// retimed returns a move to the time in sentence i, which names no day.
func (d *document) retimed(i int, verb span) (draft, bool) {
	s := &d.sentences[i]
	p, ok := d.newTime(s, s.span, dates.Stamp{Year: 2000, Month: time.January, Day: 1})
	if !ok {
		return draft{}, false
	}
	e := d.adjustment(i, verb)
	e.Zone, e.EitherHalf = zone(p.Zone), p.EitherHalf
	day := e.Was.Date()
	if e.ByWeekday {
		day = none // The calendar knows which week is meant.
	}
	e.Start, e.End = timeOn(p.Start, day), timeOn(p.End, day)
	return e, true
}

// timeOn returns the time of s on a day, which may be none.
func timeOn(s, day dates.Stamp) dates.Stamp {
	if !s.HasTime {
		return none
	}
	day.HasTime, day.Hour, day.Minute = true, s.Hour, s.Minute
	return day
}

// inCause reports whether a position is in an opening clause that only gives the reason for a change, as in
// "Given the outage on 12 March, the essay is now due on the 25th".
func (d *document) inCause(s *sentence, at int) bool {
	lead := strings.TrimSpace(d.lead(s, at))
	return hasPrefix(lead, "given ", "because ", "due to ", "owing to ", "after ", "following ", "since ", "as ") && !strings.Contains(lead, ",")
}

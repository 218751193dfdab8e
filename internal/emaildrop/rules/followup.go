package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// followUp returns the events that sentence i moves or cancels, and whether it is about a move or a
// cancellation at all.
func (d *document) followUp(i int) ([]draft, bool) {
	s := &d.sentences[i]
	if found, ok := d.correction(i); ok {
		return found, true
	}
	if e, ok := d.withoutVerb(i); ok {
		return []draft{e}, true
	}
	if found, ok := d.warning(i); ok {
		return found, true
	}
	if !s.cues.any(moved | cancelled) {
		return nil, false
	}
	change := d.firstHit(s.span, moved|cancelled)
	if hasSuffix(d.lead(s, change.from), " not", " not been", "n't", "n't been", "neither") {
		if hasPrefix(d.lower[change.to:], " to ") {
			return d.datedBefore(i, change.from), true // It is not on the date that follows.
		}
		return d.datedBefore(i, s.to), true
	}
	if d.onlyAReason(s, change) {
		return nil, false
	}
	conditional := slices.ContainsFunc(d.hitsIn(span{s.from, change.from}), d.isCondition)
	if s.cues.any(moved) && !conditional {
		if e, ok := d.change(i); ok {
			e.Doubtful = e.Doubtful || !d.settled(i)
			e.Announces = e.Doubtful && e.Start.Date() != none
			return []draft{e}, true
		}
	}
	verb := d.firstHit(s.span, moved)
	postponed := hasPrefix(d.lower[verb.from:verb.to], "postponed", "延期") ||
		d.lower[verb.from:verb.to] == "rescheduled" && len(s.mentions) > 0 && s.mentions[0].From < verb.from
	off := s.cues.any(cancelled) && !d.offSomewhere(s) || postponed
	if off {
		if plain, ok := d.statement(i); ok {
			return d.cancellations(i, plain), true
		}
	}
	switch {
	case conditional && !s.cues.any(cancelled):
		// Only what comes before the condition stands: "The fair is on 3 May; if it rains it moves to the 4th."
		return d.datedBefore(i, d.firstHit(s.span, unsure).from), true
	case off && d.statesRule(s, change):
		if series, ok := d.series(i); ok {
			return series, true
		}
		return d.datedBefore(i, change.from), true
	case off:
		return d.doubts(i), true
	}
	return nil, false
}

// isCondition reports whether a phrase sets a condition. Bad weather that is given as the cause sets none.
func (d *document) isCondition(h hit) bool {
	return h.cue.any(unsure) && !hasPrefix(d.text[h.to:], "のため", "により", "につき", "が予想", "が見込", "の予報", "予報", "で")
}

var ruleAfter = regexp.MustCompile(`^ (?:only )?(?:if|when|in case of|in the event of) `)

// statesRule reports whether s says under what condition something is cancelled. That casts no doubt on it.
func (d *document) statesRule(s *sentence, verb span) bool {
	if hasSuffix(d.text[s.from:s.to], "?", "？") {
		return false
	}
	lead := strings.TrimLeft(d.lead(s, verb.from), bullets)
	return ruleAfter.MatchString(d.lower[verb.to:s.to]) || hasPrefix(lead, "if ", "in case ", "in the event ", "should ") ||
		hasSuffix(strings.TrimRight(lead, "、"), "雨天", "荒天", "場合は", "場合", "際は", "時は", "unless it is")
}

// onlyAReason reports whether a change just explains a deadline: "Since we extended it, the deadline is 15 October".
func (d *document) onlyAReason(s *sentence, change span) bool {
	comma := strings.IndexByte(d.lower[min(change.to, s.to):s.to], ',')
	if comma < 0 || !hasPrefix(strings.TrimSpace(d.lower[s.from:s.to]), "since ", "because ", "as ") {
		return false
	}
	rest := span{change.to + comma, s.to}
	text := d.lower[rest.from:rest.to]
	return d.cues(rest).any(deadline) && !d.cues(rest).any(moved|cancelled) && !strings.Contains(text, " new ")
}

// datedBefore returns the events on the dates of sentence i that come before a position.
func (d *document) datedBefore(i, end int) (found []draft) {
	for _, m := range d.sentences[i].mentions {
		if m.From < end {
			found = append(found, d.dated(i, m)...)
		}
	}
	return found
}

var offPlace = regexp.MustCompile(`^is off (?:the |\p{Lu}|\d)`)

// offSomewhere reports whether s gives directions, as in "the field is off Route 9".
func (d *document) offSomewhere(s *sentence) bool {
	verb := d.firstHit(s.span, cancelled)
	dated := slices.ContainsFunc(s.marks, func(m span) bool { return m.from == verb.to+1 })
	return !dated && offPlace.MatchString(d.text[verb.from:s.to])
}

// firstHit returns where the first phrase with a cue is within s, or else the end of s.
func (d *document) firstHit(s span, c cue) span {
	for _, h := range d.hitsIn(s) {
		if h.cue.any(c) {
			return h.span
		}
	}
	return span{s.to, s.to}
}

// cancellations returns what sentence i plainly calls off, and the events of its other clauses.
func (d *document) cancellations(i int, plain statement) []draft {
	s := &d.sentences[i]
	var found, others []draft
	dated := false
	for _, m := range s.mentions {
		c := d.cues(d.clause(s, spanOf(m.Period)))
		if !slices.ContainsFunc(plain.dates, func(at span) bool { return at.from <= m.From && m.From < at.to }) {
			if c.any(noun|happens|future) && !c.any(cancelled|moved) {
				others = append(others, d.dated(i, m)...)
			}
			continue
		}
		dated = true
		if daysBetween(d.now, m.Day) >= 0 && (!c.any(trade) || c.any(noun)) {
			t := timing{m.Period, i}
			if own := d.within(i, m); len(own) == 1 && slices.Contains(plain.dates, spanOf(own[0].Period)) {
				t = own[0]
			}
			found = append(found, d.draft(i, m, t))
		}
	}
	if !dated {
		found = d.undated(i)
	}
	name := squeeze(strings.NewReplacer(mark+"'s", "", mark, " ").Replace(plain.about))
	for k := range found {
		e := &found[k]
		e.Action, e.About = event.Cancel, name
		e.Doubtful = !dated && len(plain.dates) > 0 // A time with no day may be any day's.
		// The nearest noun may name the reason for the cancellation, and not the event.
		switch {
		case name == "" && plain.about != "":
			e.Title, e.named = shorten(d.subject()), false
		case e.named && unrelated(e.Title, name):
			e.Title = shorten(openingName(name))
		}
	}
	return append(found, others...)
}

// undated returns a cancellation with no date, if sentence i may be about an event.
func (d *document) undated(i int) []draft {
	s := &d.sentences[i]
	if !(s.cues | d.sentences[0].cues).any(noun) || s.cues.any(trade) && !s.cues.any(noun) {
		return nil
	}
	e := draft{Event: event.Event{Action: event.Cancel, Quote: d.quote(i)}, subject: i == 0}
	e.Title, e.named = d.title(i, s.span, timing{dates.Period{From: s.from, To: s.to}, i})
	return []draft{e}
}

// doubts returns the events that sentence i may cancel. They are marked doubtful, because it could
// also be announcing them.
func (d *document) doubts(i int) []draft {
	s := &d.sentences[i]
	if series, ok := d.series(i); ok && series != nil {
		return doubted(series, true)
	}
	// In "pay by Friday or the game will be cancelled", Friday is not the game's day.
	if !slices.ContainsFunc(s.mentions, func(m dates.Mention) bool { return !hasSuffix(d.lead(s, m.From), " by", " before") }) {
		return doubted(d.undated(i), false)
	}
	var found []draft
	for _, m := range s.mentions {
		c := d.cues(d.clause(s, spanOf(m.Period)))
		if announced := d.dated(i, m); announced != nil && (i > 0 || !d.reply) && !d.saidToBeOff(s, m) {
			found = append(found, doubted(announced, true)...)
		} else if daysBetween(d.now, m.Day) >= 0 && (!c.any(trade) || c.any(noun)) {
			found = append(found, doubted([]draft{d.draft(i, m, timing{m.Period, i})}, false)...)
		}
	}
	return found
}

var clauseBreak = regexp.MustCompile(`[;（、]| (?:but|though|although|while|whereas) |(?:[,(]| and) ?(?:the|our|we|is|are|it|which|cancel)`)

// saidToBeOff reports whether m is in the same clause as the words that cancel or move something, with
// no hedge. Such a sentence is too unclear to act on, but it must not add an event on that date either.
func (d *document) saidToBeOff(s *sentence, m dates.Mention) bool {
	verb, text := d.firstHit(s.span, moved|cancelled), d.lower[s.from:s.to]
	between := d.lower[min(m.To, verb.to):max(m.From, verb.from, min(m.To, verb.to))]
	return !clauseBreak.MatchString(between) && !hedge.MatchString(text) && !unsettled.MatchString(text)
}

func doubted(drafts []draft, announces bool) []draft {
	for k := range drafts {
		drafts[k].Action, drafts[k].Doubtful, drafts[k].Announces = event.Cancel, true, announces
	}
	return drafts
}

// dropOvertaken removes the drafts that a clear follow-up in the same text replaces: the old date of a
// move, a day that is cancelled, and a cancellation that is less specific than another change.
func dropOvertaken(drafts []draft) []draft {
	var changes []draft
	announced := map[dates.Stamp]bool{}
	for _, e := range drafts {
		if e.Action == event.Add {
			announced[e.Start], announced[e.Start.Date()] = true, true
		} else if !e.Doubtful && len(changes) < mostInDay {
			changes = append(changes, e)
		}
	}
	for k := range drafts {
		drafts[k].Announces = drafts[k].Announces && !announced[drafts[k].Start]
	}
	// A subject with only a day, over a text that may call that day off, announces nothing.
	if len(drafts) > 0 && drafts[0].subject && drafts[0].Action == event.Add && !drafts[0].Start.HasTime {
		day := drafts[0].Start
		if slices.ContainsFunc(drafts, func(e draft) bool {
			return e.Action == event.Cancel && e.Start.Date() == day && !hedge.MatchString(lowerASCII(e.Quote))
		}) {
			drafts = drafts[1:]
		}
	}
	return slices.DeleteFunc(drafts, func(e draft) bool { return slices.ContainsFunc(changes, e.overtakenBy) })
}

// overtakenBy reports whether a plain move or cancellation makes e void.
func (e *draft) overtakenBy(change draft) bool {
	old := change.Start
	if change.Action == event.Move {
		old = change.Was
	}
	if old == none && e.Action == event.Add {
		return false
	}
	void := false
	switch e.Action {
	case event.Add:
		void = old == e.Start || old == e.Start.Date() && (e.subject || !e.named)
	case event.Cancel:
		replaced := change.Action == event.Move && e.Start.Date() == old.Date()
		void = e.Start == none && change.Start != none || e.Start != none && (replaced || e.Doubtful && e.Start.Date() == old.Date())
	case event.Move:
	}
	if !void {
		return false
	}
	change.Start, change.Location = e.Start, "" // A move may give a new place.
	return !e.differs(&change)
}

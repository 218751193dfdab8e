package rules

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// followUp returns what sentence i moves or cancels, and whether it speaks of that.
func (d *document) followUp(i int) ([]draft, bool) {
	s := &d.sentences[i]
	if !s.cues.any(moved | cancelled) {
		return nil, false
	}
	if change := d.firstHit(s.span, moved|cancelled); d.cues(span{s.from, change.from}).any(unsure) || hasSuffix(d.lead(s, change.from), " not", " not been", "n't", "n't been", "neither") {
		// Only what comes before the condition stands: "The fair is on 3 May; if it rains it moves to the 4th."
		var found []draft
		condition := d.firstHit(s.span, unsure)
		for _, m := range s.mentions {
			if m.From < condition.from {
				found = append(found, d.dated(i, m)...)
			}
		}
		return found, true
	}
	if s.cues.any(moved) {
		if e, ok := d.move(i); ok {
			return []draft{e}, true
		}
	}
	verb := d.firstHit(s.span, moved)
	postponed := hasPrefix(d.lower[verb.from:verb.to], "postponed", "延期") ||
		d.lower[verb.from:verb.to] == "rescheduled" && len(s.mentions) > 0 && s.mentions[0].From < verb.from
	if !s.cues.any(cancelled) && !postponed {
		return nil, false
	}
	return d.cancellations(i), true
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

// move returns the new start that sentence i gives, with the old one if it repeats that.
func (d *document) move(i int) (draft, bool) {
	s := &d.sentences[i]
	if len(s.mentions) == 0 || s.cues.any(trade|deadline) && !s.cues.any(noun) {
		return draft{}, false
	}
	verb := d.firstHit(s.span, moved)
	k := slices.IndexFunc(s.mentions, func(m dates.Mention) bool { return d.isNew(s, m, verb) })
	m, was := s.mentions[max(k, 0)], none
	text := d.lower[m.From:m.To]
	fromTo := strings.HasSuffix(d.lead(s, m.From), "from") && strings.Contains(text, " to ") || strings.Contains(text, "から") && hasPrefix(d.text[m.To:], "に", "へ")
	var t timing
	switch {
	case fromTo && m.End != none:
		was, m.Day, m.Start, m.End = m.Start, m.End.Date(), m.End, none
		t = d.timings(i, m)[0]
	case k >= 0:
		t = d.timings(i, m)[0]
		if j := slices.IndexFunc(s.mentions, func(o dates.Mention) bool { return o.Day != m.Day || o.Start.HasTime && o.Start != t.Start }); j >= 0 {
			was = s.mentions[j].Start
		}
	case len(s.times) > 0 && !s.cues.any(cancelled): // to another time of the same day
		was, t = m.Start, timing{s.times[len(s.times)-1].On(m.Day), i}
		if s.cues.any(former) {
			t.Period = s.times[0].On(m.Day)
		} else if t.End != none && (hasPrefix(d.lower[t.From:], "from") || hasPrefix(d.text[t.To:], "に", "へ")) {
			was, t.Start, t.End = t.Start, t.End, none
		}
	default:
		return draft{}, false
	}
	e := d.draft(i, m, t)
	e.Action, e.Was = event.Move, was
	return e, daysBetween(d.now, m.Day) >= 0
}

// isNew reports whether m is the date that verb moves something to.
func (d *document) isNew(s *sentence, m dates.Mention, verb span) bool {
	lead := d.lead(s, m.From)
	if hasPrefix(d.text[m.To:], "に", "へ") {
		return !hasPrefix(d.text[m.To:], "に予定", "に開催予定", "に実施予定")
	}
	old := hasSuffix(lead, "from", "instead of", "rather than", " not", "変更前：") || d.cues(span{verb.to, m.From}).any(former) && !hasSuffix(lead, " to")
	return m.From >= verb.to && !old && (hasSuffix(lead, " to", " until", " for", " now", " on", ":", "：", " is", " be", "は", "、") || m.From-verb.to < 4)
}

// cancellations returns what sentence i calls off, and the events of its other clauses.
func (d *document) cancellations(i int) []draft {
	s := &d.sentences[i]
	var found []draft
	for _, m := range s.mentions {
		c := d.cues(d.clause(s, spanOf(m.Period)))
		switch {
		case len(found) > 0 && !c.any(cancelled|moved) && c.any(noun|happens|future):
			found = append(found, d.dated(i, m)...)
		case daysBetween(d.now, m.Day) >= 0 && (!c.any(trade) || c.any(noun)):
			e := d.draft(i, m, timing{m.Period, i})
			e.Action = event.Cancel
			found = append(found, e)
		}
	}
	if len(s.mentions) == 0 && (s.cues | d.sentences[0].cues).any(noun) && !s.cues.any(trade|unsure) {
		e := draft{Event: event.Event{Action: event.Cancel, Quote: d.quote(i)}, subject: i == 0}
		e.Title, e.named = d.title(i, s.span, timing{dates.Period{From: s.from, To: s.to}, i})
		found = append(found, e)
	}
	return found
}

// dropOvertaken removes what a follow-up in the same text makes void: the old
// date of a move, a day that is called off, and a cancellation that says less than another change.
func dropOvertaken(drafts []draft) []draft {
	void, replaced, dated := map[dates.Stamp]bool{}, map[dates.Stamp]bool{}, false
	for _, e := range drafts {
		switch e.Action {
		case event.Add:
			continue
		case event.Move:
			void[e.Was], replaced[e.Was.Date()] = true, true
		case event.Cancel:
			void[e.Start] = true
		}
		dated = dated || e.Start != none
	}
	return slices.DeleteFunc(drafts, func(e draft) bool {
		if e.Action == event.Cancel {
			return e.Start == none && dated || e.Start != none && replaced[e.Start.Date()]
		}
		return e.Action == event.Add && (void[e.Start] || void[e.Start.Date()] && (e.subject || !e.named))
	})
}

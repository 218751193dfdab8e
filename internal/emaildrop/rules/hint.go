package rules

import (
	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// This file notices the changes that no other rule understands. They only ever make an event tentative.

// What a word suggests has become of an event.
const (
	regret  cue = 1 << iota // something is amiss
	altered                 // it is at another time
	dropped                 // it is off
)

var hints = newLexicon(map[cue]string{
	regret: `sorry afraid apologies apologise apologize unfortunately sadly mix-up mistake clash clashes sick unwell change updated revised amended no_longer same_time
		都合により 都合で 申し訳 お詫び ごめん すみません 改めて`,
	altered: `instead swap swapped switch reschedule rearrange postpone rebook rebooked extension delay running_late different_slot different_day different_date different_time
		another_date another_day can_now you_have_until you_now_have 振替 代わり 延長 遅れ になりました`,
	dropped: `calling_it_off call_it_off called_it_off had_to_pull have_to_pull pulled_out pull_out no_longer_needed no_longer_required no_longer_available no_longer_able
		can_no_longer can't_do can’t_do can't_make can’t_make cannot_make won't_be_able won’t_be_able taking_a_break rain_check withdrawn abandoned suspended
		なくなりました 無くなりました なしになり 行けなく 伺えなく できなくなり 白紙 お休みです`,
})

// hint returns the first sentence near the start of the mail that has one of some hints, or 0. A
// condition or a service on offer, as in "To reschedule, call us", is no hint.
func (d *document) hint(kinds cue) (i int, c cue) {
	const opening = 7 // sentences
	for i := range min(len(d.sentences), opening) {
		s := &d.sentences[i]
		text := d.lower[s.from:s.to]
		c := hints.cues(text)
		if s.cues.any(moved) {
			c |= regret
		}
		if !c.any(kinds) || i == 0 && (d.reply || !kinds.any(regret)) {
			continue
		}
		terms := hasPrefix(text, "to ", " to ", "need to ", " need to ") || hasAny(text, "cancel or", "or cancel", "キャンセル", "ご連絡", "お電話")
		if !terms && !hedge.MatchString(text) && !negated.MatchString(text) {
			return i, c
		}
	}
	return 0, 0
}

// withHints marks the events of a mail that hints at a change. If a short mail has no event, the hint
// itself becomes a doubt about the event that the mail names or replies to.
func (d *document) withHints(found []draft) []draft {
	const mostEvents, mostSentences = 3, 12 // A newsletter has more, and its hints may be about anything.
	if len(found) > mostEvents || len(found) == 0 && len(d.sentences) > mostSentences {
		return found
	}
	if len(found) > 0 {
		_, c := d.hint(regret | altered | dropped)
		for k := range found {
			found[k].Hinted = c != 0 && found[k].Action == event.Add
		}
		return found
	}
	i, c := d.hint(altered | dropped)
	s := &d.sentences[i]
	if c == 0 || s.cues.any(trade) || !c.any(dropped) && len(s.marks) == 0 || denial.MatchString(d.lower) {
		return nil
	}
	e := draft{Event: event.Event{Action: event.Move, Doubtful: true, Quote: d.quote(i)}}
	e.Title, e.named = d.title(i, s.span, timing{dates.Period{From: s.from, To: s.to}, i})
	e.Unnamed = !e.named
	if c.any(dropped) {
		e.Action = event.Cancel
		if len(s.mentions) == 1 {
			e.Start, e.ByWeekday = s.mentions[0].Day, s.mentions[0].WeekdayAlone
		}
	}
	identified := d.reply || (s.cues | d.sentences[0].cues).any(noun) || e.Action == event.Move
	if !identified || e.Start != none && daysBetween(d.now, e.Start) < 0 {
		return nil
	}
	return []draft{e}
}

// OtherKinds reports whether two titles name different kinds of event, as "Year 4 trip" and "Year 4 assembly" do.
func OtherKinds(a, b string) bool { return unrelated(kindOf(a), kindOf(b)) }

package rules

import (
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// Proposed is the flag of an event whose time has been offered, and not yet agreed.
const Proposed = "the mail only proposes this time"

// What words say about agreeing on a time.
const (
	offering  cue = 1 << iota // offers one
	asking                    // offers one, if it is in a question
	choosing                  // asks the reader to pick among several
	accepting                 // takes one
)

var bargaining = newLexicon(map[cue]string{
	offering: `how_about what_about i_could_do i_can_do we_could_do we_can_do i_can_offer we_can_offer i'm_free i’m_free i_am_free we're_free we’re_free
		i'm_available i’m_available i_am_available have_availability openings
		お願いできます いかがでしょう いかがですか どうですか どうでしょう どうかな どう？ 空いて`,
	asking: `work works suit suits free available any_good ok okay can_we could_we shall_we can_you_do could_you_do you_manage you_around you're_around you’re_around better prefer ご都合`,
	choosing: `which_works which_suits which_one which_of which_time which_day which_date whichever any_of_these any_of_the_following one_of_these one_of_the_following
		either_of the_following_times the_following_slots available_times available_slots possible_dates possible_times few_options some_options two_options three_options pick_one choose_one
		候補 いずれか どちらか どちらが どれが ご都合のよい ご都合の良い`,
	accepting: `yes it_is works suits is_fine is_good is_great is_perfect sounds_good sounds_great let's_do let’s_do let's_go_with let’s_go_with i'll_take i’ll_take see_you that's_fine that’s_fine
		でお願い で大丈夫 にしましょう にしよう で確定 で決定 伺います`,
})

// offers flags the times that are only proposed, and removes a list of them that the reader is asked to
// choose from. found are the events of sentence i.
func (d *document) offers(i int, found []draft) []draft {
	s := &d.sentences[i]
	if len(found) == 0 || found[0].due || found[0].Action != event.Add {
		return found
	}
	text := d.lower[s.from:s.to]
	c := bargaining.cues(text)
	question := hasSuffix(strings.TrimSpace(text), "?", "？", "か。")
	offered := c.any(offering) || question && (c.any(asking) || hasPrefix(strings.TrimSpace(text), "or "))
	either := len(s.marks) > 1 && d.alternatives(s)
	switch {
	case s.line && d.listsChoices(i):
		return nil
	case either && (offered || question || d.asksToChoose(i)), c.any(choosing) && len(found) > 1, offered && (question || !c.any(accepting)):
		for k := range found {
			found[k].Flags = append(found[k].Flags, Proposed)
			found[k].Offered = true
		}
	}
	return found
}

// alternatives reports whether an "or" stands between two dates or times of s.
func (d *document) alternatives(s *sentence) bool {
	between := d.lower[s.marks[0].to:max(s.marks[0].to, s.marks[len(s.marks)-1].from)]
	return slices.ContainsFunc([]string{" or ", "か", "または", "もしくは"}, func(or string) bool {
		return strings.Contains(strings.ReplaceAll(between, "から", ""), or)
	})
}

// asksToChoose reports whether sentence i, or one beside it, asks the reader to pick a time.
func (d *document) asksToChoose(i int) bool {
	from, to := d.sentences[max(i-1, 0)].from, d.sentences[min(i+1, len(d.sentences)-1)].to
	return bargaining.cues(d.lower[from:to]).any(choosing | offering)
}

// listsChoices reports whether line i is in a list of times to pick from. Such a line has no name, and
// the words that ask stand just before or after the list.
func (d *document) listsChoices(i int) bool {
	const longest = 8
	slot := func(j int) bool {
		return j > 0 && j < len(d.sentences) && d.sentences[j].line && len(d.sentences[j].mentions) > 0
	}
	first, last := i, i
	for i-first < longest && slot(first-1) {
		first--
	}
	for last-i < longest && slot(last+1) {
		last++
	}
	if first == last || i == 0 || d.sentences[i].cues.any(noun) {
		return false
	}
	around := d.lower[d.sentences[max(first-2, 0)].from:d.sentences[min(last+1, len(d.sentences)-1)].to]
	return bargaining.cues(around).any(choosing | offering)
}

// takeFromQuote points the "Sunday" of a reply at the Sunday that the quoted mails have dated. If the
// reply accepts that day and names no time, it takes the one that was offered.
func (d *document) takeFromQuote(quoted string, now time.Time, dayFirst bool) {
	const reach = 4000 // bytes; older mails in the thread are about other days
	if quoted == "" || !bargaining.cues(d.lower).any(accepting) {
		return
	}
	earlier := dates.Find(quoted[:min(len(quoted), reach)], dates.Options{Now: now, DayFirst: dayFirst})
	earlier = slices.DeleteFunc(earlier, func(o dates.Mention) bool { return !o.DayWritten || daysBetween(d.now, o.Day) <= 0 })
	if !slices.ContainsFunc(d.sentences[1:], func(s sentence) bool { return len(s.mentions) > 0 }) {
		d.acceptQuoted(earlier)
		return
	}
	for i := 1; i < len(d.sentences); i++ {
		s := &d.sentences[i]
		if len(s.mentions) != 1 || !bargaining.cues(d.lower[s.from:s.to]).any(accepting) {
			continue
		}
		m := &s.mentions[0]
		k := slices.IndexFunc(earlier, func(o dates.Mention) bool { return instant(o.Day).Weekday() == instant(m.Day).Weekday() })
		if m.WeekdayAlone && k >= 0 {
			shift := daysBetween(m.Day, earlier[k].Day)
			m.Day, m.Start, m.End = earlier[k].Day, addDays(m.Start, shift), addDays(m.End, shift)
			d.quotedDays = append(d.quotedDays, m.Day)
		}
		s.accepts = k >= 0
		offered := slices.DeleteFunc(slices.Clone(earlier), func(o dates.Mention) bool { return o.Day != m.Day || !o.Start.HasTime })
		timed := m.Start.HasTime || slices.ContainsFunc(d.sentences, func(o sentence) bool { return len(o.times) > 0 })
		if !timed && len(offered) > 0 && !slices.ContainsFunc(offered, func(o dates.Mention) bool { return o.Start != offered[0].Start }) {
			m.Start, m.End, m.Zone = offered[0].Start, offered[0].End, offered[0].Zone
		}
	}
}

// acceptQuoted reads a short "Perfect, see you then" as the one time that the quoted mail gives.
func (d *document) acceptQuoted(earlier []dates.Mention) {
	const longest = 400 // bytes; a longer reply is about more than the time
	if len(earlier) == 0 || len(d.text) > longest || d.all.any(unable|moved|cancelled|unsure) || strings.ContainsAny(d.text[d.sentences[0].to:], "?？") {
		return
	}
	offer := earlier[0]
	if len(offer.Times) == 1 && !offer.Start.HasTime {
		offer.Period = offer.Times[0]
	}
	const sameSentence = 40 // bytes
	if !offer.Start.HasTime || len(earlier) > 1 && earlier[1].From-offer.To < sameSentence {
		return
	}
	i := slices.IndexFunc(d.sentences, func(s sentence) bool { return s.from > 0 && agreement.cues(d.lower[s.from:s.to]) != 0 })
	if i < 0 || slices.ContainsFunc(d.sentences, func(s sentence) bool { return len(s.times) > 0 }) {
		return
	}
	e := event.Event{Title: shorten(d.subject()), Start: offer.Start, End: offer.End, Zone: zone(offer.Zone), Quote: d.quote(i)}
	d.accepted = []draft{{Event: e, dated: i, timed: i}}
	d.quotedDays = append(d.quotedDays, offer.Start.Date())
}

// agreement is the words that take an offer without repeating it.
var agreement = newLexicon(map[cue]string{1: `see_you_then that_works works_for_me works_for_us sounds_good sounds_great that_suits that's_fine that’s_fine
	その日時でお願い それでお願い その日で大丈夫 それで大丈夫`})

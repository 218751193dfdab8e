package calendar

import (
	"slices"

	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/rules"
)

// accept settles the dates that were offered in the mail's thread, if e agrees to just one of them.
// That one becomes firm, and the others are cancelled.
func (ed Editor) accept(e event.Event) (outcome Outcome, settled bool, err error) {
	asked := e
	asked.Accepts = true
	m, err := ed.match(asked)
	m.entries = keep(m.entries, func(en *Entry) bool { return ed.voice(en, m.clue == byBooking).sure })
	chosen := keep(m.entries, func(en *Entry) bool {
		days := daysBetween(e.Start, en.wall())
		return days == 0 || e.ByWeekday && days%7 == 0
	})
	chosen = best(chosen, func(en Entry) int {
		sameTime := e.Start.HasTime && en.wall().Hour%12 == e.Start.Hour%12 && en.wall().Minute == e.Start.Minute
		return count(sameTime)
	})
	if e.Action == event.Add && len(chosen) == 0 && err == nil && !ed.forged() {
		// The sender has settled on a time that was not on offer.
		return Outcome{}, false, ed.withdraw(keep(m.entries, func(en *Entry) bool { return alike(en.Title, e.Title) && !ed.claimed[en.UID] }), e)
	}
	if err != nil || len(chosen) != 1 || ed.forged() {
		return Outcome{Verb: Ignored, Title: e.Title, Reason: "it agrees to none of the dates that its sender offered"}, false, err
	}
	en := chosen[0]
	m.voice = ed.voice(&en, m.clue == byBooking)
	ed.evidence = m.evidence()
	// The thread may hold offers for another event too.
	others := keep(m.entries, func(other *Entry) bool {
		return other.UID != en.UID && (other.Sent.Equal(en.Sent) || alike(other.Title, en.Title))
	})
	if err := ed.withdraw(others, e); err != nil {
		return Outcome{}, false, err
	}
	if e.Start.HasTime && (en.AllDay || en.wall().Hour%12 != e.Start.Hour%12 || en.wall().Minute != e.Start.Minute) {
		en.schedule(event.Event{Start: onDay(e.Start, en.wall()), End: onDay(e.End, en.wall()), Zone: e.Zone}, ed.Zone)
	}
	en.confirm()
	en.Quote = e.Quote
	outcome, err = ed.save(Changed, en, e)
	return outcome, true, err
}

// withdraw cancels the offers that e has passed over.
func (ed Editor) withdraw(offers []Entry, e event.Event) error {
	for _, en := range offers {
		if _, err := ed.cancel(en, event.Event{Action: event.Cancel, Quote: e.Quote}); err != nil {
			return err
		}
	}
	return nil
}

// confirm makes an offer firm.
func (en *Entry) confirm() {
	en.Offered = false
	en.Flags = slices.DeleteFunc(slices.Clone(en.Flags), func(flag string) bool { return flag == rules.Proposed })
}

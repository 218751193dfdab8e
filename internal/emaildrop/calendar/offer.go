package calendar

import (
	"slices"

	"github.com/argfence/argfence/internal/emaildrop/event"
)

// accept settles the dates that were offered in the mail's thread, if e agrees to just one of them.
// That one becomes firm, and the others are cancelled.
func (ed Editor) accept(e event.Event) (outcome Outcome, settled bool, err error) {
	asked := e
	asked.Accepts = true
	m, err := ed.match(asked)
	chosen := keep(m.entries, func(en *Entry) bool {
		days := daysBetween(e.Start, en.wall())
		sameTime := !e.Start.HasTime || en.AllDay || en.wall().Hour%12 == e.Start.Hour%12 && en.wall().Minute == e.Start.Minute
		return sameTime && (days == 0 || e.ByWeekday && days%7 == 0)
	})
	if err != nil || len(chosen) != 1 || !m.voice.sure || ed.forged() {
		return Outcome{Verb: Ignored, Title: e.Title, Reason: "it agrees to none of the dates that its sender offered"}, false, err
	}
	ed.evidence = m.evidence()
	en := chosen[0]
	// The thread may hold offers for another event too.
	for _, other := range keep(m.entries, func(other *Entry) bool { return other.UID != en.UID && other.Sent.Equal(en.Sent) }) {
		if _, err := ed.cancel(other, event.Event{Action: event.Cancel, Quote: e.Quote}); err != nil {
			return Outcome{}, false, err
		}
	}
	if en.AllDay && e.Start.HasTime {
		en.schedule(event.Event{Start: onDay(e.Start, en.wall()), End: onDay(e.End, en.wall()), Zone: e.Zone}, ed.Zone)
	}
	en.Offered, en.Quote = false, e.Quote
	en.Flags = slices.DeleteFunc(slices.Clone(en.Flags), func(flag string) bool { return flag == offer })
	outcome, err = ed.save(Changed, en, e)
	return outcome, true, err
}

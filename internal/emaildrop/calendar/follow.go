package calendar

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// mostDoubted is how many entries one unclear follow-up flags. They are the soonest that it fits.
const mostDoubted = 3

// announce applies an event that no word of its own calls a move. It is one all the same if the mail
// is a correction, or gives the booking or the flight of an entry at another time.
func (ed Editor) announce(e event.Event) (Outcome, error) {
	if len(ed.Mail.Thread) > 0 && !e.Offered {
		outcome, settled, err := ed.accept(e)
		if settled || err != nil {
			return outcome, err
		}
	}
	if flightNumber(e.Title) != "" && e.Start.HasTime && !e.Revises && e.Booking == "" {
		e.Was = day(e.Start) // A flight leaves once a day.
	} else if !e.Revises && e.Booking == "" {
		return ed.add(e)
	}
	m, err := ed.match(e)
	if err != nil {
		return Outcome{}, err
	}
	unchanged := slices.ContainsFunc(m.entries, func(en Entry) bool {
		return ed.claimed[en.UID] || en.fallsOn(e.Start) && (!e.Start.HasTime || en.on(e.Start) == e.Start) && (!e.Revises || e.Location == "")
	})
	sameFlight := m.clue == byDay && flightNumber(e.Title) == flightNumber(m.entries[0].Title+" "+m.entries[0].Quote)
	if len(m.entries) == 0 || unchanged || !e.Revises && m.clue != byBooking && !sameFlight {
		return ed.add(e)
	}
	e.Action = event.Move
	e.Doubtful = !e.Revises && e.Booking == "" // Its arrival or its boarding has the flight's number too.
	e.Announces = e.Doubtful
	return ed.followUp(m, e)
}

// followUp applies a move or a cancellation that is written in prose to what it matches.
func (ed Editor) followUp(m match, e event.Event) (Outcome, error) {
	if e.Accepts {
		outcome, _, err := ed.accept(e)
		return outcome, err
	}
	if len(m.entries) == 0 {
		return ed.unmatched(m, e)
	}
	ed.evidence = m.evidence()
	doubted, en := m.entries[:min(len(m.entries), mostDoubted)], m.entries[0]
	switch {
	case ed.forged():
		return ed.flag(forgedChange, doubted...)
	case !ed.Mail.Date.IsZero() && ed.Mail.Date.Before(en.Sent) && len(m.entries) == 1:
		return ignore(e, "a later mail about the event has been read")
	case !ed.certain(m, e) || !ed.sure(e, &en, m.clue):
		return ed.doubt(doubted, e)
	}
	return ed.change(en, e)
}

// unmatched applies a follow-up that fits no entry of its sender's.
func (ed Editor) unmatched(m match, e event.Event) (Outcome, error) {
	switch {
	case m.stranger && (e.Action == event.Cancel || !ed.Mail.Forwards):
		return ignore(e, stranger)
	case e.Announces:
		e.Flags = append(slices.Clip(e.Flags), "the mail speaks of a move or a cancellation; read it")
	case e.Action == event.Cancel:
		return ignore(e, "its sender has no such event to cancel")
	case day(e.Start) == dates.Stamp{}:
		return ignore(e, "its sender has no such event to change")
	case e.Start != e.Was:
		e.Flags = append(slices.Clip(e.Flags), newDate)
	}
	return ed.add(e)
}

// doubt flags the entries that a follow-up may mean. If it plainly gives a new date, that is added beside them.
func (ed Editor) doubt(entries []Entry, e event.Event) (Outcome, error) {
	outcome, err := ed.flag(mayChange(e), entries...)
	if err != nil || e.Action == event.Cancel || e.Doubtful && !e.Announces || day(e.Start) == (dates.Stamp{}) {
		return outcome, err
	}
	if e.Doubtful && flightNumber(e.Title) == "" {
		return outcome, nil
	}
	if len(entries) == 1 && !e.Start.HasTime && !entries[0].AllDay {
		e.Start, e.Zone = entries[0].on(e.Start), entries[0].zone()
	}
	e.Flags = append(slices.Clip(e.Flags), unsureMove)
	_, err = ed.add(e)
	return outcome, err
}

// forOnce matches words such as "this week", which show that a follow-up means one occurrence and not
// the whole series.
var forOnce = regexp.MustCompile(`(?i)\b(this|next|that|one) (week|month|time)\b|[今来][週月]|[今次]回`)

// change applies a move or a cancellation to the entry that it surely means.
func (ed Editor) change(en Entry, e event.Event) (Outcome, error) {
	old, stated := oldStart(e)
	switch {
	case en.Repeat != "" && stated && e.Action == event.Cancel:
		return ed.except(en, old, e)
	case en.Repeat != "" && stated:
		return ed.except(en, old, ed.complete(e, &en, en.on(old)))
	case en.Repeat != "" && forOnce.MatchString(e.Quote):
		return ed.doubt([]Entry{en}, e) // It names no day of the series.
	case e.Action == event.Cancel:
		return ed.cancel(en, e)
	case en.Repeat != "" && e.Repeat == "":
		return ed.doubt([]Entry{en}, e) // It does not say which day moves.
	case en.AllDay && e.Shift%(24*time.Hour) != 0, en.Cancelled && day(e.Start) == dates.Stamp{}:
		return ed.doubt([]Entry{en}, e)
	case e.Shift != 0 && en.Quote == e.Quote:
		return ed.save(Known, en, e) // A second copy must not move it again.
	}
	before := en
	e = ed.complete(e, &en, en.wall())
	en.Cancelled, en.Offered, en.Repeat = false, false, e.Repeat
	en.schedule(e, ed.Zone)
	en.describe(e)
	ed.claimed[en.UID] = true
	if !en.Start.Equal(before.Start) {
		en.Before = append(slices.Clip(en.Before), startKey(&before))
	} else if !before.Cancelled && en.End.Equal(before.End) && en.Location == before.Location && len(before.Flags) == 0 {
		return ed.save(Known, before, e)
	}
	return ed.save(Changed, en, e)
}

// complete fills in what a move leaves unsaid from the entry, which started at old.
func (ed Editor) complete(e event.Event, en *Entry, old dates.Stamp) event.Event {
	e.Title, e.Location, e.Unnamed = en.Title, cmp.Or(e.Location, en.Location), en.Unnamed
	switch {
	case day(e.Start) == dates.Stamp{}:
		e.Start, e.End = onDay(e.Start, old), onDay(e.End, old)
		if e.Start == (dates.Stamp{}) {
			e.Start = shifted(old, e.Shift)
		}
	case e.ByWeekday:
		// "Sunday" is the one next to the event, however far off that is.
		const week = 7 * 24 * time.Hour
		weeks := time.Duration((daysBetween(e.Start, old) + 3) / 7)
		if daysBetween(e.Start, old) >= 7 {
			e.Start, e.End = shifted(e.Start, weeks*week), shifted(e.End, weeks*week)
		}
	}
	if !en.AllDay {
		e.Zone = cmp.Or(e.Zone, en.zone())
		if !e.Start.HasTime {
			e.Start = en.on(e.Start)
		} else if e.EitherHalf {
			e.Start, e.End = nearerHalf(e.Start, e.End, old)
		}
	}
	if e.End == (dates.Stamp{}) && e.Start.HasTime != en.AllDay {
		length := en.End.Sub(en.Start)
		if en.AllDay {
			length -= 24 * time.Hour // An event ends on its last day, and an entry on the day after.
		}
		e.End, e.EndZone = shifted(e.Start, length), nil
	}
	return e
}

// nearerHalf puts "at 7" in the half of the day that is nearer to the old time.
func nearerHalf(start, end, old dates.Stamp) (dates.Stamp, dates.Stamp) {
	const half = 12 * time.Hour
	switch hours := start.Hour - old.Hour; {
	case hours > 6 && start.Hour >= 12:
		return shifted(start, -half), shifted(end, -half)
	case hours < -6 && start.Hour < 12:
		return shifted(start, half), shifted(end, half)
	}
	return start, end
}

// onDay returns a time of day on another's day. Zero stays zero.
func onDay(clock, other dates.Stamp) dates.Stamp {
	if clock.HasTime {
		clock.Year, clock.Month, clock.Day = other.Year, other.Month, other.Day
	}
	return clock
}

// shifted returns s a while later by the clock. Zero stays zero.
func shifted(s dates.Stamp, by time.Duration) dates.Stamp {
	if s == (dates.Stamp{}) {
		return s
	}
	t := s.In(time.UTC).Add(by)
	return dates.Stamp{Year: t.Year(), Month: t.Month(), Day: t.Day(), HasTime: s.HasTime, Hour: t.Hour(), Minute: t.Minute()}
}

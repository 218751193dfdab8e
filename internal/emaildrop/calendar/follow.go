package calendar

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// mostDoubted is how many entries one unclear follow-up flags. They are the soonest that it fits.
const mostDoubted = 3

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
	case e.Restores && (ed.forged() || !ed.certain(m, e) || !ed.sure(e, &en, m.clue)):
		return ignore(e, "it is not clear which event is on again")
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
		return ed.cancelLoosely(e)
	case day(e.Start) == dates.Stamp{}:
		return ignore(e, "its sender has no such event to change")
	case e.Start != e.Was:
		e.Flags = append(slices.Clip(e.Flags), newDate)
		return ed.addOrDoubt(e)
	}
	return ed.add(e)
}

// doubt flags the entries that a follow-up may mean. If it plainly gives a new date, that is added beside them.
func (ed Editor) doubt(entries []Entry, e event.Event) (Outcome, error) {
	entries = keep(entries, func(en *Entry) bool { return !en.ByUser.Deleted })
	if len(entries) == 0 {
		return ignore(e, deleted)
	}
	for k := range entries {
		var err error
		entries[k], err = ed.singleOut(entries[k], e)
		if err != nil {
			return Outcome{}, err
		}
	}
	outcome, err := ed.flag(mayChange(e), entries...)
	if err != nil || e.Action == event.Cancel || e.Doubtful || day(e.Start) == (dates.Stamp{}) {
		return outcome, err
	}
	if len(entries) == 1 && !e.Start.HasTime && !entries[0].AllDay {
		e.Start, e.Zone = entries[0].on(e.Start), entries[0].zone()
	}
	e.Flags = append(slices.Clip(e.Flags), unsureMove)
	_, err = ed.add(e)
	return outcome, err
}

// forGood matches the words which show that a follow-up means a whole series. "Practice is cancelled"
// is said of one evening too.
var forGood = regexp.MustCompile(`(?i)\b(?:all (?:future|\pL+s)|rest of|remaining|further notice|for good|permanently|from now on|going forward|` +
	`(?:this|the) (?:term|season|semester|year|series|course))\b|今後|以降|すべて|全て|当面`)

// change applies a move or a cancellation to the entry that it surely means.
func (ed Editor) change(en Entry, e event.Event) (Outcome, error) {
	old, stated := oldStart(e)
	switch {
	case e.Restores && (en.Repeat != "" || !en.Cancelled && len(en.Flags) == 0):
		return ed.save(Known, en, e)
	case e.Restores && !en.Cancelled:
		en.Flags = slices.DeleteFunc(slices.Clone(en.Flags), func(flag string) bool { return strings.HasPrefix(flag, mayBe+"cancelled") })
		return ed.save(Changed, en, e)
	case en.Repeat != "" && en.ByUser.Deleted:
		return ignore(e, deleted)
	case en.Repeat != "" && stated && e.Action == event.Cancel:
		return ed.except(en, old, e)
	case en.Repeat != "" && stated:
		return ed.except(en, old, ed.complete(e, &en, en.on(old)))
	case en.Repeat != "" && e.Repeat == "" && (!forGood.MatchString(e.Quote) || e.Action == event.Move && day(e.Start) != dates.Stamp{}):
		return ed.doubt([]Entry{en}, e) // It names no day of the series.
	case e.Action == event.Cancel:
		return ed.cancel(en, e)
	case en.AllDay && e.Shift%(24*time.Hour) != 0, en.Cancelled && day(e.Start) == dates.Stamp{} && !e.Restores:
		return ed.doubt([]Entry{en}, e)
	case e.Shift != 0 && en.Quote == e.Quote:
		return ed.save(Known, en, e) // A second copy must not move it again.
	}
	before := en
	e = ed.complete(e, &en, en.wall())
	en.Cancelled, en.Offered, en.Repeat = false, false, cmp.Or(e.Repeat, en.Repeat)
	en.schedule(e, ed.Zone)
	en.describe(e)
	if before.Unauthentic {
		en.Flags = append(slices.Clip(en.Flags), forgedEntry)
	}
	for k, start := range before.Except {
		// The days that a series leaves out are kept as starts, which move with it.
		t := start.In(before.zone())
		en.Except = slices.Clone(en.Except)
		en.Except[k] = en.on(dates.Stamp{Year: t.Year(), Month: t.Month(), Day: t.Day()}).In(en.zone())
	}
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
		if daysBetween(e.Start, old) >= 5 {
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

package calendar

import (
	"cmp"
	"slices"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// This file decides which event a follow-up means. speaker.go decides who may speak for it.

// A clue is a way to tell which event is meant.
type clue string

// The clues, in the words of the log.
const (
	byBooking clue = "its booking number"
	byThread  clue = "its thread"
	byDay     clue = "its day and name"
	byTitle   clue = "its full name"
	byName    clue = "its name"
	byUID     clue = "its invitation's UID"
)

// nameOnly reports whether a clue rests on nothing but words of the title.
func (c clue) nameOnly() bool { return c == byTitle || c == byName }

// A match is what a follow-up refers to.
type match struct {
	entries  []Entry // those that fit it best; more than one is a doubt
	clue     clue
	voice    voice // with the first entry
	stranger bool  // it fits only entries that its sender has no say in
}

func (m match) evidence() string { return m.voice.who + ", by " + string(m.clue) }

// match tries the clues from the strongest down, and stops at the first that fits an entry which the
// sender may speak for.
func (ed Editor) match(e event.Event) (match, error) {
	var none match
	for _, c := range []clue{byBooking, byThread, byDay, byTitle, byName} {
		found, err := ed.findAll(ed.keysFor(c, e)...)
		if err != nil {
			return match{}, err
		}
		found = keep(found, func(en *Entry) bool { return ed.fits(c, e, en) })
		own := keep(found, func(en *Entry) bool { return ed.voice(en, c == byBooking).who != "" })
		// A day that was taken out of the thread's series may be an entry of its own, which a later clue finds.
		old, stated := oldStart(e)
		if len(own) > 0 && (c != byThread || !stated || !own[0].leavesOut(old)) {
			own = ed.likeliest(c, e, own)
			return match{entries: own, clue: c, voice: ed.voice(&own[0], c == byBooking)}, nil
		}
		none.stranger = none.stranger || len(found) > len(own)
	}
	return none, nil
}

// keysFor returns the keys under which a clue looks. There are none if the mail does not give that clue.
func (ed Editor) keysFor(c clue, e event.Event) []string {
	org := organisation(ed.Mail.From)
	old, stated := oldStart(e)
	switch {
	case c == byBooking:
		return bookingKeys(org, ed.bookings(e))
	case c == byThread:
		_, keys := threadKeys(ed.Mail)
		return keys
	case c == byDay && stated:
		return ed.dayKeys(old, e)
	case e.Title == "" || stated && !e.ByWeekday || e.Accepts:
		return nil
	case c == byTitle && len(telling(e.Title)) > 1:
		return []string{nameKey(org, telling(e.Title))}
	case c == byName:
		return []string{senderKey(org)}
	}
	return nil
}

// dayKeys returns the keys of all that the sender's organisation may have on a day, and of what anyone has at that start.
func (ed Editor) dayKeys(s dates.Stamp, e event.Event) []string {
	var probe Entry
	probe.schedule(event.Event{Start: s, Zone: e.Zone}, ed.Zone)
	org := organisation(ed.Mail.From)
	return []string{dayKey(org, s), seriesKey(org), startKey(&probe)}
}

// fits reports whether a follow-up can mean an entry that a clue has found.
func (ed Editor) fits(c clue, e event.Event, en *Entry) bool {
	old, stated := oldStart(e)
	if e.Accepts {
		return en.Offered && !en.Cancelled
	}
	if ed.claimed[en.UID] && (e.Action != event.Cancel || e.Doubtful) && !stated {
		return false // This very mail announces it where it is.
	}
	if stated && !en.fallsOn(old) && !ed.laterWeekday(e, en) {
		return false
	}
	if c != byBooking || e.Action == event.Cancel {
		// Under one booking, a flight may be moved to another number.
		if a, b := flightNumber(e.Title+" "+e.Quote), flightNumber(en.Title+" "+en.Quote); a != "" && b != "" {
			return a == b
		}
	}
	switch c {
	case byBooking:
		return e.Action != event.Add || e.Revises || sameTitle(e.Title, en.Title)
	case byTitle, byName:
		if ed.otherBooking(e, en) || ed.over(en) && (!en.Cancelled || e.Action == event.Cancel) {
			return false
		}
		// Terms and conditions speak of cancellations too, and name no event.
		if e.Doubtful && len(telling(e.Title)) == 0 {
			return false
		}
	case byDay:
		if e.Unnamed && e.Action == event.Move && ed.voice(en, false).sure {
			return true
		}
	}
	if e.Unnamed && !c.nameOnly() && en.namedIn(e.Quote) {
		return true
	}
	return en.answersTo(e.Title, stated && en.fallsOn(old))
}

// laterWeekday reports whether "Saturday's game" can mean an entry that is not on the coming Saturday.
func (ed Editor) laterWeekday(e event.Event, en *Entry) bool {
	old, _ := oldStart(e)
	days := daysBetween(old, en.wall())
	return e.ByWeekday && en.Repeat == "" && days > 0 && days%7 == 0
}

// otherBooking reports whether the mail and the entry both have booking numbers, and share none.
func (ed Editor) otherBooking(e event.Event, en *Entry) bool {
	numbers := ed.bookings(e)
	shared := slices.ContainsFunc(numbers, func(n string) bool { return slices.Contains(en.Bookings, n) })
	return len(numbers) > 0 && len(en.Bookings) > 0 && !shared
}

// over reports whether an entry had ended when the mail was written.
func (ed Editor) over(en *Entry) bool {
	end := en.End
	if en.AllDay {
		end = end.AddDate(0, 0, 1) // Whole days are in UTC, and may last longer where the user is.
	}
	return en.Repeat == "" && end.Before(cmp.Or(ed.Mail.Date, ed.Now))
}

// likeliest narrows the entries that fit. Each test keeps those that pass it, if any do.
func (ed Editor) likeliest(c clue, e event.Event, entries []Entry) []Entry {
	old, stated := oldStart(e)
	title, flight := event.Words(e.Title), flightNumber(e.Title+" "+e.Quote)
	for _, score := range []func(Entry) int{
		func(en Entry) int { return count(stated && en.fallsOn(old) && !en.leavesOut(old)) },
		func(en Entry) int { return count(flight != "" && flight == flightNumber(en.Title+" "+en.Quote)) },
		func(en Entry) int { return event.Shared(title, event.Words(en.Title)) },
		func(en Entry) int { return count(en.namedIn(e.Quote)) },
		func(en Entry) int { return count(stated && en.on(old) == old) },
		func(en Entry) int { return count(e.Action != event.Cancel && !stated && en.wall() == e.Start) },
		func(en Entry) int { return count(e.Action != event.Cancel && day(en.wall()) == day(e.Start)) },
		func(en Entry) int { return count(!ed.over(&en) || en.Cancelled) },
		// A cancellation still matches cancelled entries, so that a repeated one does not hit another event.
		func(en Entry) int {
			return count(e.Action != event.Cancel && !c.nameOnly() && en.Cancelled == e.Restores)
		},
		func(en Entry) int { return count(ed.voice(&en, c == byBooking).sure) + count(en.Origin == "") },
	} {
		if len(entries) > 1 && !e.Accepts {
			entries = best(entries, score)
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Start.Compare(b.Start) })
	return entries
}

// certain reports whether a match leaves no doubt about who is speaking and of which entry.
func (ed Editor) certain(m match, e event.Event) bool {
	en := &m.entries[0]
	old, stated := oldStart(e)
	switch {
	case len(m.entries) > 1 || !m.voice.sure:
		return false
	case ed.outvoted(en):
		return false
	case m.clue == byBooking, m.clue == byThread, ed.Off.Has(control.SureCancel):
		return true
	case ed.otherBooking(e, en):
		return false
	case m.clue == byDay:
		return old.HasTime && en.on(old) == old || en.answersTo(e.Title, true) || en.namedIn(e.Quote)
	}
	// A name alone must be the entry's own, and is too little to end a series.
	return en.Repeat == "" && en.goesBy(e.Title) && (!stated || en.fallsOn(old))
}

// findAll returns everyone's entries under any of the keys.
func (ed Editor) findAll(keys ...string) ([]Entry, error) {
	own, err := ed.Store.Find(ed.Mail.From, keys...)
	if err != nil {
		return nil, err
	}
	others, err := ed.Store.FindOthers(ed.Mail.From, keys...)
	// An entry that has changed hands is filed under both senders.
	others = keep(others, func(en *Entry) bool {
		return !slices.ContainsFunc(own, func(mine Entry) bool { return mine.UID == en.UID })
	})
	return append(own, others...), err
}

// oldStart returns the start by which a follow-up names its event, if it does.
func oldStart(e event.Event) (start dates.Stamp, stated bool) {
	start = e.Was
	if e.Action == event.Cancel {
		start = e.Start
	}
	return start, day(start) != dates.Stamp{}
}

// keep returns the entries that pass a test.
func keep(entries []Entry, test func(*Entry) bool) (kept []Entry) {
	for i := range entries {
		if test(&entries[i]) {
			kept = append(kept, entries[i])
		}
	}
	return kept
}

func best(entries []Entry, score func(Entry) int) (top []Entry) {
	high := 0
	for _, en := range entries {
		switch s := score(en); {
		case s > high:
			high, top = s, []Entry{en}
		case s == high:
			top = append(top, en)
		}
	}
	return top
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

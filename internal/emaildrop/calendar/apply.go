package calendar

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/mail"
)

// A Store holds entries, each filed under its UID and some other keys.
type Store interface {
	// Find returns the latest entries under any of the keys that are from a sender.
	Find(from string, keys ...string) ([]Entry, error)
	// FindOthers returns some that are from anyone else.
	FindOthers(from string, keys ...string) ([]Entry, error)
	// Save adds or replaces an entry, and files it under further keys.
	Save(en Entry, keys ...string) error
}

// An Outcome is what became of an event.
type Outcome struct {
	Verb   Verb
	Title  string
	Start  dates.Stamp // zero if it was ignored
	Reason string      // why it was ignored, or what the reader should check
}

// A Verb is a kind of outcome.
type Verb string

// The verbs.
const (
	Added     Verb = "added"
	Known     Verb = "known"
	Changed   Verb = "changed"
	Cancelled Verb = "cancelled"
	Ignored   Verb = "ignored"
	Flagged   Verb = "flagged" // kept as it was, with a note of the doubt
)

// An Editor applies the events of one mail to a store.
type Editor struct {
	Store Store
	Mail  *mail.Mail
	Zone  *time.Location // of times that name none
	Now   time.Time
	Off   control.Off

	claimed map[string]bool // the UIDs of the entries that the mail has announced so far
	numbers []string        // the booking numbers in the mail's text
}

// ApplyAll applies all the events of the mail. No two of them become one entry.
func (ed Editor) ApplyAll(events []event.Event) ([]Outcome, error) {
	ed.claimed = map[string]bool{}
	if len(events) > 0 {
		ed.numbers = ed.Mail.Bookings()
	}
	outcomes := make([]Outcome, len(events))
	for i, e := range events {
		outcome, err := ed.apply(e)
		if err != nil {
			return nil, err
		}
		outcomes[i] = outcome
	}
	return outcomes, nil
}

// apply adds, moves or cancels an event. It returns an error only if the store does.
func (ed Editor) apply(e event.Event) (Outcome, error) {
	if e.Action != event.Cancel && e.Start == (dates.Stamp{}) {
		return ignore(e, "the mail gives no date")
	}
	if e.UID != "" {
		return ed.invite(e)
	}
	var keys []string
	if e.Action != event.Add {
		_, keys = threadKeys(ed.Mail)
	}
	thread, err := ed.find(keys...)
	if err != nil {
		return Outcome{}, err
	}
	if len(thread) > 0 && !ed.speaksFor(&thread[0]) {
		return ignore(e, stranger)
	}
	switch fits := meant(e, thread); {
	case len(fits) > 0 && ed.forged():
		return ed.flag(forgedChange, fits...)
	case len(fits) == 1:
		return ed.follow(fits[0], e)
	case len(fits) > 1:
		return ed.flag(mayChange(e), fits...)
	case e.Announces:
		e.Flags = append(slices.Clip(e.Flags), "the mail speaks of a move or a cancellation; read it")
	case e.Action == event.Cancel:
		return ignore(e, "its thread has no such event to cancel")
	case e.Action == event.Move:
		e.Flags = append(slices.Clip(e.Flags), "this is a new date, but the mail's thread has no event to move; look for the old one")
	}
	return ed.add(e)
}

// find returns the sender's entries under any of the keys or, if there are none, those of others.
func (ed Editor) find(keys ...string) ([]Entry, error) {
	found, err := ed.Store.Find(ed.Mail.From, keys...)
	if err != nil || len(found) > 0 {
		return found, err
	}
	return ed.Store.FindOthers(ed.Mail.From, keys...)
}

func ignore(e event.Event, reason string) (Outcome, error) {
	return Outcome{Verb: Ignored, Title: e.Title, Reason: reason}, nil
}

// keepBoth flags entries that e may or may not replace, and adds e beside them unless it cancels.
func (ed Editor) keepBoth(entries []Entry, e event.Event) (Outcome, error) {
	outcome, err := ed.flag(mayChange(e), entries...)
	if err != nil || e.Action == event.Cancel {
		return outcome, err
	}
	return ed.addBeside(entries, ed.newEntry(e), e)
}

// forOnce matches words such as "this week", which show that a follow-up means one occurrence and not
// the whole series.
var forOnce = regexp.MustCompile(`(?i)\b(this|next|that|one) (week|month|time)\b|[今来][週月]|[今次]回`)

// follow applies a move or a cancellation that is written in prose to the entry that it refers to.
func (ed Editor) follow(en Entry, e event.Event) (Outcome, error) {
	old, stated := oldStart(e)
	switch {
	case !ed.Mail.Date.IsZero() && ed.Mail.Date.Before(en.Sent):
		return ignore(e, "a later mail about the event has been read")
	case !ed.sure(e, &en) && e.Action == event.Move && !e.Doubtful:
		return ed.keepBoth([]Entry{en}, e)
	case !ed.sure(e, &en):
		return ed.flag(mayChange(e), en)
	case en.Repeat != "" && stated:
		return ed.except(en, old, e)
	case en.Repeat != "" && forOnce.MatchString(e.Quote):
		return ed.flag(mayChange(e), en) // It names no day of the series.
	case e.Action == event.Cancel:
		return ed.cancel(en, e)
	case en.Repeat != "" && e.Repeat == "":
		return ed.flag(mayChange(e), en) // It does not say which day moves.
	}
	before := en
	e = inherit(e, en)
	en.Cancelled, en.Repeat = false, e.Repeat
	en.schedule(e, ed.Zone)
	en.describe(e)
	if e.End == (dates.Stamp{}) && en.AllDay == before.AllDay {
		en.End = en.Start.Add(before.End.Sub(before.Start))
	}
	return ed.save(Changed, en, e)
}

// inherit copies from the entry the details that a move does not repeat.
func inherit(e event.Event, en Entry) event.Event {
	e.Title, e.Location = en.Title, cmp.Or(e.Location, en.Location)
	if en.AllDay {
		return e
	}
	e.Zone = cmp.Or(e.Zone, en.zone())
	if !e.Start.HasTime {
		e.Start = en.on(e.Start)
		e.Flags = append(slices.Clip(e.Flags), "the time is that of the earlier mail")
	}
	return e
}

func (ed Editor) cancel(en Entry, e event.Event) (Outcome, error) {
	if en.Cancelled {
		return ed.save(Known, en, e)
	}
	en.Cancelled = true
	en.describe(e)
	return ed.save(Cancelled, en, e)
}

// except takes one day out of a repeating entry. If that day moves, it becomes an entry of its own.
func (ed Editor) except(en Entry, old dates.Stamp, e event.Event) (Outcome, error) {
	start := en.on(old).In(en.zone())
	verb := Known
	if !slices.ContainsFunc(en.Except, start.Equal) {
		verb = Cancelled
		en.Except = append(en.Except, start)
	}
	outcome, err := ed.save(verb, en, event.Event{}) // the UID of one day must not lead to the series
	outcome.Start = en.on(old)
	if err != nil || e.Action == event.Cancel {
		return outcome, err
	}
	e.Repeat = ""
	if e.UID == "" {
		e = inherit(e, en)
	}
	return ed.add(e)
}

func (ed Editor) save(verb Verb, en Entry, e event.Event) (Outcome, error) {
	if verb != Known {
		en.Modified = ed.Now
		en.Sequence += count(verb != Added)
		if ed.Mail.Date.After(en.Sent) && !ed.forged() {
			en.Sent = ed.Mail.Date
		}
	}
	if e.Action == event.Add && e.Start != (dates.Stamp{}) {
		ed.claimed[en.UID] = true
	}
	keys, _ := threadKeys(ed.Mail)
	keys = append(keys, en.Keys()...)
	if e.UID != "" {
		keys = append(keys, invitationKey(e.UID))
	}
	return Outcome{Verb: verb, Title: en.Title, Start: en.wall()}, ed.Store.Save(en, keys...)
}

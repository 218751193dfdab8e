package calendar

import (
	"slices"
	"strings"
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
	// FindMany returns far more of the entries under one key, and a sender's own first.
	FindMany(from, key string) ([]Entry, error)
	// Save adds or replaces an entry, and files it under further keys.
	Save(en Entry, keys ...string) error
}

// An Outcome is what became of an event.
type Outcome struct {
	Verb   Verb
	Title  string
	Start  dates.Stamp    // zero if it was ignored
	Zone   *time.Location // whose clocks show Start
	Reason string         // why it was ignored, or what the reader should check

	Evidence string // who spoke for an entry that was there already, and how that entry was found
	HasFlag  bool   // the entry was added or changed, and the reader should check it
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
	lone    bool            // the mail has one event
	batch   *batch

	evidence string // for the outcome of the event in hand
}

// ApplyAll applies all the events of the mail. No two of them become one entry.
func (ed Editor) ApplyAll(events []event.Event) ([]Outcome, error) {
	ed.claimed = map[string]bool{}
	ed.batch = newBatch()
	if len(events) > 0 {
		ed.numbers = ed.Mail.Bookings()
	}
	exact := slices.ContainsFunc(events, func(e event.Event) bool {
		return e.Action != event.Add && e.UID != "" || e.Action == event.Cancel && e.Start != dates.Stamp{}
	})
	if exact {
		// The mail says exactly what is off, so a bare "Cancelled: choir" in it only sums that up.
		events = slices.DeleteFunc(slices.Clone(events), ed.sumsUp)
	}
	ed.lone = len(events) == 1
	outcomes := make([]Outcome, 0, len(events))
	for _, e := range events {
		if ed.batch.work > mostSeriesWork {
			outcomes = append(outcomes, Outcome{Verb: Ignored, Title: e.Title, Reason: tooMuchWork})
			break
		}
		outcome, err := ed.apply(e)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, ed.settleRest()
}

// sumsUp reports whether e is a cancellation with no date in the subject, or in the note to an invitation.
func (ed Editor) sumsUp(e event.Event) bool {
	undated := e.Action == event.Cancel && e.UID == "" && e.Start == dates.Stamp{}
	return undated && (len(ed.Mail.Events) > 0 || strings.Contains(ed.Mail.Subject, e.Quote))
}

// apply adds, moves or cancels an event. It returns an error only if the store does.
func (ed Editor) apply(e event.Event) (Outcome, error) {
	switch {
	case e.Start == (dates.Stamp{}) && (e.Action == event.Add || e.Action == event.Move && e.UID != ""):
		return ignore(e, "the mail gives no date")
	case e.UID != "":
		ed.evidence = "the same sender or organisation, by " + string(byUID)
		return ed.invite(e)
	case e.Action == event.Add:
		return ed.announce(e)
	}
	m, err := ed.match(e)
	if err == nil && len(m.entries) == 0 {
		m, e, err = ed.matchMoved(m, e)
	}
	if err != nil {
		return Outcome{}, err
	}
	return ed.followUp(m, e)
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
	if en.ByUser.Deleted || en.ByUser.Skipped[old.In(time.UTC).Format(dayLayout)] {
		return ignore(e, deleted)
	}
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
	if slices.ContainsFunc(en.ByUser.Days, func(own OwnDay) bool { return own.Day == en.dayOf(start) }) {
		e.Flags = append(slices.Clip(e.Flags), "you had changed this day of the series, and a later mail moves it")
	}
	return ed.add(e)
}

func (ed Editor) save(verb Verb, en Entry, e event.Event) (Outcome, error) {
	if verb == Added {
		ed.evidence = ""
	}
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
	hasFlag := (verb == Added || verb == Changed) && len(en.Flags) > 0
	return en.asSeen(Outcome{Verb: verb, Title: en.Title, Start: en.wall(), Zone: en.zone(), Evidence: ed.evidence, HasFlag: hasFlag}), ed.Store.Save(en, keys...)
}

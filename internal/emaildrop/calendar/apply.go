package calendar

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/dates"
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
	Reason string      // why it was ignored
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
)

// An Editor applies the events of one mail to a store.
type Editor struct {
	Store Store
	Mail  *mail.Mail
	Zone  *time.Location // of times that name none
	Now   time.Time
	Off   control.Off
}

// Apply adds, moves or cancels an event. Only the store can fail it.
func (ed Editor) Apply(e event.Event) (Outcome, error) {
	if e.Action != event.Cancel && e.Start == (dates.Stamp{}) {
		return ignore(e, "the mail gives no date")
	}
	var keys []string
	if e.UID != "" {
		keys = []string{invitationKey(e.UID)}
	} else if e.Action != event.Add {
		_, keys = threadKeys(ed.Mail)
	}
	thread, err := ed.Store.Find(ed.Mail.From, keys...)
	if err == nil && len(thread) == 0 {
		thread, err = ed.Store.FindOthers(ed.Mail.From, keys...)
	}
	if err != nil {
		return Outcome{}, err
	}
	if len(thread) > 0 && thread[0].From != ed.Mail.From && !ed.Off.Has(control.SameSender) {
		return ignore(e, "only the sender who announced an event can change it")
	}
	if e.UID != "" && len(thread) > 0 {
		return ed.revise(thread[0], e)
	}
	if parts := occurrence.FindStringSubmatch(e.UID); parts != nil {
		series, err := ed.Store.Find(ed.Mail.From, invitationKey(parts[1]))
		if err != nil {
			return Outcome{}, err
		}
		if len(series) > 0 && series[0].Repeat != "" {
			return ed.override(series[0], parts[2], e)
		}
	}
	switch fits := meant(e, thread); {
	case len(fits) == 1:
		return ed.follow(fits[0], e)
	case len(fits) > 1:
		return ignore(e, fmt.Sprintf("it could mean any of %d events in its thread, so none was changed", len(fits)))
	case e.Action == event.Cancel:
		return ignore(e, "its thread has no such event to cancel")
	case e.Action == event.Move && e.UID == "":
		e.Flags = append(slices.Clip(e.Flags), "this is a new date, but the mail's thread has no event to move; look for the old one")
	}
	return ed.add(e)
}

func ignore(e event.Event, reason string) (Outcome, error) {
	return Outcome{Verb: Ignored, Title: e.Title, Reason: reason}, nil
}

// add makes an entry, unless the sender has one of that title that starts, or once started, then.
func (ed Editor) add(e event.Event) (Outcome, error) {
	en := Entry{Title: cmp.Or(e.Title, ed.Mail.Subject, "Event"), Repeat: e.Repeat, From: ed.Mail.From, Subject: ed.Mail.Subject, Revision: e.Sequence}
	en.schedule(e, ed.Zone)
	en.leaveOut(e.Except)
	en.describe(e)
	en.UID = digest(en.From, startKey(&en), strings.Join(words(en.Title), " "), occurrence.FindString(e.UID))
	for _, key := range []string{en.UID, startKey(&en)} {
		known, err := ed.Store.Find(en.From, key)
		if err != nil {
			return Outcome{}, err
		}
		for _, old := range known {
			if old.UID == en.UID || sameTitle(old.Title, en.Title) && !slices.ContainsFunc(old.Except, en.Start.Equal) {
				return ed.repeat(old, en, e)
			}
		}
	}
	return ed.save(Added, en, e)
}

// repeat notes a second announcement, whose thread may then change the entry too.
func (ed Editor) repeat(old, again Entry, e event.Event) (Outcome, error) {
	if old.Cancelled || !old.Start.Equal(again.Start) {
		return ignore(e, "another mail has moved or cancelled it")
	}
	if old.Location == "" && again.Location != "" {
		old.Location = again.Location
		return ed.save(Changed, old, e)
	}
	return ed.save(Known, old, e)
}

// revise applies a further copy of an invitation.
func (ed Editor) revise(en Entry, e event.Event) (Outcome, error) {
	switch {
	case e.Sequence < en.Revision:
		return ignore(e, "a later version of the invitation has been read")
	case e.Action == event.Cancel:
		en.Revision = e.Sequence
		return ed.cancel(en, e)
	case e.Sequence == en.Revision:
		return ed.save(Known, en, e)
	}
	en.Title, en.Repeat, en.Revision = cmp.Or(e.Title, en.Title), e.Repeat, e.Sequence
	en.Cancelled, en.Except = false, nil
	en.schedule(e, ed.Zone)
	en.leaveOut(e.Except)
	en.describe(e)
	return ed.save(Changed, en, e)
}

// occurrence matches the UID of an invitation to one day of a series: the series', then its RECURRENCE-ID.
var occurrence = regexp.MustCompile(`^(.+)/(\d{8}(?:T\d{6}Z?)?)$`)

// override applies such an invitation.
func (ed Editor) override(series Entry, id string, e event.Event) (Outcome, error) {
	start, err := time.Parse(utcLayout, id)
	if err != nil {
		start, _ = time.ParseInLocation(dayLayout, id[:len(dayLayout)], series.zone())
	}
	start = start.In(series.zone())
	return ed.except(series, dates.Stamp{Year: start.Year(), Month: start.Month(), Day: start.Day()}, e)
}

// forOnce matches the words that keep a follow-up from meaning a whole series.
var forOnce = regexp.MustCompile(`(?i)\b(this|next|that|one) (week|month|time)\b|[今来][週月]|[今次]回`)

// follow applies a follow-up in words to the entry that it means.
func (ed Editor) follow(en Entry, e event.Event) (Outcome, error) {
	old, stated := oldStart(e)
	switch {
	case !ed.Mail.Date.IsZero() && ed.Mail.Date.Before(en.Sent):
		return ignore(e, "a later mail about the event has been read")
	case en.Repeat != "" && stated:
		return ed.except(en, old, e)
	case en.Repeat != "" && forOnce.MatchString(e.Quote):
		return ignore(e, "it names no day of a repeating event, so none was changed")
	case e.Action == event.Cancel:
		return ed.cancel(en, e)
	case en.Repeat != "" && e.Repeat == "":
		return ignore(e, "it does not say which day of a repeating event moves, so none was changed")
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

// inherit fills in what a move leaves unsaid.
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
		verb, en.Except = Cancelled, append(en.Except, start)
	}
	outcome, err := ed.save(verb, en, event.Event{}) // the UID of one day must not lead to the series
	if outcome.Start = en.on(old); err != nil || e.Action == event.Cancel {
		return outcome, err
	}
	if e.Repeat = ""; e.UID == "" {
		e = inherit(e, en)
	}
	return ed.add(e)
}

func (ed Editor) save(verb Verb, en Entry, e event.Event) (Outcome, error) {
	if verb != Known {
		en.Modified = ed.Now
		en.Sequence += count(verb != Added)
		if ed.Mail.Date.After(en.Sent) {
			en.Sent = ed.Mail.Date
		}
	}
	keys, _ := threadKeys(ed.Mail)
	if keys = append(keys, startKey(&en)); e.UID != "" {
		keys = append(keys, invitationKey(e.UID))
	}
	return Outcome{Verb: verb, Title: en.Title, Start: en.wall()}, ed.Store.Save(en, keys...)
}

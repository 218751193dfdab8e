package calendar

import (
	"cmp"
	"regexp"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/rules"
)

// invite applies an event that has a UID.
func (ed Editor) invite(e event.Event) (Outcome, error) {
	entries, err := ed.find(invitationKey(e.UID))
	if err != nil {
		return Outcome{}, err
	}
	if len(entries) > 0 && !ed.speaksFor(&entries[0]) {
		if e.Action == event.Add && !sameTitle(e.Title, entries[0].Title) {
			return ed.add(e) // Two senders happen to use one UID.
		}
		return ignore(e, stranger)
	}
	if len(entries) > 0 {
		return ed.revise(entries, e)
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
	if e.Action == event.Cancel {
		return ignore(e, "its thread has no such event to cancel")
	}
	return ed.add(e)
}

// revise applies a further copy of an invitation to the entries that have its UID.
func (ed Editor) revise(entries []Entry, e event.Event) (Outcome, error) {
	again := ed.newEntry(e)
	unchanged := func(en Entry) bool { return en.Start.Equal(again.Start) && !rules.Distinct(en.event(), again.event()) }
	entries = best(entries, func(en Entry) int { return count(unchanged(en)) })
	en := entries[0]
	copied := e.Action != event.Cancel && e.Sequence == en.Revision
	switch {
	case ed.forged() && copied && unchanged(en):
		return Outcome{Verb: Known, Title: en.Title, Start: en.wall()}, nil
	case ed.forged():
		return ed.flag(forgedChange, entries...)
	case en.Unauthentic && e.Action != event.Cancel:
		return ed.replace(en, e)
	case e.Sequence < en.Revision && !en.Unauthentic:
		return ignore(e, "a later version of the invitation has been read")
	case copied && unchanged(en):
		return ed.save(Known, en, e)
	case copied && ed.Mail.Date.Before(en.Sent):
		return ignore(e, "a later mail about the event has been read")
	case copied && !ed.claimed[en.UID] && en.Start.Equal(again.Start) && en.Title == again.Title:
		return ed.flag("a copy of the invitation gives another place: "+again.Location, en)
	case copied, en.Shared, len(entries) > 1:
		return ed.keepBoth(entries, e)
	case e.Action == event.Cancel:
		en.Revision = e.Sequence
		return ed.cancel(en, e)
	}
	en.Title, en.Repeat, en.Revision = cmp.Or(e.Title, en.Title), e.Repeat, e.Sequence
	en.Cancelled, en.Except = false, nil
	en.schedule(e, ed.Zone)
	en.leaveOut(e.Except)
	en.describe(e)
	return ed.save(Changed, en, e)
}

// occurrence matches the UID of an invitation to one day of a series, which is the series' UID
// followed by a RECURRENCE-ID.
var occurrence = regexp.MustCompile(`^(.+)/(\d{8}(?:T\d{6}Z?)?)$`)

// override applies an invitation that changes one day of a series.
func (ed Editor) override(series Entry, id string, e event.Event) (Outcome, error) {
	if ed.forged() {
		return ed.flag(forgedChange, series)
	}
	start, err := time.Parse(utcLayout, id)
	if err != nil {
		start, _ = time.ParseInLocation(dayLayout, id[:len(dayLayout)], series.zone())
	}
	start = start.In(series.zone())
	return ed.except(series, dates.Stamp{Year: start.Year(), Month: start.Month(), Day: start.Day()}, e)
}

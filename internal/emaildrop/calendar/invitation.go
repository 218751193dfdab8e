package calendar

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/rules"
)

// invite applies an event that has a UID.
func (ed Editor) invite(e event.Event) (Outcome, error) {
	found, err := ed.findAll(invitationKey(e.UID))
	if err != nil {
		return Outcome{}, err
	}
	entries := ed.changeable(found)
	parts := occurrence.FindStringSubmatch(e.UID)
	foreign := len(entries) == 0 && slices.ContainsFunc(found, func(en Entry) bool { return !ed.speaksFor(&en) })
	if foreign && parts != nil { // Whoever may change a series may change each date, whatever others have sent.
		series, err := ed.findAll(invitationKey(parts[1]))
		if err != nil {
			return Outcome{}, err
		}
		foreign = len(ed.changeable(series)) == 0
	}
	switch {
	case foreign && e.Action == event.Add && !sameTitle(e.Title, found[0].Title):
		return ed.add(e) // Two senders happen to use one UID.
	case foreign:
		return ignore(e, stranger)
	case parts != nil:
		return ed.override(entries, parts[1], parts[2], e)
	}
	outcome, err := ed.put(entries, e)
	if err != nil || outcome.Verb == Ignored || ed.forged() {
		return outcome, err
	}
	f, err := ed.family(e.UID)
	if err != nil || len(f.members) == 0 {
		return outcome, err
	}
	if len(entries) == 1 && (outcome.Verb == Changed || outcome.Verb == Cancelled) {
		ed.retire(&f, entries[0], e)
	}
	return outcome, ed.settle(f)
}

// changeable returns the entries that the sender of an invitation may change: their own or, if there
// are none, those of others. Anyone can use any UID, so each entry is judged by itself.
func (ed Editor) changeable(entries []Entry) []Entry {
	entries = keep(entries, func(en *Entry) bool { return ed.stillCounts(en) && ed.speaksFor(en) })
	entries = best(entries, func(en Entry) int { return count(en.From == ed.Mail.From) })
	for i := range entries {
		ed.takeOver(&entries[i])
	}
	return entries
}

// put applies an invitation to the entries that have its UID, or adds it if there are none.
func (ed Editor) put(entries []Entry, e event.Event) (Outcome, error) {
	switch {
	case len(entries) > 0:
		return ed.revise(entries, e)
	case e.Action == event.Cancel:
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
		return Outcome{Verb: Known, Title: en.Title, Start: en.wall(), Zone: en.zone()}, nil
	case ed.forged():
		return ed.flag(forgedChange, entries...)
	case en.Unauthentic && e.Action != event.Cancel:
		return ed.replace(en, e)
	case e.Sequence < en.Revision && !en.Unauthentic:
		return ignore(e, "a later version of the invitation has been read")
	case copied && unchanged(en):
		return ed.refresh(en, e)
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
	en.Cancelled, en.Except, en.Uncut = false, nil, ""
	en.schedule(e, ed.Zone)
	en.leaveOut(e.Except)
	en.describe(e)
	return ed.save(Changed, en, e)
}

// refresh takes from a copy of an invitation what programs change without raising its sequence.
func (ed Editor) refresh(en Entry, e event.Event) (Outcome, error) {
	if en.Shared || ed.claimed[en.UID] || ed.Mail.Date.Before(en.Sent) {
		return ed.save(Known, en, e)
	}
	before := en
	en.Link, en.Details = cmp.Or(e.Link, en.Link), cmp.Or(e.Details, en.Details)
	if len(e.Alarms) > 0 {
		en.Alarms = e.Alarms
	}
	for _, s := range e.Except {
		en.skip(s)
	}
	if reflect.DeepEqual(en, before) {
		return ed.save(Known, en, e)
	}
	return ed.save(Changed, en, e)
}

// occurrence matches the UID of an invitation to one day of a series, which is the series' UID
// followed by a RECURRENCE-ID.
var occurrence = regexp.MustCompile(`^(.+)/(\d{8}(?:T\d{6}Z?)?)$`)

// override applies an invitation to one date of a series, or to that date and all later ones. entries
// are those that have its own UID.
func (ed Editor) override(entries []Entry, uid, id string, e event.Event) (Outcome, error) {
	member := ed.member(id, e)
	f, err := ed.familyFor(uid, member, e.Action == event.Cancel, len(entries) > 0)
	if err != nil {
		return Outcome{}, err
	}
	if len(entries) == 0 {
		entries = keep(f.members, func(en *Entry) bool { return f.sameDate(en.Member, member) })
	}
	switch {
	case len(entries) == 0 && f.deleted(member):
		return ignore(e, deleted)
	case ed.forged() && len(entries) == 0 && f.series != nil && !e.Extra:
		return ed.flag(forgedChange, *f.series)
	case ed.forged():
		return ed.put(entries, e)
	case f.series != nil && e.Sequence < f.series.Revision && ed.Mail.Date.Before(f.series.Sent):
		return ignore(e, "a later version of the invitation has been read")
	case len(entries) == 1 && e.Extra && entries[0].Member.Changed && e.Sequence <= entries[0].Revision:
		return ignore(e, "that date has been changed")
	case len(entries) == 1 && !e.Extra && entries[0].Member.Extra && !entries[0].Member.Changed:
		entries[0].Revision = -1 // A date's first change may have the sequence of its series.
	}
	member.Extra = member.Extra || len(entries) > 0 && entries[0].Member.Extra
	if e.Action == event.Cancel && f.series != nil && (len(entries) == 0 || e.Onward) {
		return ed.cancelDates(f, member, e)
	}
	// The date leaves the series first, so that the two are not taken for rivals.
	if len(entries) == 0 && f.series != nil && f.takeOut(member) {
		if _, err := ed.save(Changed, *f.series, event.Event{}); err != nil {
			return Outcome{}, err
		}
	}
	outcome, err := ed.put(entries, e)
	if err != nil || outcome.Verb == Ignored || outcome.Verb == Flagged {
		return outcome, err
	}
	if outcome.Reason == lookAlike {
		outcome.Reason = ""
	}
	return outcome, ed.enrol(uid, member, e)
}

// member returns the part that an invitation with a RECURRENCE-ID plays in its series.
func (ed Editor) member(id string, e event.Event) Member {
	m := Member{Onward: e.Onward, Extra: e.Extra, Changed: !e.Extra}
	if e.Onward {
		m.Repeat = e.Repeat
	}
	text, utc := strings.CutSuffix(id, "Z")
	m.Was, _ = time.Parse(localLayout, (text + "T000000")[:len(localLayout)]) // an impossible date stays zero
	m.Floating = !utc && e.DateZone == nil
	if !utc && e.DateZone != nil {
		m.Was = stampOf(m.Was).In(e.DateZone)
	}
	return m
}

// cancelDates cancels a date that has no entry of its own, or all dates from one on.
func (ed Editor) cancelDates(f family, m Member, e event.Event) (Outcome, error) {
	from, series, before := f.dayOf(m), f.series, *f.series
	switch {
	case !m.Onward:
		f.takeOut(m)
	case daysBetween(series.wall(), from) <= 0:
		series.Cancelled = true
	default:
		series.Repeat = series.ruleBefore(series.Repeat, from)
		series.Uncut = series.ruleBefore(series.Uncut, from)
	}
	for i := range f.members {
		if m.Onward && daysBetween(from, f.dayOf(f.members[i].Member)) >= 0 {
			f.members[i].Cancelled = true
		}
	}
	outcome := Outcome{Verb: Cancelled, Title: cmp.Or(series.Title, e.Title), Start: series.on(from), Zone: series.zone(), Evidence: ed.evidence}
	if !m.Onward && reflect.DeepEqual(*series, before) {
		outcome.Verb = Known
	}
	return outcome, ed.settle(f)
}

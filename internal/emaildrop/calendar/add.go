package calendar

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/rules"
)

// add makes an entry, unless the sender has that same event already.
func (ed Editor) add(e event.Event) (Outcome, error) {
	en := ed.newEntry(e)
	known, err := ed.Store.Find(en.From, en.UID, startKey(&en))
	if err != nil {
		return Outcome{}, err
	}
	same := slices.DeleteFunc(slices.Clone(known), func(old Entry) bool { return !ed.sameEvent(&old, &en, e) })
	same = best(same, func(old Entry) int { return count(old.Quote == en.Quote) + count(old.Title == en.Title) })
	if len(same) > 0 {
		return ed.repeat(same[0], en, e)
	}
	return ed.addBeside(known, en, e)
}

func (ed Editor) newEntry(e event.Event) Entry {
	en := Entry{Title: cmp.Or(e.Title, ed.Mail.Subject, "Event"), Repeat: e.Repeat, From: ed.Mail.From, Subject: ed.Mail.Subject, Revision: e.Sequence}
	en.Name, en.Verified, en.Origin = ed.Mail.Name, ed.Mail.Verified, ed.Mail.Origin
	en.Bookings, en.Unnamed, en.Offered = ed.bookings(e), e.Unnamed, e.Offered
	en.schedule(e, ed.Zone)
	en.leaveOut(e.Except)
	en.describe(e)
	if e.Notes != "" {
		en.Notes = digest(e.Notes)
	}
	if ed.forged() {
		en.Unauthentic = true
		en.Flags = append(slices.Clip(en.Flags), forgedEntry)
	}
	en.UID = digest(en.From, startKey(&en), strings.Join(event.Words(en.Title), " "), occurrence.FindString(e.UID))
	return en
}

// addBeside saves a new entry under a UID of its own, and flags it if one of its neighbours looks like it.
func (ed Editor) addBeside(neighbours []Entry, en Entry, e event.Event) (Outcome, error) {
	for {
		taken, err := ed.Store.Find(en.From, en.UID)
		if err != nil {
			return Outcome{}, err
		}
		if len(taken) == 0 {
			break
		}
		en.UID = digest(en.UID, e.UID, en.Location, en.Quote, strconv.Itoa(len(ed.claimed)))
	}
	var doubt string
	if slices.ContainsFunc(neighbours, func(old Entry) bool { return sameTitle(old.Title, en.Title) }) {
		doubt = lookAlike
		en.Flags = append(slices.Clip(en.Flags), doubt)
	}
	outcome, err := ed.save(Added, en, e)
	outcome.Reason = doubt
	if en.Unauthentic {
		outcome.Reason = forgedEntry
	}
	return outcome, err
}

// sameEvent reports whether en is just a second announcement of old. The caller has found that en
// starts when old starts, or when it used to.
func (ed Editor) sameEvent(old, en *Entry, e event.Event) bool {
	if ed.Off.Has(control.DistinctEvents) {
		return true
	}
	gone := old.Cancelled || !old.Start.Equal(en.Start)
	switch {
	case ed.claimed[old.UID]:
		return false // The mail lists both.
	case old.UID != en.UID && slices.ContainsFunc(old.Except, en.Start.Equal):
		return false
	case gone && ed.Mail.Date.After(old.Sent):
		return false // A later mail fills the time again.
	case old.Repeat != "" && en.Repeat != "" && withoutEnd(old.Repeat) != withoutEnd(en.Repeat):
		return false
	case e.UID != "" && old.invited() && (old.UID != en.UID || !old.End.Equal(en.End) || old.Notes != en.Notes):
		return false
	case gone && old.UID == en.UID:
		return true // Its title and place may have changed since.
	}
	return !rules.Distinct(old.event(), en.event())
}

// withoutEnd returns a repeat's rule without the part that ends it.
func withoutEnd(rule string) string { return strings.Trim(lastDay.ReplaceAllString(rule, ""), ";") }

// repeat records a second announcement of an entry. Later mails in that announcement's thread may then
// change the entry too.
func (ed Editor) repeat(old, again Entry, e event.Event) (Outcome, error) {
	switch {
	case old.Cancelled || !old.Start.Equal(again.Start):
		return ignore(e, "another mail has moved or cancelled it")
	case ed.forged():
		return Outcome{Verb: Known, Title: old.Title, Start: old.wall()}, nil
	case old.Unauthentic:
		return ed.replace(old, e)
	}
	verb := Known
	if old.Location == "" && again.Location != "" {
		verb = Changed
		old.Location = again.Location
	}
	if old.Repeat == "" && again.Repeat != "" {
		verb = Changed
		old.Repeat = again.Repeat
		old.Except = again.Except
	}
	if old.AllDay && again.End.After(old.End) {
		verb = Changed
		old.End = again.End
	}
	if e.UID == "" || !old.invited() {
		return ed.save(verb, old, e)
	}
	old.Shared = true
	if !slices.Contains(old.Flags, secondInvitation) {
		verb = Changed
		old.Flags = append(slices.Clip(old.Flags), secondInvitation)
	}
	outcome, err := ed.save(verb, old, e)
	outcome.Reason = secondInvitation
	return outcome, err
}

// replace puts the sender's own announcement in the place of one that may be forged.
func (ed Editor) replace(old Entry, e event.Event) (Outcome, error) {
	en := ed.newEntry(e)
	en.UID, en.Sequence = old.UID, old.Sequence
	return ed.save(Changed, en, e)
}

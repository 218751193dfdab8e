package calendar

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/emaildrop/event"
)

// add makes an entry, unless the calendar has that same event already.
func (ed Editor) add(e event.Event) (Outcome, error) {
	en := ed.newEntry(e)
	near, err := ed.neighbours(&en)
	if err != nil {
		return Outcome{}, err
	}
	near = keep(near, ed.stillCounts)
	same := keep(near, func(old *Entry) bool { return ed.sameEvent(old, &en, e) })
	same = best(same, func(old Entry) int {
		return count(old.Quote == en.Quote) + count(old.Title == en.Title) + count(old.Start.Equal(en.Start)) + count(!old.Cancelled)
	})
	if len(same) > 0 {
		ed.evidence = cmp.Or(ed.voice(&same[0], false).who, "a forward") + ", by " + string(byDay)
		return ed.repeat(same[0], en, e)
	}
	return ed.addBeside(near, en, e)
}

// neighbours returns the entries that a new one might repeat: those of its day that the sender has a
// voice in and, for a forward, anyone's at its start.
func (ed Editor) neighbours(en *Entry) ([]Entry, error) {
	var keys []string
	for _, from := range en.voices() {
		keys = append(keys, nearKeys(organisation(from), en)...)
	}
	if ed.Mail.Forwards {
		keys = append(keys, startKey(en))
	}
	near, err := ed.findAll(keys...)
	if err != nil {
		return nil, err
	}
	own, err := ed.Store.Find(en.From, en.UID, startKey(en))
	for i := range own {
		if !slices.ContainsFunc(near, func(old Entry) bool { return old.UID == own[i].UID }) {
			near = append(near, own[i])
		}
	}
	return keep(near, func(old *Entry) bool {
		return (old.Repeat == "" || old.UID == en.UID || old.fallsOn(en.wall())) && (ed.Mail.Forwards || ed.voice(old, false).who != "")
	}), err
}

func (ed Editor) newEntry(e event.Event) Entry {
	en := Entry{Title: cmp.Or(e.Title, ed.Mail.Subject, "Event"), Repeat: e.Repeat, From: ed.Mail.From, Subject: ed.Mail.Subject, Revision: e.Sequence}
	en.Name, en.Verified, en.Origin = ed.Mail.Name, ed.Mail.Verified, ed.Mail.Origin
	en.OwnWords = ed.inOwnWords(e)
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
	if reason := ed.settledByUser(neighbours, &en); reason != "" {
		return ignore(e, reason)
	}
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
	if slices.ContainsFunc(neighbours, func(old Entry) bool { return ed.mayBeOne(&old, &en) }) {
		doubt = lookAlike
		en.Flags = append(slices.Clip(en.Flags), doubt)
		if err := ed.doubtDayOfSeries(neighbours, &en, e); err != nil {
			return Outcome{}, err
		}
	}
	outcome, err := ed.save(Added, en, e)
	outcome.Reason = doubt
	if en.Unauthentic {
		outcome.Reason = forgedEntry
	}
	return outcome, err
}

// repeat records a second announcement of an entry. Later mails in that announcement's thread may then
// change the entry too.
func (ed Editor) repeat(old, again Entry, e event.Event) (Outcome, error) {
	switch {
	case old.gone(&again):
		return ignore(e, "another mail has moved or cancelled it")
	case ed.forged() || !ed.voice(&old, false).sure:
		// It adds nothing, and its thread does not become the entry's.
		known := Outcome{Verb: Known, Title: old.Title, Start: old.wall(), Zone: old.zone(), Evidence: ed.evidence}
		if old.Origin == "" || ed.forged() {
			return known, nil
		}
		old.Shared = true
		return known, ed.Store.Save(old)
	case old.Unauthentic, old.Origin != "" && !ed.Mail.Forwards && old.From != again.From && old.Repeat == again.Repeat:
		return ed.replace(old, e)
	}
	old.Shared = old.Shared || old.Origin != "" && old.From != again.From
	verb := Known
	if old.AllDay && !again.AllDay && old.Repeat == "" && old.End.Equal(old.Start.AddDate(0, 0, 1)) {
		verb = Changed
		old.schedule(e, ed.Zone)
		old.Quote = again.Quote
	}
	if old.Unnamed && !again.Unnamed && len(telling(old.Title)) == 0 {
		verb = Changed
		old.Title, old.Unnamed = again.Title, false
	}
	if old.Offered && !again.Offered {
		verb = Changed
		old.confirm()
	}
	if old.Bookings == nil {
		old.Bookings = again.Bookings
	}
	if old.Location == "" && again.Location != "" {
		verb = Changed
		old.Location = again.Location
	}
	if old.Repeat == "" && again.Repeat != "" {
		verb = Changed
		old.Repeat = again.Repeat
		old.Except = again.Except
	}
	if old.AllDay && again.AllDay && old.Repeat == "" && again.End.After(old.End) {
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

// replace puts the sender's own announcement in the place of one that may be forged,
// or that someone forwarded.
func (ed Editor) replace(old Entry, e event.Event) (Outcome, error) {
	en := ed.newEntry(e)
	en.UID, en.Sequence = old.UID, old.Sequence
	return ed.save(Changed, en, e)
}

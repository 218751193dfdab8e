package calendar

import (
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/rules"
)

// This file decides whether an announcement repeats an entry.

// mayBeOne reports whether an entry that is kept beside an earlier mail's could be that same event.
func (ed Editor) mayBeOne(old, en *Entry) bool {
	if old.Cancelled || ed.claimed[old.UID] || !old.fallsOn(en.wall()) || old.leavesOut(en.wall()) {
		return false
	}
	like := !en.AllDay && old.startsLike(en) || sameTitle(plainName(old.Title), plainName(en.Title)) || old.AllDay && en.AllDay && overlap(old.Title, en.Title)
	// A mention with no time is likely one of the timed event of its day, if it shares a word with it or has no name.
	like = like || en.AllDay && !old.AllDay && en.End.Sub(en.Start) <= 24*time.Hour && !rules.NamesDuty(en.Title) && (en.Unnamed || likeness(old, en.Title) > 0)
	return like && !rules.ForOthers(old.event(), en.event())
}

// startsLike reports whether two entries start at one time on the other's day.
func (en *Entry) startsLike(other *Entry) bool {
	if en.Repeat == "" || en.AllDay || other.AllDay {
		return en.AllDay == other.AllDay && en.Start.Equal(other.Start)
	}
	return en.on(other.wall()).In(en.zone()).Equal(other.Start)
}

// leavesOut reports whether a day has been taken out of the entry's repeat.
func (en *Entry) leavesOut(s dates.Stamp) bool {
	return slices.ContainsFunc(en.Except, en.on(s).In(en.zone()).Equal)
}

// gone reports whether an entry is no longer where a new announcement puts it.
func (en *Entry) gone(again *Entry) bool {
	lessExact := en.AllDay != again.AllDay && en.fallsOn(again.wall())
	return en.Cancelled || !en.startsLike(again) && !lessExact
}

// sameEvent reports whether en is just a second announcement of old, which is on its day or used to be.
func (ed Editor) sameEvent(old, en *Entry, e event.Event) bool {
	gone := old.gone(en)
	if ed.Off.Has(control.DistinctEvents) {
		return !gone || old.UID == en.UID
	}
	switch {
	case ed.claimed[old.UID] && (old.Repeat == "" || en.Repeat != "" || old.Start.Equal(en.Start)):
		return false // The mail lists both.
	case old.UID != en.UID && old.leavesOut(en.wall()):
		return false
	case gone && ed.Mail.Date.After(old.Sent) && !ed.Mail.Forwards:
		return false // A later mail fills the time again.
	case gone && old.UID != en.UID && !slices.Contains(old.Before, startKey(en)) && !old.startsLike(en):
		return false // It never was at that time.
	case old.Repeat != "" && en.Repeat != "" && withoutEnd(old.Repeat) != withoutEnd(en.Repeat):
		return false
	case e.UID != "" && old.invited() && (old.UID != en.UID || !old.End.Equal(en.End) || old.Notes != en.Notes):
		return false
	case gone && old.UID == en.UID:
		return true // Its title and place may have changed since.
	case !ed.voice(old, false).sure && !ed.Mail.Forwards && old.From != en.From:
		return false // Whoever announced it first could then take it away from the other.
	case !rules.Distinct(old.event(), en.event()), abbreviates(old.Title, en.Title), abbreviates(en.Title, old.Title):
		return true
	}
	if len(en.Bookings) > 0 && len(old.Bookings) > 0 && !ed.otherBooking(e, old) && !en.AllDay && old.startsLike(en) {
		return true
	}
	return e.UID == "" && !rules.Apart(old.event(), en.event()) && renames(old, en)
}

// renames reports whether en, which has other words for its title, is a reminder of old.
func renames(old, en *Entry) bool {
	if !old.AllDay && !en.AllDay {
		// A title that is only a mail's subject does not tell two events at one time apart.
		return alike(old.Title, en.Title) || old.Unnamed || en.Unnamed
	}
	// One day has room for many events, so the names must agree.
	return len(telling(old.Title)) > 0 && len(telling(en.Title)) > 0 && alike(old.Title, en.Title)
}

// withoutEnd returns a repeat's rule without the part that ends it.
func withoutEnd(rule string) string { return strings.Trim(lastDay.ReplaceAllString(rule, ""), ";") }

// Package calendar decides what a mail does to a calendar, and writes iCalendar.
// Every text in an entry came from a mail, and is untrusted.
package calendar

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// An Entry is an event as the calendar holds it. It is stored as JSON.
type Entry struct {
	UID       string // always ours, so that no mail can name an event that the user already has
	Sequence  int    `json:",omitzero"`
	Cancelled bool   `json:",omitzero"`
	Modified  time.Time

	Title         string
	AllDay        bool        `json:",omitzero"`
	Start, End    time.Time   // End is exclusive; whole days are in UTC
	Zone, EndZone string      `json:",omitzero"` // see zoneName
	Repeat        string      `json:",omitzero"` // as in [event.Event]
	Except        []time.Time `json:",omitzero"` // the starts that a repeat leaves out

	Location, Link string   `json:",omitzero"`
	Quote          string   `json:",omitzero"`
	Flags          []string `json:",omitzero"`
	Remarks        []string `json:",omitzero"` // for the reader, and no reason for doubt

	From     string
	Subject  string    `json:",omitzero"` // of the mail that announced it
	Sent     time.Time `json:",omitzero"` // the date of the last mail that changed it
	Revision int       `json:",omitzero"` // the sequence of its invitation

	Name     string   `json:",omitzero"` // the sender's display name
	Verified bool     `json:",omitzero"` // the provider vouched for the mail that announced it
	Origin   string   `json:",omitzero"` // whose mail its sender claimed to forward
	OwnWords bool     `json:",omitzero"` // the event is in the sender's text, and not in what they forwarded
	Bookings []string `json:",omitzero"` // the booking numbers in that mail
	Unnamed  bool     `json:",omitzero"` // as in [event.Event]
	Before   []string `json:",omitzero"` // the keys of the starts that it has been moved from
	Offered  bool     `json:",omitzero"` // as in [event.Event]

	Notes       string `json:",omitzero"` // a digest of its invitation's description
	Shared      bool   `json:",omitzero"` // several invitations that look alike announced it
	Unauthentic bool   `json:",omitzero"` // the mail that announced it may be forged

	Details string          `json:",omitzero"` // as in [event.Event]
	Alarms  []time.Duration `json:",omitzero"` // as in [event.Event]
	Member  Member          `json:",omitzero"`
	Uncut   string          `json:",omitzero"` // the repeat as its invitation gave it, if a later part now ends it

	// ByUser lies over the fields above; see [Entry.Shown]. The store keeps it apart, so Save cannot change it.
	ByUser UserChanges `json:"-"`
}

// usualLength is given to an event with no end, which iCloud would refuse.
const usualLength = time.Hour

// schedule sets the times that e states. They are in home unless e names a zone.
func (en *Entry) schedule(e event.Event, home *time.Location) {
	en.AllDay = !e.Start.HasTime
	if en.AllDay {
		en.Start, en.Zone, en.EndZone = day(e.Start).In(time.UTC), "", ""
		en.End = slices.MaxFunc([]time.Time{en.Start, day(e.End).In(time.UTC)}, time.Time.Compare).AddDate(0, 0, 1)
		return
	}
	zone := cmp.Or(e.Zone, home)
	en.Start, en.End = e.Start.In(zone), e.End.In(cmp.Or(e.EndZone, zone))
	if !e.End.HasTime && day(e.End) != day(e.Start) {
		en.End = en.End.AddDate(0, 0, 1)
	}
	if !en.End.After(en.Start) {
		en.End = en.Start.Add(usualLength)
	}
	en.Zone, en.EndZone = zoneName(en.Start), zoneName(en.End)
}

// leaveOut takes days out of the entry's repeat.
func (en *Entry) leaveOut(days []dates.Stamp) {
	for _, s := range days {
		en.Except = append(en.Except, en.on(s).In(en.zone()))
	}
}

// describe copies e's place, link, quote and flags. It keeps the old place or link if e has none.
func (en *Entry) describe(e event.Event) {
	en.Location, en.Link = cmp.Or(e.Location, en.Location), cmp.Or(e.Link, en.Link)
	en.Quote, en.Flags = e.Quote, e.Flags
	if e.UID != "" && e.Action == event.Add {
		en.Details, en.Alarms = e.Details, e.Alarms
	}
}

// invited reports whether the entry's words are an invitation's.
func (en *Entry) invited() bool { return strings.HasPrefix(en.Quote, event.FromInvitation) }

// event returns the fields that distinguish the entry from others, as an event.
func (en *Entry) event() event.Event {
	return event.Event{Title: en.Title, Start: en.wall(), Location: en.Location, Quote: en.Quote, Unnamed: en.Unnamed}
}

// zone returns the zone that the entry starts in.
func (en *Entry) zone() *time.Location { return location(en.Zone) }

// wall returns the start as the clocks there show it.
func (en *Entry) wall() dates.Stamp {
	t := en.Start.In(en.zone())
	return dates.Stamp{Year: t.Year(), Month: t.Month(), Day: t.Day(), HasTime: !en.AllDay, Hour: t.Hour(), Minute: t.Minute()}
}

// on returns the entry's time of day on another day.
func (en *Entry) on(other dates.Stamp) dates.Stamp {
	s := en.wall()
	s.Year, s.Month, s.Day = other.Year, other.Month, other.Day
	return s
}

// day returns s without its time.
func day(s dates.Stamp) dates.Stamp { return dates.Stamp{Year: s.Year, Month: s.Month, Day: s.Day} }

// daysBetween returns the number of days from a's day to b's.
func daysBetween(a, b dates.Stamp) int {
	return int((day(b).In(time.UTC).Unix() - day(a).In(time.UTC).Unix()) / (24 * 60 * 60))
}

// digest returns a short, stable name for some texts.
func digest(texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return fmt.Sprintf("%x", sum[:12])
}

// Package event defines the event type that emaildrop's packages share.
package event

import (
	"time"

	"github.com/argfence/argfence/internal/core/dates"
)

// An Action is what a mail says about an event.
type Action int

// The actions.
const (
	Add    Action = iota
	Move          // an event that was announced earlier now starts at Start
	Cancel        // it is off; Start is zero if the mail does not repeat it
)

// FromInvitation starts the Quote of an attached invitation's event.
const FromInvitation = "Attached invitation: "

// An Event is an appointment as a mail states it. It has no attendees: a
// calendar would send them mail.
type Event struct {
	Action Action
	Title  string

	// Start and End are wall-clock times, as the mail wrote them. With no time
	// the event lasts all day, and End is its last day. End is zero if unstated.
	Start, End dates.Stamp
	// Zone and EndZone are nil unless the mail names them.
	Zone, EndZone *time.Location
	Repeat        string        // an RRULE's value, such as "FREQ=WEEKLY;UNTIL=20270406"; UNTIL is a last day
	Except        []dates.Stamp // the days that the repeat leaves out
	Was           dates.Stamp   // of a Move: the old start, if the mail repeats it

	// Doubtful marks a Move or Cancel that the mail does not plainly state. It only flags its event.
	Doubtful bool
	// Announces is set on a doubtful event whose sentence also describes the event, so that it can be
	// added if the calendar lacks it.
	Announces bool
	// About is what a cancellation in prose says is cancelled, such as "the bus to the game". It is empty for "it".
	About string

	// A Move may give no day. Its Start is then only a time of day, or else zero, and the rest stays as it was.
	Shift      time.Duration // of a Move such as "an hour later"
	EitherHalf bool          // its time, as in "at 7", may be twelve hours off
	ByWeekday  bool          // its days are given as weekdays alone, so they may be in a later week

	Unnamed  bool   // its own words give it no name, so Title is borrowed from the subject
	Revises  bool   // it is announced as a correction or a change, so it may replace an earlier event
	Hinted   bool   // its mail has words of change that were not understood, so it may replace an earlier event
	Offered  bool   // its date is only proposed, perhaps among others
	Restores bool   // of a Move: it only says that the event is on after all
	Accepts  bool   // of a Move: it only agrees to a date that was offered
	Booking  string // the number of its schema.org reservation

	Location string
	Link     string
	Quote    string   // the sentence that it came from
	Flags    []string // doubts for the reader, such as a weekday that contradicts its date

	UID      string // of an attached invitation
	Sequence int    // its revision
	Notes    string // its description, used only to tell it from a similar invitation

	Details string          // what is kept of its description, as plain text
	Alarms  []time.Duration // how long before its start to remind

	// The UID of one date of a series is that of the series, a slash, and the start that the date first had.
	DateZone *time.Location // of that start, if it names one
	Onward   bool           // the change holds for all later dates too
	Extra    bool           // the date is listed beside the series' rule
}

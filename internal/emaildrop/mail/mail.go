// Package mail turns a mail's bytes into the text that its reader would see.
package mail

import (
	"time"

	"github.com/argfence/argfence/internal/emaildrop/event"
)

// A Mail is one message. All of it is untrusted.
type Mail struct {
	ID      string   // its Message-ID, without brackets; may be empty
	Thread  []string // the ids in References and In-Reply-To
	From    string   // the sender's address, in lower case; may be empty
	Name    string   // the sender's display name
	Subject string
	Date    time.Time // in the sender's zone; zero if it has none

	// Unauthentic is set if the provider found that it, or a mail that it forwards, is not from its sender.
	Unauthentic bool
	// Verified is set if the provider found that it is from its sender's domain.
	Verified bool
	// Forwards is set if it passes on another mail. Origin is who it says wrote that, which nobody has checked.
	Forwards bool
	Origin   string
	Marks

	// Parts is the visible text: the mail's own, then that of each mail that it
	// forwards. Hidden HTML and quoted replies are left out. A table's row is a
	// line with " | " between its cells.
	Parts []Part
	// Quoted is the text of quoted replies. It is context, and no source of events.
	Quoted string
	// Events come from attached invitations and schema.org reservations.
	Events []event.Event
	// Dropped says which of those could not be used. It holds no words of the mail.
	Dropped []string

	markup []string // its HTML parts, for Unstyled
}

// A Part is text with the subject and date that it was written under.
type Part struct {
	Subject string
	Date    time.Time // what its relative dates count from; zero if unknown
	Text    string

	hidden string // the text of its PDF that does not show, for Unstyled
}

// Package rules finds the events that a mail's text states, in English and
// Japanese, with no model.
package rules

import (
	"time"

	"github.com/argfence/argfence/internal/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
	"github.com/argfence/argfence/internal/emaildrop/mail"
)

// Options says how to read what a mail leaves open.
type Options struct {
	// Now dates a mail that has no Date.
	Now time.Time
	// DayFirst reads 03/04 as 3 April, unless the mail shows its own order.
	DayFirst bool
}

// Extract returns the events that a mail's text states. It leaves out m.Events.
func Extract(m *mail.Mail, opts Options) []event.Event {
	var found []event.Event
	for _, part := range m.Parts {
		if part.Date.IsZero() {
			part.Date = opts.Now
		}
		for _, d := range dates.Find(part.Text, dates.Options{Now: part.Date, DayFirst: opts.DayFirst}) {
			if d.Start.String() >= part.Date.Format(time.DateOnly) {
				found = append(found, event.Event{Title: part.Subject, Start: d.Start, End: d.End, Quote: part.Text[d.From:d.To]})
			}
		}
	}
	return found
}

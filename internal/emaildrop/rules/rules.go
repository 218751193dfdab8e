// Package rules finds the events that a mail's text states, in English and
// Japanese, with no model.
//
// A part is cut into sentences, each date takes the times that belong to it, and
// the words around it say whether it is an event. Titles and places are always
// words of the mail, and every event's day is [dates.Written] in its part.
package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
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

// Extract returns the events that a mail's text states. It leaves out m.Events
// and whatever only restates them. dropped says what was too much to read.
func Extract(m *mail.Mail, opts Options) (events []event.Event, dropped []string) {
	found, crowded := newAgenda(m.Events), false
	for k, part := range m.Parts {
		for _, now := range []time.Time{m.Date, opts.Now} {
			if part.Date.IsZero() {
				part.Date = now
			}
		}
		doc := read(part, opts.DayFirst)
		if k == 0 {
			doc.sender = m.Name
			doc.takeFromQuote(m.Quoted, part.Date, opts.DayFirst)
		}
		crowded = crowded || doc.crowded
		drafts := doc.drafts()
		if len(drafts) == 0 {
			continue
		}
		// The drafts come from a tidied copy of the text, so keep only those whose day is in the original too.
		inText, inSubject := dates.Days(part.Text, part.Date), dates.Days(part.Subject, part.Date)
		for _, d := range drafts {
			if day := d.Start.Date(); inText[day] || inSubject[day] || slices.Contains(doc.quotedDays, day) || d.Action != event.Add && day == none {
				if len(m.Events) == 0 { // Otherwise the subject is about the attached event.
					d = doc.inSetting(d, drafts)
				}
				doc.polish(&d)
				found.add(d)
			}
		}
	}
	if crowded {
		dropped = append(dropped, fmt.Sprintf("the dates and times after the first %d of a sentence; add them by hand", mostInSentence))
	}
	if found.full != none {
		dropped = append(dropped, fmt.Sprintf("the events after the first %d on %s; add them by hand", mostInDay, found.full))
	}
	events = found.events()
	for k := range events {
		if events[k].Action == event.Add {
			events[k].Title = capitalized(events[k].Title)
		}
	}
	return events, dropped
}

// OpeningHours reports whether a sentence says when a place is open.
func OpeningHours(sentence string) bool {
	f, _ := label(sentence)
	return f == asideField || slices.ContainsFunc(findHits(lowerASCII(sentence)), func(h hit) bool { return h.cue.any(hours) })
}

// none is the absence of a date.
var none dates.Stamp

// instant converts a stamp to a time, so that stamps can be compared.
func instant(s dates.Stamp) time.Time { return s.In(time.UTC) }

// daysBetween returns the number of days from a's day to b's.
func daysBetween(a, b dates.Stamp) int {
	return int((instant(b.Date()).Unix() - instant(a.Date()).Unix()) / (24 * 60 * 60))
}

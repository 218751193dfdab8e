package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// mostInDay is how many events a mail can put on one day. It keeps merging linear.
const mostInDay = 48

// An agenda merges the drafts that speak of one event.
type agenda struct {
	drafts []*draft
	byDay  map[dates.Stamp][]*draft
	known  map[dates.Stamp][]event.Event // by day: the mail's invitations and reservations
	full   dates.Stamp                   // the first day that had more than mostInDay
}

func newAgenda(known []event.Event) *agenda {
	a := &agenda{byDay: map[dates.Stamp][]*draft{}, known: map[dates.Stamp][]event.Event{}}
	for _, e := range known {
		for _, day := range []dates.Stamp{e.Start.Date(), e.End.Date()} {
			if len(a.known[day]) < mostInDay {
				a.known[day] = append(a.known[day], e)
			}
		}
	}
	return a
}

func (a *agenda) add(e draft) {
	day := e.Start.Date()
	if slices.ContainsFunc(a.known[day], e.restates) {
		return
	}
	for _, other := range a.byDay[day] {
		if other.same(&e) {
			other.absorb(e)
			return
		}
	}
	if len(a.byDay[day]) < mostInDay {
		a.drafts, a.byDay[day] = append(a.drafts, &e), append(a.byDay[day], &e)
	} else {
		a.full = cmp.Or(a.full, day)
	}
}

func (a *agenda) events() []event.Event {
	var found []event.Event
	var long *draft // the latest event of several days
	for _, e := range a.drafts {
		inside := long != nil && e.Action == event.Add && !e.Start.HasTime && daysBetween(long.Start, e.Start) > 0 && daysBetween(e.Start, long.End) >= 0
		if inside && !e.differs(long) {
			continue
		}
		if e.End != none && daysBetween(e.Start, e.End) > 0 {
			long = e
		}
		found = append(found, e.Event)
	}
	return found
}

// restates reports whether e only puts an invitation or reservation into words,
// perhaps in another zone.
func (e *draft) restates(known event.Event) bool {
	return e.Start == known.Start || e.Start == known.End || !e.Start.HasTime || !known.Start.HasTime ||
		!e.differs(&draft{Event: known, named: true})
}

// same reports whether two drafts of one day are one event.
func (e *draft) same(other *draft) bool {
	switch {
	case (e.Action == event.Cancel) != (other.Action == event.Cancel):
		return false
	case !e.Start.HasTime || !other.Start.HasTime:
		return !e.differs(other)
	case e.Zone != nil && other.Zone != nil && e.Zone != other.Zone:
		return e.Start.In(e.Zone).Equal(other.Start.In(other.Zone))
	}
	return e.Start == other.Start
}

// differs reports whether both drafts have names of their own, with no word in common.
func (e *draft) differs(other *draft) bool {
	if !e.named || !other.named || e.subject || other.subject {
		return false
	}
	shares := func(title, text string) bool {
		text = lowerASCII(text)
		return slices.ContainsFunc(strings.Fields(lowerASCII(title)), func(word string) bool {
			return len(word) > 2 && !functionWords[word] && strings.Contains(text, word)
		})
	}
	return !shares(e.Title, other.Title) && !shares(other.Title, e.Title)
}

// absorb adds what another draft of the same event knows. The body outranks the subject.
func (e *draft) absorb(other draft) {
	if other.Start.HasTime && !e.Start.HasTime || e.subject && other.Start.HasTime == e.Start.HasTime {
		*e, other = other, *e
	}
	if !e.named && other.named {
		e.Title, e.named = other.Title, true
	}
	if e.End == none && (other.Start == e.Start || daysBetween(e.Start, other.End) > 0) {
		e.End = other.End
	}
	if len(e.Flags) == 0 {
		e.Flags = other.Flags
	}
	if other.Start == e.Start {
		e.Zone = cmp.Or(e.Zone, other.Zone)
	}
	e.Action, e.Was = cmp.Or(e.Action, other.Action), cmp.Or(e.Was, other.Was)
	e.Location, e.Repeat = cmp.Or(e.Location, other.Location), cmp.Or(e.Repeat, other.Repeat)
}

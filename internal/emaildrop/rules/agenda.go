package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/dates"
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

	restated map[dates.Stamp]bool // the starts of known events that the text gives too
}

func newAgenda(known []event.Event) *agenda {
	a := &agenda{byDay: map[dates.Stamp][]*draft{}, known: map[dates.Stamp][]event.Event{}, restated: map[dates.Stamp]bool{}}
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
	if slices.ContainsFunc(a.known[day], func(known event.Event) bool { return a.restates(&e, known) }) {
		return
	}
	if e.Start.HasTime && slices.ContainsFunc(a.known[day], func(known event.Event) bool { return known.Start == e.Start }) {
		e.Flags = append(e.Flags, "an attachment has an event at this time too; the two may be one")
	}
	for _, other := range a.byDay[day] {
		if other.same(&e) {
			other.absorb(e)
			return
		}
	}
	if len(a.byDay[day]) < mostInDay {
		a.drafts = append(a.drafts, &e)
		a.byDay[day] = append(a.byDay[day], &e)
	} else {
		a.full = cmp.Or(a.full, day)
	}
}

func (a *agenda) events() []event.Event {
	var found, doubts []event.Event
	var long *draft // the latest event of several days
	for _, e := range a.drafts {
		inside := long != nil && e.Action == event.Add && !e.Start.HasTime && daysBetween(long.Start, e.Start) > 0 && daysBetween(e.Start, long.End) >= 0
		if inside && !e.differs(long) {
			continue
		}
		if e.End != none && daysBetween(e.Start, e.End) > 0 {
			long = e
		}
		if e.Doubtful {
			doubts = append(doubts, e.Event)
		} else {
			found = append(found, e.Event)
		}
	}
	return append(found, doubts...) // A doubt comes after the event that it flags.
}

// restates reports whether e only puts an invitation or reservation into words.
// Its time may differ, since the mail and the invitation may use different zones.
func (a *agenda) restates(e *draft, known event.Event) bool {
	exact := e.Start == known.Start || e.Start == known.End
	invited := strings.HasPrefix(known.Quote, event.FromInvitation)
	own := e.named && !e.subject
	switch {
	case own && !Repeats(e.Event, known):
		return false
	case exact:
		a.restated[known.Start] = a.restated[known.Start] || !e.subject
		return true
	case !e.Start.HasTime || !known.Start.HasTime:
		return true
	case own && invited && a.restated[known.Start] && e.Zone == nil:
		return false // The mail has given the invitation's own time, so this is a second one.
	}
	return !own || event.Shared(event.Words(e.Title), event.Words(known.Title)) > 0
}

// same reports whether two drafts of one day are one event.
func (e *draft) same(other *draft) bool {
	switch {
	case (e.Action == event.Cancel) != (other.Action == event.Cancel), e.Doubtful != other.Doubtful:
		return false
	case e.Action == event.Cancel && e.About != other.About && !e.subject && !other.subject:
		return false
	case e.due && !other.due && other.Start.HasTime && other.Start != e.Start, other.due && !e.due && e.Start.HasTime && other.Start != e.Start:
		return false // A deadline takes no time from an event on the same day.
	case e.due && other.isOccasion(), other.due && e.isOccasion():
		return false // The slips for a trip may be due on its day, but they are not the trip.
	case !e.Start.HasTime || !other.Start.HasTime:
		return !e.differs(other)
	case e.Zone != nil && other.Zone != nil && e.Zone != other.Zone:
		return e.Start.In(e.Zone).Equal(other.Start.In(other.Zone)) && !e.differs(other)
	}
	return e.Start == other.Start && !e.differs(other)
}

// announcement finds the head of a sentence's subject, which in "The last day to pay for the trip is" ends at "day".
var announcement = regexp.MustCompile(`^([\pL\d'’ -]{1,60}?)(?: (?:for|to) .{1,60}?)? (?:is|are|will be|takes place|will take place|starts|begins) `)

// isOccasion reports whether a sentence says that something takes place, as "The zoo trip is on 21 May" does.
// "The trip fee is…" and "Bring the trip fee…" speak of something else.
func (e *draft) isOccasion() bool {
	match := announcement.FindStringSubmatch(lowerASCII(e.Quote))
	return e.Action == event.Add && !e.due && !e.subject && e.kind != "" && match != nil && strings.HasSuffix(match[1], e.kind)
}

// absorb adds the details of another draft of the same event. A draft from the body is preferred to
// one from the subject.
func (e *draft) absorb(other draft) {
	if other.Start.HasTime && !e.Start.HasTime || e.subject && other.Start.HasTime == e.Start.HasTime {
		*e, other = other, *e
	}
	if !e.named && other.named {
		e.Title, e.named, e.Unnamed = other.Title, true, false
	}
	if e.list == 0 {
		e.list, e.item = other.list, other.item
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
	e.Shift, e.Revises = cmp.Or(e.Shift, other.Shift), e.Revises || other.Revises
	e.Action, e.Was = cmp.Or(e.Action, other.Action), cmp.Or(e.Was, other.Was)
	e.Location, e.Repeat = cmp.Or(e.Location, other.Location), cmp.Or(e.Repeat, other.Repeat)
}

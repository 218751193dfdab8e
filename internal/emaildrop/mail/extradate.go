package mail

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

const (
	maxExtraDates = 100 // of one invitation
	extraDateWork = 25  // what one counts as against maxZoneWork
)

// withExtraDates returns an invitation, followed by an event for each date that its RDATEs list.
// Outlook and some phones ignore RDATE in a feed, but every calendar shows separate events.
func withExtraDates(e event.Event, p properties, zones zoneSet) []event.Event {
	events, lists := []event.Event{e}, p.all("RDATE")
	if e.Action == event.Cancel || len(lists) == 0 {
		return events
	}
	skipped, kept := exceptions(p, zones, e.Zone)
	for _, list := range lists {
		for value := range strings.SplitSeq(list.Value, ",") {
			*zones.work += extraDateWork
			if *zones.work > maxZoneWork {
				return nil // The whole mail is refused.
			}
			at := func(text string) dates.Stamp {
				one := *list
				one.Value = text
				s, zone := zones.stamp(&one)
				if zone != nil && e.Zone != nil {
					return stampOf(s.In(zone).In(e.Zone), true)
				}
				return s
			}
			start, end := period(value, e, at)
			switch {
			case start == dates.Stamp{} || len(events) > maxExtraDates:
				kept = false
			case start != e.Start && !slices.Contains(skipped, start.Date()):
				events = append(events, extraDate(e, start, end))
			}
		}
	}
	if !kept && !slices.Contains(e.Flags, notAllKept) {
		events[0].Flags = append(slices.Clip(e.Flags), notAllKept)
	}
	if e.Repeat == "" && slices.Contains(skipped, e.Start.Date()) {
		return events[1:]
	}
	return events
}

// period reads a listed date, which may be followed by an end or a length. What it leaves out is as in e.
func period(value string, e event.Event, at func(string) dates.Stamp) (start, end dates.Stamp) {
	first, second, _ := strings.Cut(value, "/")
	start = at(first)
	if start == (dates.Stamp{}) {
		return start, end
	}
	if !start.HasTime || !e.Start.HasTime {
		start.HasTime, start.Hour, start.Minute = e.Start.HasTime, e.Start.Hour, e.Start.Minute
	}
	zone := cmp.Or(e.Zone, time.UTC)
	days, length, ok := duration(second)
	switch {
	case !ok && second != "":
		return start, at(second)
	case !ok && e.End == dates.Stamp{}:
		return start, end
	case !ok:
		length = e.End.In(cmp.Or(e.EndZone, zone)).Sub(e.Start.In(zone))
	}
	return start, stampOf(start.In(zone).AddDate(0, 0, days).Add(length), start.HasTime)
}

// extraDate returns a further date of an invitation's series.
func extraDate(e event.Event, start, end dates.Stamp) event.Event {
	e.Start, e.End, e.EndZone, e.Repeat, e.Except = start, end, e.Zone, "", nil
	dropBadEnd(&e)
	if e.UID != "" {
		e.UID += "/" + start.In(time.UTC).Format(icalTime)
		e.Extra, e.DateZone = true, e.Zone
	}
	return e
}

package calendar

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	_ "time/tzdata" // Windows has no zone files
)

const fixedLayout = "UTC-0700"

// zoneName returns the IANA name of t's zone, or else its offset, as in
// "UTC+0530", or "" for UTC.
func zoneName(t time.Time) string {
	name := t.Location().String()
	_, offset := t.Zone()
	if _, known := t.In(location(name)).Zone(); strings.Contains(name, "/") && location(name) != time.UTC && known == offset {
		return name
	}
	if offset == 0 {
		return ""
	}
	return t.Format(fixedLayout)
}

var locations sync.Map // caches zones by name, because loading one reads a file

// location returns the zone that zoneName named, and UTC for any other name.
func location(name string) *time.Location {
	if zone, ok := locations.Load(name); ok {
		return zone.(*time.Location)
	}
	zone, err := time.LoadLocation(name)
	if t, notFixed := time.Parse(fixedLayout, name); notFixed == nil {
		_, offset := t.Zone()
		zone = time.FixedZone(name, offset)
	} else if err != nil {
		return time.UTC
	}
	locations.Store(name, zone)
	return zone
}

// A change is what clock changes have in common when they follow one yearly rule.
type change struct {
	name     string
	summer   bool
	from, to int    // offsets, in seconds
	rule     string // the month and weekday
	clock    string
}

// An observance is a run of years with the same change.
type observance struct {
	change
	first, last time.Time
}

// horizon is how many years of a zone are looked at. A rule that lasts that long is taken to go on.
const horizon = 40

// observances returns a zone's clock changes from the start of a year on.
func observances(zone *time.Location, year int) []*observance {
	t := time.Date(year, time.January, 1, 0, 0, 0, 0, zone)
	all := []*observance{{changeAt(t), t, t}}
	latest := map[change]*observance{}
	for t.Year() < year+horizon {
		_, end := t.ZoneBounds()
		if end.IsZero() {
			break
		}
		if !end.After(t) { // on the last day of a leap year
			end = t.AddDate(0, 0, 1)
		}
		t = end
		c := changeAt(t)
		if run := latest[c]; run != nil && run.last.Year() == t.Year()-1 {
			run.last = t
		} else if c.from != c.to {
			latest[c] = &observance{c, t, t}
			all = append(all, latest[c])
		}
	}
	return all
}

func changeAt(t time.Time) change {
	c := change{summer: t.IsDST()}
	c.name, c.to = t.Zone()
	_, c.from = t.Add(-time.Second).Zone()
	wall := t.In(time.FixedZone("", c.from))
	week := (wall.Day() + 6) / 7
	if wall.AddDate(0, 0, 7).Month() != wall.Month() {
		week = -1
	}
	c.rule = fmt.Sprintf("FREQ=YEARLY;BYMONTH=%d;BYDAY=%d%s", wall.Month(), week, strings.ToUpper(wall.Weekday().String()[:2]))
	c.clock = wall.Format(time.TimeOnly)
	return c
}

// A history is a zone's observances from a year on.
type history struct {
	zone string
	year int
	all  []*observance
}

// lastHistory caches the latest history, so that it is not computed again for each event's file.
var lastHistory atomic.Pointer[history]

func recall(zone string, year int) []*observance {
	h := lastHistory.Load()
	if h == nil || h.zone != zone || h.year != year {
		h = &history{zone, year, observances(location(zone), year)}
		lastHistory.Store(h)
	}
	return h.all
}

// timezone writes a VTIMEZONE that holds from the year before year on.
func (w *writer) timezone(name string, year int) {
	year--
	w.line("BEGIN:VTIMEZONE")
	w.line("TZID:" + name)
	for _, o := range recall(name, year) {
		kind, before := "STANDARD", o.first.In(time.FixedZone("", o.from))
		if o.summer {
			kind = "DAYLIGHT"
		}
		w.line("BEGIN:" + kind)
		w.line("DTSTART:" + before.Format(localLayout))
		w.line("TZOFFSETFROM:" + before.Format("-0700"))
		w.line("TZOFFSETTO:" + o.first.Format("-0700"))
		w.line("TZNAME:" + o.name)
		switch {
		case o.last.Equal(o.first):
		case o.last.Year() >= year+horizon-1:
			w.line("RRULE:" + o.rule)
		default:
			w.line("RRULE:" + o.rule + ";UNTIL=" + o.last.UTC().Format(utcLayout))
		}
		w.line("END:" + kind)
	}
	w.line("END:VTIMEZONE")
}

package mail

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // invitations name zones whether or not the machine has them

	ics "github.com/arran4/golang-ical"

	"github.com/argfence/argfence/internal/core/dates"
)

const (
	maxObservances = 400     // of one zone; a full history has about 250
	maxZoneWork    = 500_000 // observances read for one mail
	lookUpWork     = 100     // what finding a zone for one year counts as
)

var (
	ruleMonth   = regexp.MustCompile(`BYMONTH=(\d+)`)
	ruleWeekday = regexp.MustCompile(`BYDAY=([+-]?\d)(SU|MO|TU|WE|TH|FR|SA)`)
	ruleUntil   = regexp.MustCompile(`UNTIL=(\d{4})`)
)

// seasonalZones has a zone for each common way of changing the clocks.
var seasonalZones = []string{
	"America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles", "America/Anchorage",
	"America/Halifax", "America/St_Johns", "Europe/London", "Europe/Berlin", "Europe/Helsinki",
	"Australia/Sydney", "Australia/Adelaide", "Pacific/Auckland",
}

type zoneYear struct {
	id   string
	year int
}

// A zoneSet resolves the zone names of one iCalendar object.
type zoneSet struct {
	defined map[string][]properties // each VTIMEZONE's STANDARD and DAYLIGHT parts
	known   map[zoneYear]*time.Location
	work    *int // done for the whole mail
}

func (z zoneSet) define(id string, observance properties) {
	if len(z.defined[id]) < maxObservances {
		z.defined[id] = append(z.defined[id], observance)
	}
}

func tzid(p *ics.BaseProperty) string { return parameter(p, "TZID") }

// stamp reads a date or a time, and its zone if it has one that can be resolved.
func (z zoneSet) stamp(p *ics.BaseProperty) (dates.Stamp, *time.Location) {
	if p == nil {
		return dates.Stamp{}, nil
	}
	if t, err := time.Parse(icalDay, p.Value); err == nil {
		return stampOf(t, false), nil
	}
	value, utc := strings.CutSuffix(p.Value, "Z")
	t, err := time.Parse(icalTime, value)
	switch {
	case err != nil, *z.work > maxZoneWork:
		return dates.Stamp{}, nil
	case utc:
		return stampOf(t, true), time.UTC
	}
	key := zoneYear{tzid(p), t.Year()}
	zone, ok := z.known[key]
	if !ok {
		*z.work += lookUpWork
		zone = namedZone(key.id)
		if zone == nil {
			zone = matchingZone(z.onsets(key), key.year)
		}
		z.known[key] = zone
	}
	if zone == nil {
		if offset, ok := offsetAt(z.onsets(key), t); ok {
			zone = fixedZone(offset)
		}
	}
	return stampOf(t, true), zone
}

// namedZone resolves a name of Windows or of IANA, which may follow a vendor's prefix.
func namedZone(id string) *time.Location {
	if zone := ics.WindowsTimezoneToIANA(id); zone != nil {
		return zone
	}
	for ; id != "" && id != "Local" && len(id) < 100; _, id, _ = strings.Cut(id, "/") {
		if zone, err := time.LoadLocation(id); err == nil {
			return zone
		}
	}
	return nil
}

// An onset is a wall-clock time from which an offset holds.
type onset struct {
	at     time.Time
	offset int // in seconds
}

// onsets returns the changes that decide a zone's offsets during a year.
func (z zoneSet) onsets(key zoneYear) []onset {
	var all []onset
	observances, year := z.defined[key.id], key.year
	*z.work += len(observances)
	for _, o := range observances {
		first, err := time.Parse(icalTime, o.text("DTSTART"))
		to, offsetErr := time.Parse("-0700", o.text("TZOFFSETTO"))
		if err != nil || offsetErr != nil {
			continue
		}
		_, offset := to.Zone()
		all = append(all, onset{first, offset})
		rule := o.text("RRULE")
		month, day, last := ruleMonth.FindStringSubmatch(rule), ruleWeekday.FindStringSubmatch(rule), year
		if until := ruleUntil.FindStringSubmatch(rule); until != nil {
			last = min(last, number(until[1]))
		}
		for y := max(last-1, first.Year()); month != nil && day != nil && y <= last; y++ {
			start := time.Date(y, time.Month(number(month[1])), 1, first.Hour(), first.Minute(), 0, 0, time.UTC)
			all = append(all, onset{nthWeekday(start, number(day[1]), strings.Index("SU MO TU WE TH FR SA", day[2])/3), offset})
		}
	}
	return all
}

// number reads an integer, or returns zero.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// nthWeekday counts from the first of a month, or back from its end if n is negative.
func nthWeekday(first time.Time, n, weekday int) time.Time {
	if n < 0 {
		first, n = first.AddDate(0, 1, 0), n+1
	}
	return first.AddDate(0, 0, (weekday-int(first.Weekday())+7)%7+7*(n-1))
}

func offsetAt(all []onset, wall time.Time) (offset int, ok bool) {
	var latest time.Time
	for _, o := range all {
		if !o.at.After(wall) && (!ok || o.at.After(latest)) {
			latest, offset, ok = o.at, o.offset, true
		}
	}
	return offset, ok
}

// matchingZone returns a real zone with the same offsets all year, so that a
// repeating event follows the clock change.
func matchingZone(all []onset, year int) *time.Location {
	if len(all) == 0 {
		return nil
	}
	for _, name := range seasonalZones {
		zone := namedZone(name)
		same := zone != nil
		for day := 1; same && day <= 365; day++ {
			want, ok := offsetAt(all, time.Date(year, 1, day, 12, 0, 0, 0, time.UTC))
			_, got := time.Date(year, 1, day, 12, 0, 0, 0, zone).Zone()
			same = ok && got == want
		}
		if same {
			return zone
		}
	}
	return nil
}

// fixedZone names an offset in seconds as a mail would write it.
func fixedZone(offset int) *time.Location {
	if offset == 0 {
		return time.UTC
	}
	return time.FixedZone(time.Time{}.In(time.FixedZone("", offset)).Format("-07:00"), offset)
}

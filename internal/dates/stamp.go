package dates

import "time"

// Stamp is a calendar day with an optional wall-clock time. It is comparable
// with ==, so Hour and Minute are zero unless HasTime is set.
type Stamp struct {
	Year         int
	Month        time.Month
	Day          int
	HasTime      bool
	Hour, Minute int
}

// String returns 2031-03-14 or 2031-03-14T15:00.
func (s Stamp) String() string {
	if s.HasTime {
		return s.In(time.UTC).Format("2006-01-02T15:04")
	}
	return s.In(time.UTC).Format(time.DateOnly)
}

// In returns the moment at which the clocks in loc show s, or the start of its
// day if it has no time.
func (s Stamp) In(loc *time.Location) time.Time {
	return time.Date(s.Year, s.Month, s.Day, s.Hour, s.Minute, 0, 0, loc)
}

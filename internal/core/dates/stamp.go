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

const (
	hour     = 60
	halfDay  = 12 * hour
	wholeDay = 24 * hour
)

// dateOf returns the day that t falls on in its own zone.
func dateOf(t time.Time) Stamp {
	year, month, day := t.Date()
	return Stamp{Year: year, Month: month, Day: day}
}

// lastDay returns the number of days in a month.
func lastDay(year int, month time.Month) int {
	return time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// exists reports whether the calendar has the day.
func (s Stamp) exists() bool {
	return s.Month >= time.January && s.Month <= time.December && s.Day >= 1 && s.Day <= lastDay(s.Year, s.Month)
}

// Date returns the day of s, without its time.
func (s Stamp) Date() Stamp { return Stamp{Year: s.Year, Month: s.Month, Day: s.Day} }

// add moves a day by months, stopping at the end of a shorter month, and then by days.
func (s Stamp) add(months, days int) Stamp {
	month := s.Month + time.Month(months)
	return dateOf(time.Date(s.Year, month, min(s.Day, lastDay(s.Year, month))+days, 0, 0, 0, 0, time.UTC))
}

// at returns the time that many minutes after the day's start, which may fall on another day.
func (s Stamp) at(minutes int) Stamp {
	t := time.Date(s.Year, s.Month, s.Day, 0, minutes, 0, 0, time.UTC)
	s = dateOf(t)
	s.HasTime, s.Hour, s.Minute = true, t.Hour(), t.Minute()
	return s
}

// dayBefore returns the same time a day earlier. A zero Stamp stays zero.
func (s Stamp) dayBefore() Stamp {
	if s == (Stamp{}) {
		return s
	}
	return s.at(s.Hour*hour + s.Minute - wholeDay)
}

// daysTo returns the number of days from s to other.
func (s Stamp) daysTo(other Stamp) int {
	return int((other.In(time.UTC).Unix() - s.In(time.UTC).Unix()) / (wholeDay * 60))
}

// weekday numbers the days from Monday, 1, to Sunday, 7.
func (s Stamp) weekday() int {
	return (int(s.In(time.UTC).Weekday())+6)%7 + 1
}

// onOrAfter returns the first such weekday from s on.
func (s Stamp) onOrAfter(weekday int) Stamp {
	return s.add(0, (weekday-s.weekday()+7)%7)
}

// inWeek returns a weekday of the week that is so many weeks after that of s.
func (s Stamp) inWeek(weeks, weekday int) Stamp {
	return s.add(0, 7*weeks+weekday-s.weekday())
}

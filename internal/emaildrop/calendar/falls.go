package calendar

import (
	"time"

	"github.com/teambition/rrule-go"

	"github.com/argfence/argfence/internal/core/dates"
)

// longestSeries is for how many years a repeat is followed.
const longestSeries = 100

// fallsOn reports whether the entry, or one of its repeats, starts on that day.
// Repeats within a day are not followed.
func (en *Entry) fallsOn(s dates.Stamp) bool {
	if day(en.wall()) == day(s) {
		return true
	}
	rule, start := en.recurrence(s)
	return rule != nil && rule.After(start.Add(-time.Second), true).Equal(start)
}

// recurrence returns the entry's rule, or nil if it cannot be followed as far as a day, and the entry's
// time on that day. Both are shifted by the same number of years.
func (en *Entry) recurrence(s dates.Stamp) (*rrule.RRule, time.Time) {
	option, err := rrule.StrToROption(en.rule())
	if err != nil || option.Freq > rrule.DAILY {
		return nil, time.Time{}
	}
	if len(option.Byhour) > 1 || len(option.Byminute) > 1 || len(option.Bysecond) > 1 || s.Year-en.wall().Year > longestSeries {
		return nil, time.Time{}
	}
	// The library follows a rule that never matches up to the year 9999, which is slow. The calendar
	// repeats every 400 years, so shift the dates close to 9999 first.
	later := (9999 - s.Year) / 400 * 400
	shifted := func(t time.Time) time.Time {
		t = t.In(en.zone())
		return time.Date(t.Year()+later, t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, time.UTC)
	}
	option.Dtstart = shifted(en.Start)
	if !option.Until.IsZero() {
		option.Until = shifted(option.Until)
	}
	rule, err := rrule.NewRRule(*option)
	if err != nil {
		return nil, time.Time{}
	}
	return rule, shifted(en.on(s).In(en.zone()))
}

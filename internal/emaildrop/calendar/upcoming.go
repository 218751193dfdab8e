package calendar

import (
	"slices"
	"time"

	"github.com/teambition/rrule-go"
)

// Between returns the entry as the user sees it, once for each time that it takes place in a period.
// Whole days are taken to lie in the zone of from.
func (en Entry) Between(from, to time.Time) (times []Entry) {
	shown := en.Shown()
	if shown.AllDay {
		from, to = asUTC(from), asUTC(to.In(from.Location()))
	}
	length := shown.End.Sub(shown.Start)
	for _, start := range shown.starts(from.Add(-length), to) {
		isOwn := func(own OwnDay) bool { return own.Day == shown.dayOf(start) }
		if !slices.ContainsFunc(shown.Except, start.Equal) && !slices.ContainsFunc(en.ByUser.Days, isOwn) {
			one := shown
			one.Start, one.End = start, start.Add(length)
			times = append(times, one)
		}
	}
	for _, own := range en.ByUser.Days {
		if shown.Repeat != "" && !slices.ContainsFunc(shown.Except, shown.startsOn([]string{own.Day})[0].Equal) {
			one := shown
			one.Title, one.Location, one.Cancelled = own.Title, own.Location, shown.Cancelled || own.Cancelled
			one.setSpan(own.Time)
			times = append(times, one)
		}
	}
	return slices.DeleteFunc(times, func(one Entry) bool { return !one.End.After(from) || !one.Start.Before(to) })
}

// asUTC returns the moment at which clocks in UTC show what those of t show.
func asUTC(t time.Time) time.Time { return relocate(t, 0, time.UTC) }

func relocate(t time.Time, years int, zone *time.Location) time.Time {
	return time.Date(t.Year()+years, t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}

// starts returns the entry's first start, and those of its repeats in a period. Repeats within a day are not followed.
func (en *Entry) starts(from, to time.Time) []time.Time {
	starts := []time.Time{en.Start}
	if en.Repeat == "" || to.Before(en.Start) || from.Year()-en.Start.Year() > longestSeries {
		return starts
	}
	option, err := rrule.StrToROption(en.rule())
	if err != nil || option.Freq > rrule.DAILY || len(option.Byhour) > 1 || len(option.Byminute) > 1 || len(option.Bysecond) > 1 {
		return starts
	}
	// The library follows a rule that never matches up to the year 9999, which is slow. The calendar
	// repeats every 400 years, so shift the dates close to 9999 first.
	later := max(9998-to.Year(), 0) / 400 * 400
	shifted := func(t time.Time) time.Time { return relocate(t.In(en.zone()), later, time.UTC) }
	option.Dtstart = shifted(en.Start)
	if !option.Until.IsZero() {
		option.Until = shifted(option.Until)
	}
	rule, err := rrule.NewRRule(*option)
	if err != nil {
		return starts
	}
	for _, t := range rule.Between(shifted(from), shifted(to), true) {
		if start := relocate(t, -later, en.zone()); !start.Equal(en.Start) {
			starts = append(starts, start)
		}
	}
	return starts
}

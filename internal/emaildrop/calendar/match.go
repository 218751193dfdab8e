package calendar

import (
	"slices"
	"time"

	"github.com/teambition/rrule-go"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/emaildrop/event"
)

// oldStart returns the start by which a follow-up names its event, if it does.
func oldStart(e event.Event) (start dates.Stamp, stated bool) {
	start = e.Was
	if e.Action == event.Cancel {
		start = e.Start
	}
	return start, start != dates.Stamp{}
}

// meant returns the entries of a thread that a follow-up fits best.
func meant(e event.Event, thread []Entry) []Entry {
	title := event.Words(e.Title)
	old, stated := oldStart(e)
	thread = slices.DeleteFunc(slices.Clone(thread), func(en Entry) bool {
		return !en.answersTo(e.Title, stated) || stated && !en.fallsOn(old)
	})
	thread = best(thread, func(en Entry) int { return event.Shared(title, event.Words(en.Title)) })
	thread = best(thread, func(en Entry) int { return count(en.wall() == old) })
	if e.Action == event.Move { // a cancellation still matches cancelled entries, so that a repeated one does not hit another event
		thread = best(thread, func(en Entry) int { return count(!en.Cancelled) })
	}
	return thread
}

// longestSeries is for how many years a repeat is followed.
const longestSeries = 100

// fallsOn reports whether the entry, or one of its repeats, starts on that day.
// Repeats within a day are not followed.
func (en *Entry) fallsOn(s dates.Stamp) bool {
	if day(en.wall()) == day(s) {
		return true
	}
	option, err := rrule.StrToROption(en.rule())
	if err != nil || option.Freq > rrule.DAILY {
		return false
	}
	if len(option.Byhour) > 1 || len(option.Byminute) > 1 || len(option.Bysecond) > 1 || s.Year-en.wall().Year > longestSeries {
		return false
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
	start := shifted(en.on(s).In(en.zone()))
	return err == nil && rule.After(start.Add(-time.Second), true).Equal(start)
}

func best(entries []Entry, score func(Entry) int) (top []Entry) {
	high := 0
	for _, en := range entries {
		switch s := score(en); {
		case s > high:
			high, top = s, []Entry{en}
		case s == high:
			top = append(top, en)
		}
	}
	return top
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

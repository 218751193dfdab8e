// Package dates finds dates and times in English and Japanese text.
//
// [Find] returns the likeliest reading of each expression. [Written] asks whether
// any reading is a given date, and [Parse] reads a string that is nothing but one.
// All three share one grammar, which takes linear time on any input. Times are
// wall-clock times: a zone is reported, never applied.
package dates

import (
	"iter"
	"slices"
	"time"
)

// Options says how to read what the text leaves open.
type Options struct {
	// Now is when the text was written, in the writer's zone. If it is zero,
	// only dates with a year are found.
	Now time.Time
	// DayFirst reads 03/04 as 3 April, unless the text's other dates show the order.
	DayFirst bool
}

// Period is a day, a time or a range of either, written at text[From:To].
type Period struct {
	From, To int
	// End is zero if the text gives none. Without a time it is the last day, not the one after.
	Start, End Stamp
	// Zone is the abbreviation or offset after the time, such as JST or +09:00, if any.
	Zone string
	// EitherHalf is set if the start could be twelve hours later or earlier, as in "at 7".
	EitherHalf bool
}

// Mention is one date expression.
type Mention struct {
	Period
	// Times are the times that stand apart from the expression but belong to
	// its day: later or earlier in the sentence, or on the lines under it.
	Times []Period
	// Day is the day that the words name. It can differ from Start: "Friday at midnight" starts on Saturday.
	Day Stamp
	// WeekdayAlone is set for a plain "Friday", which may point at a date given elsewhere.
	WeekdayAlone bool
	// YearWritten is false if the year was worked out from Options.Now.
	YearWritten bool
	// DayWritten is false if the day of the month was worked out: "Friday", "tomorrow".
	DayWritten bool
	// Ambiguous is set if the day and the month could be the other way round.
	Ambiguous bool
	// WeekdayConflict is set if a weekday is written that the date does not fall on.
	WeekdayConflict bool
}

// Find returns every date expression in text, in order. A time that belongs to
// no date is not one, nor is a month or a week alone.
//
// A date without a year is the next one, unless its weekday fits only the last
// one or that was within 90 days. An hour from 1 to 6 with no am or pm is in the afternoon.
func Find(text string, opts Options) []Mention {
	found, _ := FindWithTimes(text, opts)
	return found
}

// Time is a time of day, or a range of them, outside any date expression.
type Time struct {
	From, To int
	slot     slot
}

// On returns the likeliest reading of t on a day.
func (t Time) On(day Stamp) Period { return t.slot.period(interval{start: day}, t.From, t.To) }

// FindWithTimes is [Find], and also returns in order every time outside the
// expressions, whether or not it belongs to one.
func FindWithTimes(text string, opts Options) (found []Mention, times []Time) {
	s := scan(text, opts.Now)
	settled := s.settled()
	for i := range s.exprs {
		e := &s.exprs[i]
		if e.first.regional && opts.DayFirst {
			continue
		}
		orders := e.orders(settled, opts.DayFirst)
		if days := e.days(s.today, orders); len(days) > 0 {
			fits := slices.IndexFunc(days, func(in interval) bool { return e.first.order != eitherOrder || !e.first.conflicts(in.start) })
			m := e.mention(days[max(fits, 0)])
			if e.first.part == night && m.Day == s.today && m.Start.Date() != m.Day && s.minute < m.Start.Hour*hour+m.Start.Minute {
				m.Start, m.End = m.Start.dayBefore(), m.End.dayBefore() // "tonight at 2", written after midnight
			}
			m.Ambiguous = e.first.order == eitherOrder && len(orders) > 1
			found = append(found, m)
		}
	}
	return found, s.loose
}

func (e *expr) mention(days interval) Mention {
	m := Mention{
		Period:          e.slot.period(days, e.from, e.to),
		Day:             days.start,
		WeekdayAlone:    e.first.precision() == 0 && !e.ranged && e.first.shift == amount{},
		YearWritten:     e.first.Year != 0 && !e.first.relative || e.last.Year != 0 && !e.last.relative,
		DayWritten:      e.first.numbered && e.first.shift == amount{},
		WeekdayConflict: e.first.shift == amount{} && e.first.conflicts(days.start) || e.ranged && e.last.shift == amount{} && e.last.conflicts(days.end),
	}
	for _, t := range e.apart {
		m.Times = append(m.Times, t.period(interval{start: days.start}, t.from, t.to))
	}
	return m
}

func (s slot) period(days interval, from, to int) Period {
	in := s.on(days)[0]
	either := s.start.set && s.start.open() && len(s.starts()) > 1
	return Period{From: from, To: to, Start: in.start, End: in.end, Zone: s.zone, EitherHalf: either}
}

// Written reports whether text holds a spelling of want, at text[start:end].
//
// A want without a time is written if its day is. A want with one needs a time
// that belongs to that day: in the same expression, in the same sentence with
// no other date nearer, or on the lines under a heading that holds the date.
// Both ends of a range count, and an end given by a length, but nothing between.
//
// Where the text is ambiguous, each reading counts: a date without a year is
// its nearest occurrence before now and its nearest from now on, 03/04 goes both
// ways unless a weekday or the text's other dates show the order, and "at 8" is 08:00 and
// 20:00. With a zero now, only dates with a year count.
func Written(text string, want Stamp, now time.Time) (start, end int, ok bool) {
	if !want.exists() {
		return 0, 0, false
	}
	for s := range Spellings(text, now) {
		if s.Stamp == want {
			return s.From, s.To, true
		}
	}
	return 0, 0, false
}

// A Spelling is a day, or a time on it, that is written at text[From:To].
type Spelling struct {
	Stamp
	From, To int
}

// Spellings yields, in order, every day and time that [Written] would find in text. Some come more than once.
func Spellings(text string, now time.Time) iter.Seq[Spelling] {
	return func(yield func(Spelling) bool) {
		s := scan(text, now)
		settled := s.settled()
		var found []Spelling
		for i := range s.exprs {
			e := &s.exprs[i]
			found = e.appendSpellings(found[:0], s.today, e.orders(settled, false))
			for _, spelling := range found {
				if spelling.Stamp != (Stamp{}) && !yield(spelling) {
					return
				}
			}
		}
	}
}

// Days returns the first and last days of every reading of every expression in text. [Written] would
// find each of them, so a caller with many days to check can scan the text just once.
func Days(text string, now time.Time) map[Stamp]bool {
	s := scan(text, now)
	settled, written := s.settled(), map[Stamp]bool{}
	for i := range s.exprs {
		e := &s.exprs[i]
		for _, days := range e.days(s.today, e.orders(settled, false)) {
			written[days.start] = true
			if e.ranged {
				written[days.end] = true
			}
		}
	}
	return written
}

// appendSpellings appends both ends of each reading of e, and of each time that belongs to it.
func (e *expr) appendSpellings(found []Spelling, today Stamp, orders []order) []Spelling {
	addTimes := func(s slot, days interval, from, to int) {
		for _, in := range s.on(days) {
			for _, end := range [...]Stamp{in.start, in.end} {
				if end.HasTime {
					found = append(found, Spelling{end, from, to})
				}
			}
		}
	}
	for _, days := range e.days(today, orders) {
		found = append(found, Spelling{days.start, e.from, e.to}, Spelling{days.end, e.from, e.to})
		addTimes(e.slot, days, e.from, e.to)
		for _, t := range e.apart {
			from, to := min(e.from, t.from), max(e.to, t.to)
			addTimes(t, interval{start: days.start}, from, to)
			if e.ranged {
				addTimes(t, interval{start: days.end}, from, to)
			}
		}
	}
	if e.first.shift != (amount{}) { // "a week after March 14" also counts as writing March 14
		anchor := expr{first: e.first}
		anchor.first.shift = amount{}
		for _, days := range anchor.days(today, orders) {
			found = append(found, Spelling{days.start, e.from, e.to})
		}
	}
	return found
}

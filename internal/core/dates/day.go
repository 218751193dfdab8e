package dates

import (
	"slices"
	"time"
)

// order is how a date in figures places its day and month.
type order uint8

const (
	noOrder      order = 0
	monthThenDay order = 1
	dayThenMonth order = 2
	eitherOrder        = monthThenDay | dayThenMonth
)

// day is a day as the text gives it. What is not given is zero.
type day struct {
	Stamp
	weekday   int    // 1 is Monday
	nth       int    // the weekday's place in the month, or -1 for the last; with no weekday, the last day
	rival     Stamp  // another day that the words can mean
	shift     amount // from the day that is named to the one that is meant
	part      part
	offset    int8  // of a holiday: its days from the one that the other fields give
	step      int8  // of "next 3/4" (1) and "last 3/4" (-1), whose year depends on the order
	order     order // with eitherOrder, Stamp takes the month first
	relative  bool  // it was worked out from the current date
	numbered  bool  // the day of the month is written
	shortYear bool
	yearFirst bool // in figures, as programs write it
	dotted    bool
	loose     bool // in figures, with unusual separators or in an unusual order
	regional  bool // a holiday that falls on another day outside America
	partial   bool // it takes its month from a neighbouring date or from the current date
	weak      bool // it counts as a date only if the words around it suggest one
}

// possible reports whether any year has such a day.
func (d day) possible() bool {
	const leapYear = 2000
	if d.nth != 0 {
		return true
	}
	s := d.Stamp
	if s.Year == 0 || d.relative {
		s.Year = leapYear
	}
	if s.Month == 0 {
		s.Month = time.January
	}
	return s.exists()
}

// precision ranks days by how much of them is given.
func (d day) precision() int {
	switch {
	case d.Year != 0 || d.relative:
		return 3
	case d.Month != 0:
		return 2
	case d.Day != 0 || d.nth != 0:
		return 1
	}
	return 0
}

// ordered settles a day that can be read in either order.
func (d day) ordered(o order) day {
	if d.order == eitherOrder && o == dayThenMonth {
		d.Month, d.Day = time.Month(d.Day), int(d.Month)
	}
	return d
}

// byWeekday settles the order of a day whose weekday fits only one way.
func (d day) byWeekday() day {
	if d.order != eitherOrder || d.Year == 0 {
		return d
	}
	switch swapped := d.ordered(dayThenMonth); {
	case d.conflicts(d.Stamp) == d.conflicts(swapped.Stamp):
	case d.conflicts(d.Stamp):
		d.Stamp, d.order = swapped.Stamp, dayThenMonth
	default:
		d.order = monthThenDay
	}
	return d
}

// in returns the day in a given month, and whether that month has it.
func (d day) in(year int, month time.Month) (Stamp, bool) {
	s := Stamp{Year: year, Month: month, Day: d.Day}
	switch {
	case d.nth == byEaster:
		s = easter(year)
	case d.nth < 0 && d.weekday == 0:
		s.Day = lastDay(year, month)
	case d.nth < 0:
		s.Day = lastDay(year, month) - 6
		s = s.onOrAfter(d.weekday)
	case d.nth > 0:
		s.Day = 1
		s.Day = s.onOrAfter(d.weekday).Day + 7*(d.nth-1)
	}
	if d.offset != 0 {
		s = s.add(0, int(d.offset))
	}
	return s, s.exists()
}

// nearest returns the first occurrence of a day without a year, going from a
// day, itself included, forwards (1) or backwards (-1).
func (d day) nearest(from Stamp, direction int) (Stamp, bool) {
	if d.precision() == 0 {
		return from.add(0, min(direction, 0)*6).onOrAfter(d.weekday), true
	}
	const tries = 9 // leap days can be eight years apart
	for i := range tries {
		year, month := from.Year+i*direction, d.Month
		if month == 0 {
			s := from.add(i*direction, 0)
			year, month = s.Year, s.Month
		}
		if s, ok := d.in(year, month); ok && from.daysTo(s)*direction >= 0 {
			return s, true
		}
	}
	return Stamp{}, false
}

// recent is how many days ago a date without a year can be and still be likelier than next year's.
const recent = 90

// occurrences returns the days that d can name, the likeliest first.
func (d day) occurrences(today Stamp) []Stamp {
	if today == (Stamp{}) && (d.relative || d.Year == 0) {
		return nil
	}
	var found []Stamp
	keep := func(s Stamp, ok bool) {
		if ok {
			found = append(found, s)
		}
	}
	if d.Year != 0 {
		keep(d.in(d.Year, d.Month))
		keep(d.rival, d.rival != Stamp{} && d.rival != d.Stamp)
		return found
	}
	if d.step != 0 {
		keep(d.nearest(today.add(0, int(d.step)), int(d.step)))
	}
	keep(d.nearest(today, 1))
	keep(d.nearest(today.add(0, -1), -1))
	if len(found) == 2 && d.precision() == 1 && d.conflicts(found[0]) {
		found[0] = d.laterFit(found[0], found[1])
	}
	if len(found) == 2 && d.prefersPast(found[0], found[1], today) {
		slices.Reverse(found)
	}
	return found
}

// laterFit returns a "Friday the 13th" that follows next, which is no Friday. It looks a month ahead, or
// three if the past one is no Friday either. Further off, a slip in the weekday is likelier, so it returns next.
func (d day) laterFit(next, past Stamp) Stamp {
	months, s := 1, next
	if d.conflicts(past) {
		months = 3
	}
	for range months {
		s, _ = d.nearest(s.add(0, 1), 1)
		if !d.conflicts(s) {
			return s
		}
	}
	return next
}

func (d day) prefersPast(next, past, today Stamp) bool {
	if d.conflicts(next) != d.conflicts(past) {
		return d.conflicts(next)
	}
	return d.Month != 0 && past.daysTo(today) <= recent
}

// conflicts reports whether the weekday that was written is not that of s.
func (d day) conflicts(s Stamp) bool {
	return d.weekday != 0 && d.weekday != s.add(0, -int(d.offset)).weekday()
}

// meant applies d's shift to s. For "a week after March 14", it turns March 14 into March 21.
func (d day) meant(s Stamp) Stamp {
	s = s.add(d.shift.months, d.shift.days)
	if d.shift.weekday != 0 {
		return s.onOrAfter(d.shift.weekday)
	}
	return s
}

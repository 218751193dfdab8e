package dates

import "time"

// Four digits are read as a year only within this range. Other numbers are more likely codes.
const minYear, maxYear = 1600, 2299

// calendar reads a day that is written as a date, such as "March 14", rather than relative to now.
func (p *parser) calendar(i int) (day, int) {
	i = p.skip(i, "the")
	switch p.tok(i).kind {
	case kindBreak, kindOther, kindScript, kindPunct, kindDay, kindWeekday: // This only saves time.
		return day{}, 0
	}
	d, j := p.numeric(i)
	if j == 0 {
		d, j = p.japanese(i)
	}
	if j == 0 {
		d, j = p.threeFields(i)
	}
	if j == 0 {
		d, j = p.monthFirst(i)
	}
	if j == 0 {
		d, j = p.dayFirst(i)
	}
	if j == 0 {
		d, j = p.nthWeekday(i)
	}
	if j == 0 {
		d, j = p.lone(i)
	}
	if j == 0 || !d.possible() {
		return day{}, 0
	}
	d.numbered = d.nth == 0 && p.tok(i).kind != kindHoliday
	return d, j
}

// fullYear reports whether token i is a year in four figures.
func (p *parser) fullYear(i int) bool {
	return p.tok(i).digits == 4 && p.cardinal(i, minYear, maxYear)
}

// withCentury returns d in the year from 1970 to 2069 that ends in two figures.
func (d day) withCentury(year int) day {
	d.Year, d.shortYear = 1970+(year+30)%100, true
	return d
}

// numeric reads 2031-03-14, 20310314T, 14/03/2031, 3.14.31 and 3/14.
func (p *parser) numeric(i int) (day, int) {
	first := p.tok(i)
	if first.digits == 8 {
		s := Stamp{Year: first.val / 10000, Month: time.Month(first.val / 100 % 100), Day: first.val % 100}
		return day{Stamp: s, yearFirst: true, weak: !p.inFileName(i)}, when(minYear <= s.Year && s.Year <= maxYear && s.exists(), i+1)
	}
	if first.digits == 0 || first.has(ordinal) || !p.glued(i+1, "-", "/", ".") || p.tok(i+2).digits > 2 || p.tok(i+2).val == 0 {
		return day{}, 0
	}
	sep, second := p.tok(i+1).word, p.tok(i+2)
	three := p.glued(i+3, sep)
	if p.fullYear(i) {
		d := day{Stamp: Stamp{Year: first.val, Month: time.Month(second.val), Day: p.tok(i + 4).val}, yearFirst: true}
		return d, when(three && p.tok(i+4).digits <= 2 && (sep == "-" || !p.glued(i+5, ".") && (sep == "/" || p.opens(i))), i+5)
	}
	if first.digits > 2 || first.val == 0 || !p.opens(i) || p.tok(i-2).digits > 0 && sep == "-" && p.glued(i-1, sep) {
		return day{}, 0
	}
	d := numericDay(first.val, second.val, sep == ".")
	switch third := p.tok(i + 4); {
	case !three && sep == "/" && p.is(i+3, ",") && p.fullYear(i+4) && p.closes(i+5):
		d.Year = third.val
		return d, i + 5
	case !three:
		d.weak = true
		if sep != "/" { // Only "on" makes a date of 4-22 or 5.12. With no year, the dot says nothing of the order.
			d.dotted = false
			return d, when(p.is(i-1, "on") && p.closes(i+3) && (sep == "." || second.val > 12 || first.val > second.val), i+3)
		}
		fraction := p.glued(i-1, "-") && p.tok(i-2).digits > 0 && !p.is(i-3, "/", ":") // 3-1/2
		return d, when(!fraction && !p.continues(i+3) && !p.is(i+3, "of") && p.tok(i+3).kind != kindUnit, i+3)
	case p.glued(i+5, sep) || p.continues(i+5) && !p.glued(i+5, ":"):
		return day{}, 0
	case p.fullYear(i + 4):
		d.Year = third.val
		return d, i + 5
	default:
		d.weak = sep != "/"
		return d.withCentury(third.val), when(third.digits == 2 && (sep != "." || first.digits+second.digits == 4), i+5)
	}
}

// when returns next if ok, and otherwise 0, which is no match.
func when(ok bool, next int) int {
	if ok {
		return next
	}
	return 0
}

// numericDay returns the day written as two numbers in either order.
func numericDay(a, b int, dotted bool) day {
	d := day{Stamp: Stamp{Month: time.Month(a), Day: b}, dotted: dotted}
	switch {
	case a > 12:
		d.Month, d.Day, d.order = time.Month(b), a, dayThenMonth
	case b > 12:
		d.order = monthThenDay
	case a != b:
		d.order = eitherOrder
	}
	return d
}

// dayNumber reports whether token i can be a day of the month.
func (p *parser) dayNumber(i int) bool {
	t := p.tok(i)
	return t.kind == kindNumber && t.digits <= 2 && 1 <= t.val && t.val <= 31
}

// monthFirst reads "March 14th, 2031", "Mar-14" and "2031 March 14".
func (p *parser) monthFirst(i int) (day, int) {
	var d day
	if p.fullYear(i) {
		d.Year = p.tok(i).val
		i = p.skip(i+1, "-", "/", ".")
	}
	month := p.tok(i)
	if month.kind != kindMonth {
		return d, 0
	}
	j := p.skip(i+1, "the")
	if p.glued(j, "-", "/", ".") {
		j++
	}
	n := p.tok(j)
	if !p.dayNumber(j) || p.continues(j+1) && (!p.glued(j+1, "/", ".") || !p.fullYear(j+2)) ||
		p.tok(j+1).kind == kindHalf || p.is(j+1, "minute", "hour", "day", "week", "year") {
		return d, 0
	}
	d.Month, d.Day = time.Month(month.val), n.val
	j++
	if d.Year == 0 {
		d, j = p.yearAfter(d, j)
	}
	doubtful := month.has(common) && !month.capital || n.digits == 0 && !n.has(ordinal)
	d.weak = doubtful && d.Year == 0 && !p.closes(j) && (n.digits == 0 || !n.has(ordinal))
	return d, j
}

// dayFirst reads "14 March 2031", "14th of next month" and "14-Mar-31". In "14-16 March" and "14, 15
// and 16 March" it reads only the 14, and gives it the month that follows the run.
func (p *parser) dayFirst(i int) (day, int) {
	if !p.dayNumber(i) || !p.opens(i) {
		return day{}, 0
	}
	last := p.lastOfRun(i)
	n := p.tok(last)
	j := last + 1
	if n.has(ordinal) {
		j = p.skip(j, "day")
	}
	of := p.is(j, "of")
	if of || !p.tok(j).spaced && !p.tok(j+1).spaced && p.is(j, "-", "/", ".") {
		j++
	}
	month := p.tok(j)
	span := last > i && p.is(i-1, "from", "between") || p.dayNumber(i-2) && p.is(i-3, "from", "between")
	if month.kind == kindRelMonth && !n.has(ordinal) && (!of && !span || p.is(j+1, "'")) {
		return day{}, 0
	}
	d, j := p.month(j)
	if j == 0 || p.tok(j).digits > 0 && p.dayNumber(j) && d.Year == 0 && !n.has(ordinal) && p.fullYear(p.skip(j+1, ",")) {
		return day{}, 0 // in "Hall 2 March 14, 2031" the month has a day of its own
	}
	d, j = p.shortYearAfter(d, j)
	d.Day = p.tok(i).val
	d.weak = d.Year == 0 && month.has(common) && !month.capital && !of && !p.closes(j)
	if last > i {
		d.partial = true
		j = i + 1
	}
	return d, j
}

// lastOfRun returns the index of the last day in "14-16" or "14, 15 and 16", or i if no run starts there.
func (p *parser) lastOfRun(i int) int {
	last := i
	for {
		j := max(p.through(i+1), p.listed(i+1))
		if j == 0 {
			return last
		}
		comma := p.is(j-1, ",")
		j = p.skip(j, "the")
		if p.tok(j).kind == kindWeekday {
			j++
		}
		if !p.dayNumber(j) || p.tok(j).val <= p.tok(i).val {
			return last
		}
		i = j
		if !comma || p.tok(j).has(ordinal) {
			last = j
		}
	}
}

// month reads "March", "March 2031" or "next month".
func (p *parser) month(i int) (day, int) {
	switch t := p.tok(i); t.kind {
	case kindMonth:
		return p.yearAfter(day{Stamp: Stamp{Month: time.Month(t.val)}}, i+1)
	case kindRelMonth:
		return day{Stamp: p.today.add(t.val, 0), relative: true}, i + 1
	}
	return day{}, 0
}

// lone reads a day without a month, "the 14th", and a holiday.
func (p *parser) lone(i int) (day, int) {
	t := p.tok(i)
	if t.kind == kindHoliday || p.fullYear(i) && p.tok(i+1).kind == kindHoliday {
		return p.holiday(i)
	}
	nth := t.val <= 5 && p.tok(i+1).kind == kindWeekday && (t.digits == 0 || p.is(i+2, "of", "in")) // the second Tuesday
	marked := t.has(ordinal) && (t.digits > 0 || p.is(i-1, "the")) && !nth ||
		t.digits > 0 && p.is(i-1, "the") && p.is(i-2, "on") && (p.tok(i+1).kind == kindBreak || p.is(i+1, ".", "?", "!", "at"))
	return day{Stamp: Stamp{Day: t.val}, weak: true, partial: true},
		when(marked && p.dayNumber(i) && (p.closes(i+1) || p.glued(i+2, ":") || p.tok(i+2).kind == kindHalf), i+1)
}

// nthWeekday reads "first Monday of March", "last Friday in May" and "end of next month".
func (p *parser) nthWeekday(i int) (day, int) {
	t := p.tok(i)
	if p.is(i, "end of") || p.is(i, "last") && p.is(i+1, "day") && p.is(i+2, "of") {
		d, j := p.month(p.skip(p.skip(i+1, "day"), "of"))
		d.Day, d.nth = 0, -1
		return d, when(!p.dayNumber(j), j)
	}
	if (t.has(ordinal) && t.val <= 5 || p.is(i, "last")) && p.tok(i+1).kind == kindWeekday && p.everyMonth(i) {
		return day{nth: t.val, weekday: p.tok(i + 1).val, partial: true}, i + 2
	}
	if (!t.has(ordinal) || t.val > 5) && !p.is(i, "last") || p.tok(i+1).kind != kindWeekday || !p.is(i+2, "of", "in") {
		return day{}, 0
	}
	d, j := p.month(i + 3)
	d.Day, d.nth, d.weekday = 0, t.val, p.tok(i+1).val
	return d, j
}

// everyMonth reports whether the "first Monday" at i is that of each month, and so means the next one.
func (p *parser) everyMonth(i int) bool {
	unit := p.tok(i + 4)
	return p.is(i-1, "every") || p.is(i+2, "of") && p.is(i+3, "every", "the") && unit.kind == kindUnit && unit.val == unitMonth
}

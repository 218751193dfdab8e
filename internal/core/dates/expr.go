package dates

// expr is a date expression: a day or a range of days, with its times.
type expr struct {
	from, to    int // in the text
	first, last day
	ranged      bool
	slot        slot
	timeFirst   bool
	apart       []slot // times elsewhere in the text that belong to it
}

// expr reads a date expression.
func (p *parser) expr(i int) (expr, int) {
	e, j := p.lengthFirst(i)
	if j == 0 {
		e, j = p.point(i)
	}
	if j == 0 {
		return e, 0
	}
	if whole, k := p.rangeEnd(e, j, p.is(i-1, "between")); k > 0 && !e.ranged {
		e, j = whole, k
	}
	e.from, e.to = p.tok(i).from, p.tok(j-1).to
	return e, when(!e.first.weak || p.vouched(&e, i, j), j)
}

// vouched reports whether the words around e show that it is a date. e spans tokens i to j, and by
// itself could be something else, like "3/4", "the 3rd" or "Sun".
func (p *parser) vouched(e *expr, i, j int) bool {
	if e.slot.start.set && !e.slot.start.bare || e.ranged && (!e.last.weak || e.first.weekday != 0) {
		return true
	}
	if n := p.tok(p.skip(i, "the")); p.is(i+1, "日") || e.first.Month == 0 && n.has(ordinal) && (n.digits == 0 || !p.is(i, "the")) {
		return p.is(i-1, "on") // 1日, "the third" and a bare "3rd" are mostly something else
	}
	alone := p.tok(i-1).kind == kindBreak && p.tok(p.skip(j, ":")).kind == kindBreak
	field := p.is(i-1, ":") && p.is(i-2, "date") || p.is(i-2, ":") && p.is(i-4, "date") // the second is in quotes
	return alone || field || p.tok(i-1).has(cue) || p.announces(i-1) || p.is(j, "まで", "から", "に", "は")
}

// point reads one day, with a time before or after it.
func (p *parser) point(i int) (expr, int) {
	if a, j := p.fromNow(i); j > 0 {
		return p.distant(a, j)
	}
	if d, j := p.day(i); j > 0 {
		return p.timeAfter(d, j)
	}
	if e, j := p.partFirst(i); j > 0 {
		return e, j
	}
	s, j := p.slot(i, true)
	if k := p.endOf(i); k > 0 {
		s, j = slot{start: endOfDay}, k
	}
	if j == 0 {
		return expr{}, 0
	}
	d, k := p.dayAfterTime(j)
	overnight := p.is(i, "from") && p.is(j, "until") && p.is(j+1, "tomorrow")
	if k == 0 && (p.is(j-1, "eod", "day") || overnight) {
		d, k = day{Stamp: p.today, relative: true}, j
	}
	if t := p.tok(k); k > 0 && t.kind == kindPart {
		d.part = t.part
		k++
	}
	return expr{first: d, slot: s.during(d.part), timeFirst: true}, k
}

// distant returns the day, or the minute, that lies an amount of time from now. Its words end at i.
func (p *parser) distant(a amount, i int) (expr, int) {
	if a.minutes == 0 {
		return p.timeAfter(p.weekdayAfter(p.landing(day{Stamp: p.today.add(a.months, a.days), relative: true}, a, i)))
	}
	s := p.today.at(p.minute + a.minutes)
	c := clock{set: true, exact: true, hour: s.Hour, minute: s.Minute}
	return expr{first: day{Stamp: s.add(0, 0), relative: true}, slot: slot{start: c}}, i
}

// timeAfter returns the expression of d, with the time at i if there is one.
func (p *parser) timeAfter(d day, i int) (expr, int) {
	if p.glued(i, "t") {
		return p.isoTime(d, i)
	}
	if p.is(i, "の") && p.is(i+1, "終わり") {
		return expr{first: d, slot: slot{start: endOfDay}}, i + 2
	}
	j := p.skip(i, ",", "-", ":", "の", "は", "に", "(", "|")
	if t := p.tok(j); t.kind == kindPart {
		d.part = t.part
		j = p.skip(j+1, ",", "の")
	}
	s, k := p.slot(p.skip(j, "date", "sometime"), true)
	if k == 0 {
		s, k = p.impliedTime(d, j)
	}
	if k == 0 || s.start.bare && p.is(i, "-") && !s.end.set || p.claimed(d, k) {
		return expr{first: d}, i
	}
	if d.yearFirst && j == i && p.glued(i+1, ":") && s.start.half == anyPart && s.end.half == anyPart {
		s.start.exact = true
	}
	if s.start.hasSeconds && d.precision() == 2 && p.fullYear(k) { // Mar 14 15:00:00 2031
		d.Year = p.tok(k).val
		k++
	}
	if p.is(i, "(") {
		k = p.skip(k, ")")
	}
	return expr{first: d, slot: s.during(d.part)}, k
}

// claimed reports whether the time that follows d and ends at i belongs to the
// date after it, as in "March 14, 3pm on March 15".
func (p *parser) claimed(d day, i int) bool {
	if !p.is(i, "on") {
		return false
	}
	next, j := p.day(i + 1)
	return j > 0 && (next.precision() > 0 || d.precision() == 0)
}

// isoTime reads the time after the T at i.
func (p *parser) isoTime(d day, i int) (expr, int) {
	c, j := p.figures(i + 1)
	if j == 0 {
		c, j = p.compact(i + 1)
	}
	if j == 0 || c.bare {
		return expr{first: d}, i
	}
	c.set, c.exact = true, true
	s := slot{start: c}
	s.zone, j = p.zone(j, true)
	s, j = p.slotEnd(s, j, false)
	return expr{first: d, slot: s}, j
}

// lengthFirst reads the range in "for 3 days from June 3".
func (p *parser) lengthFirst(i int) (expr, int) {
	d, k := p.dayAfterLength(i)
	if k == 0 {
		return expr{}, 0
	}
	a, j := p.amount(i)
	e, k := p.timeAfter(d, k)
	return e.lasting(a, p.tok(j-1).val), k
}

// dayAfterLength reads such a range, and returns its first day. "Set for a week from Friday" and "for
// 3 days from today" may name one later day, so they are no ranges.
func (p *parser) dayAfterLength(i int) (day, int) {
	if !p.is(i-1, "for") {
		return day{}, 0
	}
	a, j := p.amount(i)
	if j == 0 || a.minutes != 0 || a.days <= 0 && a.months <= 0 || !p.is(j, "from") {
		return day{}, 0
	}
	d, k := p.plainDay(j + 1)
	d.weak = false
	mayBeOneDay := d.relative && d.Stamp == p.today || a.days%7 == 0 && !d.numbered
	return d, when(p.tok(j-1).val == unitNight || !mayBeOneDay, k)
}

// lasting makes e a range that is as long as an amount, which was counted in a unit.
func (e expr) lasting(a amount, unit int) expr {
	if unit != unitNight {
		a.days-- // the first day is one of them
	}
	e.last, e.ranged = e.first, true
	e.last.shift = a
	return e
}

// rangeEnd extends e to the last day of its range, if that is at i.
func (p *parser) rangeEnd(e expr, i int, between bool) (expr, int) {
	if a, j := p.amount(i + 1); j > 0 && a.days > 0 && p.is(i, "for", "から") && e.first.shift == (amount{}) && !p.is(i+2, "日") {
		return e.lasting(a, p.tok(j-1).val), j
	}
	j := p.through(i)
	if between && p.is(i, "and") {
		j = i + 1
	}
	if j == 0 || e.slot.end.set {
		return e, 0
	}
	end, k := p.point(j)
	if k == 0 && !e.slot.start.set {
		end, k = p.nextDay(e.first, j)
	}
	if k == 0 || end.first.precision() == 0 && e.first.precision() > 0 && p.is(i, "-") {
		return e, 0
	}
	if e.first.precision() == 0 && end.first.precision() > 1 && p.is(i, "until") && p.through(k) == 0 { // every Tuesday until 25 May
		return e, 0
	}
	if after := p.through(k); after > 0 && e.first.precision() == 0 && !e.slot.start.set && !end.slot.start.set {
		if last, n := p.nextDay(end.first, after); n > 0 { // Wednesday to Friday, March 12-14
			last.first.weekday = end.first.weekday
			end.first.weekday = e.first.weekday
			e.first = end.first
			end = last
			k = n
		}
	}
	e.last, e.ranged = end.first, true
	switch daily := e.first.partial || e.last.partial; {
	case e.slot.start.set || !end.slot.end.set && !daily:
		e.slot.end = end.slot.start
	case end.slot.end.set:
		e.slot = end.slot
	default:
		e.slot.start, e.slot.end = end.slot.start, end.slot.start
	}
	if e.slot.zone == "" {
		e.slot.zone = end.slot.zone
	}
	return e, when(p.runsForward(&e), k)
}

// runsForward reports whether e ends on or after its start. If not, the text describes a move to an
// earlier day and not a range: "from March 14 to March 10".
func (p *parser) runsForward(e *expr) bool {
	today := p.today
	if today == (Stamp{}) {
		today = Stamp{Year: 2000, Month: 1, Day: 1} // any day serves to compare the ends
	}
	return len(e.days(today, []order{monthThenDay, dayThenMonth})) > 0
}

// nextDay reads the bare number that goes on from a date in a range or a list: the 16 of "March 14-16".
func (p *parser) nextDay(prev day, i int) (expr, int) {
	if prev.Day == 0 || prev.relative || !p.dayNumber(i) || p.tok(i).val <= prev.Day {
		return expr{}, 0
	}
	d, j := p.yearAfter(day{Stamp: Stamp{Day: p.tok(i).val}, numbered: true, partial: true}, i+1)
	if d.Year != 0 {
		d.Month = prev.Month
	}
	d, j = p.weekdayAfter(d, j)
	e, k := p.timeAfter(d, j)
	return e, when(k > i+1 || p.closes(k), k)
}

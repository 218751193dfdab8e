package dates

// day reads any way of naming a day, except by its distance from now.
func (p *parser) day(i int) (day, int) {
	if t := p.tok(i); t.kind == kindNearDay && t.val != 0 { // "the day after March 14"
		if d, j := p.plainDay(i + 1); j > 0 {
			d.shift.days += t.val
			return d, j
		}
	}
	if d, j := p.dayAfterLength(i); j > 0 {
		return d, j
	}
	a, j := p.amount(i)
	if j > 0 && p.is(i, "a") && p.is(i+1, "week", "fortnight") && !p.tok(i-1).has(cue) && p.tok(i-1).kind != kindNumber && !p.is(i-1, "in", "once", "day") {
		if d, k := p.named(p.skip(j, "on")); k > 0 && (d.precision() == 0 || p.tok(j).kind == kindDay) { // a week on Friday, a week today
			d.shift = a
			return d, k
		}
	}
	if j > 0 && a.minutes == 0 && p.is(j, "from", "after", "before") {
		if p.is(j, "before") {
			a = a.times(-1)
		}
		d, k := p.plainDay(j + 1)
		d.shift = a
		if k > 0 && d.relative && d.Day != 0 {
			return p.landing(d, a, k)
		}
		return d, k
	}
	if d, j := p.weekdayFrom(p.skip(i, "the")); j > 0 {
		return d, j
	}
	d, j := p.plainDay(i)
	if j > 0 && p.is(j, "の", "から") {
		if a, k := p.beforeOrAfter(j + 1); k > 0 && a.minutes == 0 {
			d.shift = a
			j = k
		} else if t := p.tok(j + 1); t.kind == kindNearDay { // 3月14日の翌日
			d.shift.days = t.val
			d.part = t.part
			j += 2
		}
	}
	return d.byWeekday(), j
}

// weekdayFrom reads a weekday that counts from something: "Friday after next", "Monday before
// Christmas" and "Thursday in two weeks".
func (p *parser) weekdayFrom(i int) (day, int) {
	t := p.tok(i)
	if t.kind != kindWeekday || t.has(common) && !t.capital {
		return day{}, 0
	}
	if !p.is(i+1, "after", "before") {
		a, j := p.fromNow(i + 1)
		return p.ofWeek(a.days/7, t.val), when(j > 0 && a.days != 0 && a == amount{days: a.days / 7 * 7}, j)
	}
	if p.is(i+1, "after") && p.is(i+2, "next") && p.closes(i+3) && p.tok(i+3).kind != kindWeekday {
		d := p.stepped(1, t.val)
		d.Stamp, d.rival = d.add(0, 7), d.rival.add(0, 7)
		return d, i + 3
	}
	d, j := p.calendar(i + 2)
	d.shift = amount{days: 1, weekday: t.val}
	if p.is(i+1, "before") {
		d.shift.days = -7
	}
	return d, when(!d.weak, j)
}

// landing moves d, which is an amount of time away, to the weekday of an "on Friday" at i. That is the
// Friday of the same week or, after a count of months, the first Friday from then on.
func (p *parser) landing(d day, away amount, i int) (day, int) {
	t := p.tok(i + 1)
	if !p.is(i, "on") || t.kind != kindWeekday {
		return d, i
	}
	if _, j := p.plainDay(i + 1); j != i+2 {
		return d, i // the weekday opens a date of its own
	}
	counted := d.meant(d.Stamp)
	d = day{Stamp: counted.inWeek(0, t.val), rival: counted, weekday: t.val, relative: true}
	if away.months != 0 {
		d.Stamp = counted.onOrAfter(t.val)
	}
	return d, i + 2
}

// plainDay reads a date, a named day, or both: "Friday, March 14", "tomorrow (14 March)".
func (p *parser) plainDay(i int) (day, int) {
	d, j := p.calendar(i)
	if j == 0 && p.tok(i).kind == kindStep {
		d, j = p.steppedDate(i)
	}
	if j == 0 {
		d, j = p.framed(i)
	}
	if j > 0 {
		return p.weekdayAfter(d, j)
	}
	d, j = p.named(i)
	if j == 0 {
		return d, 0
	}
	d, j = p.weekdayAfter(d, j)
	date, k := p.calendar(p.skip(j, ",", "-", "(", "の"))
	agrees := d.relative && date.Day == d.Day && (date.Month == 0 || date.Month == d.Month)
	if k == 0 || date.nth != 0 || d.weekday == 0 && !agrees {
		return d, j
	}
	if p.is(j, "(") {
		k = p.skip(k, ")")
	}
	if agrees && date.Year == 0 {
		date.Stamp, date.relative, date.order = d.Stamp, true, noOrder
	}
	date.weekday, date.part, date.weak = d.weekday, d.part, false
	return p.weekdayAfter(date, k)
}

// weekdayAfter gives d the weekday at i, unless that opens the next date.
func (p *parser) weekdayAfter(d day, i int) (day, int) {
	j := p.skip(i, ",", "(", "の")
	t := p.tok(j)
	if t.kind != kindWeekday || d.weekday != 0 || t.has(common) && !t.capital ||
		p.is(i, ",") && d.relative && d.weekday == 0 && d.Stamp.weekday() != t.val {
		return d, i
	}
	if p.is(i, "(") {
		j = p.skip(j+1, ")") - 1
	} else if _, k := p.calendar(j + 1); k > 0 && t.word != "(曜)" {
		return d, i
	}
	d.weekday, d.weak = t.val, false
	return d, j + 1
}

// named reads "tomorrow", "Friday", "next Friday", "Friday of next week" and 来週の金曜日.
func (p *parser) named(i int) (day, int) {
	i = p.skip(i, "the")
	switch t := p.tok(i); t.kind {
	case kindDay:
		return day{Stamp: p.today.add(0, t.val), relative: true, part: t.part}, i + 1
	case kindNearDay:
		d := p.latest
		d.shift.days += t.val
		d.part, d.weak, d.partial = t.part, false, false
		return d, when(p.closes(i+1) && !p.is(i+1, "the", "a") && (t.val != 0 || d.numbered), i+1)
	case kindWeek:
		if j := p.skip(p.skip(i+1, ","), "on", "from", "の", "は"); p.tok(j).kind == kindWeekday {
			return p.ofWeek(t.val, p.tok(j).val), j + 1
		}
	case kindWord:
		if next := p.tok(i + 1); t.word == "past" && next.kind == kindWeekday {
			return day{Stamp: p.today.add(0, -7).onOrAfter(next.val), weekday: next.val, relative: true}, i + 2
		}
	case kindStep:
		if next := p.tok(i + 1); next.kind == kindWeekday {
			return p.stepped(t.val, next.val), i + 2
		}
	case kindWeekday:
		j := p.skip(p.skip(i+1, "of", "in", ","), "the")
		if p.tok(j).kind == kindWeek {
			return p.ofWeek(p.tok(j).val, t.val), j + 1
		}
		if p.tok(i+1).digits == 2 && p.cardinal(i+1, 13, 31) && p.closes(i+2) && p.through(i+2) == 0 { // too large for an hour
			return day{Stamp: Stamp{Day: p.tok(i + 1).val}, weekday: t.val, numbered: true, partial: true}, i + 2
		}
		if t.has(common) && p.is(i-1, "the") {
			return day{}, 0
		}
		d := day{weekday: t.val, weak: t.has(common), partial: true}
		return d, when(!t.has(common) || t.capital || p.tok(i-1).has(cue) || p.tok(i+1).kind == kindNumber || p.tok(i+1).kind == kindMonth, i+1)
	}
	return day{}, 0
}

func (p *parser) ofWeek(weeks, weekday int) day {
	return day{Stamp: p.today.inWeek(weeks, weekday), weekday: weekday, relative: true}
}

// stepped returns last, this or next Friday. People disagree on whether these
// go by the calendar week or by the nearest Friday, so the day keeps both.
func (p *parser) stepped(step, weekday int) day {
	d := p.ofWeek(step, weekday)
	d.rival = p.today.add(0, []int{-7, 0, 1}[step+1]).onOrAfter(weekday)
	if step == 0 {
		d.Stamp, d.rival = d.rival, d.Stamp
	}
	return d
}

// steppedDate reads "next March 14" and "last New Year's Eve".
func (p *parser) steppedDate(i int) (day, int) {
	d, j := p.calendar(i + 1)
	if j == 0 || d.precision() != 2 {
		return day{}, 0
	}
	if step := p.tok(i).val; step != 0 && d.order != eitherOrder {
		s, _ := d.nearest(p.today.add(0, step), step)
		d.Year, d.relative = s.Year, true
	} else {
		d.step = int8(step)
	}
	d.weak = false
	return d, j
}

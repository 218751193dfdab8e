package dates

// amount is a length of time.
type amount struct{ months, days, minutes int }

func (a amount) times(n int) amount { return amount{a.months * n, a.days * n, a.minutes * n} }

var units = [...]amount{
	unitMinute: {minutes: 1}, unitHour: {minutes: hour},
	unitDay: {days: 1}, unitNight: {days: 1}, unitWeek: {days: 7}, unitFortnight: {days: 14},
	unitMonth: {months: 1}, unitYear: {months: 12},
}

// amount reads "3 days", "an hour and a half", "1 year 2 months" and 1時間半.
func (p *parser) amount(i int) (amount, int) {
	a, j := p.oneAmount(i)
	for j > 0 {
		unit := p.tok(j - 1).val
		if unit == unitHour && p.is(j, "and a half", "半") {
			a.minutes += hour / 2
			return a, j + 1
		}
		rest, k := p.oneAmount(p.skip(j, "and"))
		if k == 0 || p.tok(k-1).val >= unit || (rest.minutes > 0) != (a.minutes > 0) {
			break
		}
		a, j = amount{a.months + rest.months, a.days + rest.days, a.minutes + rest.minutes}, k
	}
	return a, j
}

// oneAmount reads a number and a unit. Only hours may have a fraction.
func (p *parser) oneAmount(i int) (amount, int) {
	hundredths, j := 100, i+1
	switch {
	case p.is(i, "half"):
		hundredths, j = 50, p.skip(j, "a")
	case p.is(i, "a"):
	case !p.cardinal(i, 1, 999) || !p.opens(i):
		return amount{}, 0
	case p.glued(j, ".") && p.tok(j+1).digits <= 2:
		hundredths, j = p.tok(i).val*100+p.tok(j+1).val*[]int{10, 1}[p.tok(j+1).digits-1], j+2
	case p.is(j, "and a half"):
		hundredths, j = p.tok(i).val*100+50, j+1
	default:
		hundredths *= p.tok(i).val
	}
	j = p.skip(j, "-")
	switch unit := p.tok(j); {
	case unit.kind != kindUnit:
		return amount{}, 0
	case unit.val == unitHour:
		return amount{minutes: hundredths * hour / 100}, j + 1
	default:
		return units[unit.val].times(hundredths / 100), when(hundredths%100 == 0, j+1)
	}
}

// fromNow reads "in 3 days", "2 hours ago", 3日後 and あと30分.
func (p *parser) fromNow(i int) (amount, int) {
	if a, j := p.businessDays(i); j > 0 {
		return a, j
	}
	if p.is(i, "in", "あと", "後") {
		a, j := p.amount(i + 1)
		idiom := p.is(i+1, "a") && p.is(i+2, "minute", "day", "year")
		return a, when(j > 0 && !idiom && !p.is(j, "of", "from", "after", "before") && !p.is(j-2, "-"), p.skip(j, "later"))
	}
	a, j := p.amount(i)
	switch {
	case j == 0:
		return a, 0
	case p.is(j, "ago"):
		return a.times(-1), j + 1
	case p.is(j, "later"), a.minutes > 0 && p.is(j, "で") && p.is(j+1, "戻") && !p.is(i-1, "から"): // 5分で戻ります
		return a, j + 1
	}
	// 開始の10分前 and 3日前まで count from some event, not from now.
	a, j = p.beforeOrAfter(i)
	return a, when(!p.is(i-1, "の") && !p.is(j, "まで") && p.tok(i-1).kind != kindScript, j)
}

// businessDays reads "in 3 business days" and 3営業日後. It knows weekends, but no holidays.
func (p *parser) businessDays(i int) (amount, int) {
	const friday = 5
	n, step := p.skip(i, "in"), 1
	if !p.cardinal(n, 1, 60) || !p.is(n+1, "business day") || !p.opens(n) || p.is(i-1, "の") {
		return amount{}, 0
	}
	j := n + 2
	switch {
	case p.is(j, "ago", "前") && !p.is(j+1, "まで"):
		step, j = -1, j+1
	case p.is(j, "later", "後"):
		j++
	case n == i || p.is(j, "of", "from", "after", "before"):
		return amount{}, 0
	}
	days := 0
	for left := p.tok(n).val; left > 0; {
		days += step
		if p.today.add(0, days).weekday() <= friday {
			left--
		}
	}
	return amount{days: days}, j
}

// beforeOrAfter reads 3日前 and 3日後.
func (p *parser) beforeOrAfter(i int) (amount, int) {
	a, j := p.amount(i)
	if j > 0 && p.is(j, "前") {
		return a.times(-1), j + 1
	}
	return a, when(j > 0 && p.is(j, "後"), j+1)
}

// day reads any way of naming a day, except by its distance from now.
func (p *parser) day(i int) (day, int) {
	if t := p.tok(i); t.kind == kindNearDay && t.val != 0 { // "the day after March 14"
		if d, j := p.plainDay(i + 1); j > 0 {
			d.shift.days += t.val
			return d, j
		}
	}
	if a, j := p.amount(i); j > 0 && p.is(i, "a") && p.is(i+1, "week", "fortnight") && !p.tok(i-1).has(cue) && p.tok(i-1).kind != kindNumber && !p.is(i-1, "in", "once", "day") {
		if d, k := p.named(p.skip(j, "on")); k > 0 && (d.precision() == 0 || p.tok(j).kind == kindDay) { // a week on Friday, a week today
			d.shift = a
			return d, k
		}
	}
	if a, j := p.amount(i); j > 0 && a.minutes == 0 && p.is(j, "from", "after", "before") {
		if p.is(j, "before") {
			a = a.times(-1)
		}
		d, k := p.plainDay(j + 1)
		d.shift = a
		return d, k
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

// plainDay reads a date, a named day, or both: "Friday, March 14", "tomorrow (14 March)".
func (p *parser) plainDay(i int) (day, int) {
	d, j := p.calendar(i)
	if j == 0 && p.tok(i).kind == kindStep {
		d, j = p.steppedDate(i)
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
		if j := p.skip(p.skip(i+1, ","), "on", "の", "は"); p.tok(j).kind == kindWeekday {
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
	}
	d.weak = false
	return d, j
}

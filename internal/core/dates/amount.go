package dates

// amount is a length of time.
type amount struct {
	months, days, minutes int
	weekday               int // in a shift, the weekday to go on to afterwards
}

func (a amount) times(n int) amount {
	return amount{months: a.months * n, days: a.days * n, minutes: a.minutes * n}
}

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
		if k == 0 || p.tok(k-1).val >= unit || rest.minutes > 0 && a.months > 0 {
			break
		}
		if rest.minutes > 0 {
			a = amount{minutes: a.days*wholeDay + a.minutes}
		}
		a, j = amount{months: a.months + rest.months, days: a.days + rest.days, minutes: a.minutes + rest.minutes}, k
	}
	return a, j
}

// oneAmount reads a number and a unit. Only hours may have a fraction.
func (p *parser) oneAmount(i int) (amount, int) {
	if k := p.tok(i).kind; k != kindNumber && k != kindWord { // This only saves time.
		return amount{}, 0
	}
	hundredths, j := 100, i+1
	switch {
	case p.is(i, "half"):
		hundredths, j = 50, p.skip(j, "a")
	case p.is(i, "a couple of"):
		hundredths = 200
	case p.is(p.skip(i, "a"), "quarter"):
		j = p.skip(p.skip(p.skip(i, "a")+1, "of"), "a")
		return amount{minutes: hour / 4}, when(p.is(j, "hour"), j+1)
	case p.is(j, "hundred") && p.cardinal(i, 1, 9):
		hundredths, j = 100*100*p.tok(i).val, j+1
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
	j = p.skip(j, "-", "more")
	switch unit := p.tok(j); {
	case p.is(j, "h") && p.is(i-1, "in") && p.closes(j+1): // elsewhere "15h" is a time of day
		return amount{minutes: hundredths * hour / 100}, j + 1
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
		a, j := p.amount(p.skip(i+1, "around", "another"))
		idiom := p.is(i+1, "a") && p.is(i+2, "minute", "day", "year") && !p.announces(i-1) && !p.is(i-1, "date") && !p.is(j, "'")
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

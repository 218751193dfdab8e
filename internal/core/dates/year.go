package dates

// yearAfter gives d the year at i, if there is one.
func (p *parser) yearAfter(d day, i int) (day, int) {
	j := p.skip(i, ",", "of", "in")
	if p.glued(j, "-", "/", ".") {
		j++
	}
	switch t := p.tok(j); {
	case p.fullYear(j) && (!p.continues(j+1) || p.glued(j+1, ":") && p.glued(j+3, ":")):
		d.Year = t.val
	case t.kind == kindRelYear:
		d.Year, d.relative = p.today.Year+t.val, true
	case p.is(j, "'") && p.tok(j+1).digits == 2 && !p.continues(j+2):
		return d.withCentury(p.tok(j + 1).val), j + 2
	case t.digits == 2 && p.glued(i, "-", "/") && p.is(i-2, p.tok(i).word) && !p.continues(j+1):
		d = d.withCentury(t.val)
	case t.digits == 2 && p.is(i, "of") && p.cardinal(j, 32, 99) && p.closes(j+1):
		d = d.withCentury(t.val)
	default:
		year, k := p.spelledYear(j)
		d.Year = year
		return d, max(i, k)
	}
	return d, j + 1
}

// spelledYear reads "twenty thirty-one", "two thousand and five" and "nineteen hundred ninety".
func (p *parser) spelledYear(i int) (int, int) {
	t := p.tok(i)
	if t.digits > 0 || !p.cardinal(i, 2, 20) {
		return 0, 0
	}
	year, j, least := t.val*100, i+1, 10
	if p.is(j, "thousand") {
		year *= 10
	}
	if p.is(j, "thousand", "hundred", "oh") {
		j, least = j+1, 1
	}
	if k := p.skip(j, "and"); p.cardinal(k, least, 99) && p.tok(k).digits == 0 {
		year, j = year+p.tok(k).val, k+1
	}
	if j == i+1 || year < minYear || year > maxYear {
		return 0, 0
	}
	return year, j
}

// shortYearAfter gives d the year of "14SEP31" or "14 Sep 31", if that is at i. After a space, the
// number must be too large for a day, or else be close to the current year and too large for an hour.
func (p *parser) shortYearAfter(d day, i int) (day, int) {
	t := p.tok(i)
	if d.Year != 0 || t.digits != 2 || !p.cardinal(i, 0, 99) || !p.closes(i+1) || p.through(i+1) > 0 || p.is(i+1, "h", "o'clock") {
		return d, i
	}
	dated := d.withCentury(t.val)
	near := t.val > 24 && max(dated.Year-p.today.Year, p.today.Year-dated.Year) <= 1
	if !t.spaced || near || t.val > 69 {
		return dated, i + 1
	}
	return d, i
}

// framed reads a day after its month or year: "next month on the 20th", "in 2031 from May 4".
func (p *parser) framed(i int) (day, int) {
	frame := p.tok(i)
	if frame.kind != kindRelMonth && frame.kind != kindRelYear && (!p.fullYear(i) || !p.is(i-1, "in")) {
		return day{}, 0
	}
	j := p.skip(i+1, ",")
	if !p.is(j, "on", "from") {
		return day{}, 0
	}
	d, j := p.calendar(j + 1)
	switch {
	case frame.kind == kindRelMonth && d.precision() == 1:
		month := p.today.add(frame.val, 0)
		d.Year, d.Month, d.relative = month.Year, month.Month, true
	case frame.kind == kindRelYear && d.precision() == 2:
		d.Year, d.relative = p.today.Year+frame.val, true
	case frame.kind == kindNumber && d.precision() == 2:
		d.Year = frame.val
	default:
		return day{}, 0
	}
	d.weak = false
	_, exists := d.in(d.Year, d.Month)
	return d, when(exists, j)
}

package dates

import "time"

// threeFields reads a day, a month and a full year that are tied in an unusual way: Sep-2031-14,
// 2031/14/Sep, "7 / 19 / 2031", 2031_09_14 and "2031 09 14".
func (p *parser) threeFields(i int) (day, int) {
	if p.fullYear(i) && p.tok(i+1).digits == 2 && p.tok(i+2).digits == 2 {
		s := Stamp{Year: p.tok(i).val, Month: time.Month(p.tok(i + 1).val), Day: p.tok(i + 2).val}
		return day{Stamp: s, yearFirst: true, loose: true, weak: true}, when(s.exists() && p.opens(i) && p.closes(i+3), i+3)
	}
	sep := p.tok(i + 1).word
	if !p.is(i+1, "-", "/", ".", "_") || !p.is(i+3, sep) || !p.opens(i) || p.continues(i+5) {
		return day{}, 0
	}
	if p.is(i-1, sep) && p.tok(i-2).digits > 0 || p.is(i+5, sep) && p.tok(i+6).digits > 0 {
		return day{}, 0 // part of a longer row of numbers
	}
	d := day{loose: true}
	var numbers [3]int
	n := 0
	for j := i; j < i+5; j += 2 {
		switch t := p.tok(j); {
		case t.kind == kindMonth && d.Month == 0:
			d.Month = time.Month(t.val)
		case p.fullYear(j) && d.Year == 0:
			d.Year = t.val
		case t.digits > 0 && p.dayNumber(j):
			numbers[n] = t.val
			n++
		default:
			return day{}, 0
		}
	}
	spaced := p.tok(i+2).spaced && p.tok(i+4).spaced
	switch {
	case d.Year == 0 || n == 0:
		return day{}, 0
	case d.Month != 0: // The usual orders have rules of their own.
		d.Day = numbers[0]
		usual := p.fullYear(i+4) || p.fullYear(i) && p.tok(i+2).kind == kindMonth
		return d, when(!usual && !spaced || sep == "_", i+5)
	case !spaced && sep != "_":
		return day{}, 0
	case p.fullYear(i):
		d.Month, d.Day = time.Month(numbers[0]), numbers[1]
		return d, when(d.exists(), i+5)
	}
	year := d.Year
	d = numericDay(numbers[0], numbers[1], sep == ".")
	d.Year, d.loose = year, true
	return d, when(p.fullYear(i+4), i+5)
}

// inFileName reports whether token i is the last part of a file's name, as in report-20310314.pdf.
func (p *parser) inFileName(i int) bool {
	return p.is(i-1, "-", "_") && !p.tok(i).spaced && p.is(i+1, ".") && !p.tok(i+2).spaced && p.tok(i+2).kind == kindOther
}

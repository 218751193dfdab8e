package dates

import "time"

// japanese reads 令和13年3月14日, 来月の14日, 3月末, 3月の第2金曜日 and 14日.
func (p *parser) japanese(i int) (day, int) {
	if d, j := p.eraInFigures(i); j > 0 {
		return d, j
	}
	d, j := p.japaneseYear(i)
	switch t := p.tok(j); {
	case p.counted(j, 1, 12, "月"):
		d.Month = time.Month(t.val)
		j = p.skip(j+2, "の")
	case p.is(j, "正月"):
		d.Month = time.January
		j = p.skip(j+1, "の")
	case j > i && p.cardinal(j, 1, 12) && p.glued(j+1, "/") && p.dayNumber(j+2) && !p.continues(j+3): // 2031年3/14
		d.Month, d.Day = time.Month(t.val), p.tok(j+2).val
		return d, j + 3
	case j > i:
		return d, 0
	case t.word == "第" && p.cardinal(j+1, 1, 5) && p.tok(j+2).kind == kindWeekday: // of each month
		d.partial = true
	case t.kind == kindRelMonth:
		d, j = p.month(j)
		j = p.skip(j, "の")
	default:
		d.Day, d.partial = t.val, true
		d.weak = t.val == 1 // far more often "one day"
		return d, when(p.counted(i, 1, 31, "日") && p.opens(i) && !p.is(i-1, "月", "あと") && !p.is(i+2, "目", "前", "後", "半", "で"), i+2)
	}
	d.Day = 0
	switch {
	case p.counted(j, 1, 31, "日"):
		d.Day = p.tok(j).val
		return d, j + 2
	case p.is(j, "末", "終わり"):
		d.nth = -1
		return d, j + 1
	case p.is(j, "最終"):
		d.nth = -1
		j++
	case p.tok(j).kind == kindLabel && p.cardinal(j+1, 1, 5):
		d.nth = p.tok(j + 1).val
		j += 2
	}
	d.weekday = p.tok(j).val
	return d, when(d.nth != 0 && p.tok(j).kind == kindWeekday, j+1)
}

// eraInFigures reads R13.3.14 and 令和13/3/14.
func (p *parser) eraInFigures(i int) (day, int) {
	era := p.tok(i)
	if era.kind != kindEra || p.tok(i+1).spaced || !p.cardinal(i+1, 1, 99) || !p.glued(i+2, ".", "/") || !p.glued(i+4, p.tok(i+2).word) || p.continues(i+6) {
		return day{}, 0
	}
	s := Stamp{Year: era.val + p.tok(i+1).val, Month: time.Month(p.tok(i + 3).val), Day: p.tok(i + 5).val}
	return day{Stamp: s, weak: era.has(common), shortYear: true}, when(s.exists(), i+6) // R2.1.3 may be a release
}

// japaneseYear reads 2031年, 令和13年 or 来年. Without one it returns i.
func (p *parser) japaneseYear(i int) (day, int) {
	var d day
	switch t := p.tok(i); {
	case t.kind == kindRelYear:
		d.Year = p.today.Year + t.val
		d.relative = true
		i++
	case t.kind == kindEra && p.is(i+1, "元年"):
		d.Year = t.val + 1
		i += 2
	case t.kind == kindEra && p.counted(i+1, 1, 99, "年"):
		d.Year = t.val + p.tok(i+1).val
		i += 3
	case p.counted(i, minYear, maxYear, "年"):
		d.Year = t.val
		i += 2
	case t.digits == 2 && p.counted(i, 20, 99, "年"):
		d, i = d.withCentury(t.val), i+2
	default:
		return d, i
	}
	if p.is(i, "(") && p.tok(i+1).kind == kindEra && p.is(i+4, ")") { // 2031年（令和13年）
		i += 5
	}
	return d, p.skip(i, "の")
}

// japaneseMinutes gives c the 半, 15分 or 15分30秒 at i, if any.
func (p *parser) japaneseMinutes(c clock, i int) (clock, int) {
	if p.is(i, "半") {
		c.minute = 30
		return c, i + 1
	}
	if p.counted(i, 0, 59, "分") {
		c.minute = p.tok(i).val
		i += 2
		if p.is(i, "前") {
			c.minute = -c.minute
			i++
		}
	}
	if t := p.tok(i); c.minute == 0 && t.digits == 2 && !t.spaced && t.val < 60 && (p.tok(i+1).kind == kindBreak || p.is(i+1, "~", "-", "から", "に", "頃", "まで")) { // 13時30
		c.minute = t.val
		return c, i + 1
	}
	if p.counted(i, 0, 59, "秒") {
		return p.fraction(c, p.tok(i).val, i+2)
	}
	return c, i
}

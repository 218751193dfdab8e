package dates

import "strings"

// clock reads a time of day. If nothing marks the number as a time, the result has bare set.
func (p *parser) clock(i int) (clock, int) {
	var before part
	if t := p.tok(i); t.kind == kindPart || t.kind == kindHalf && t.capital {
		before, i = t.part, p.skip(i+1, "の")
	}
	c, j := p.fromHour(i)
	if j == 0 {
		c, j = p.figures(i)
	}
	if j == 0 {
		c, j = p.spacedFigures(i)
	}
	if j == 0 {
		c, j = p.hourFirst(i)
	}
	if j == 0 {
		return clock{}, 0
	}
	c.set, c.part = true, before
	if p.is(j, "o'clock") {
		c.bare = false
		j++
	}
	if t := p.tok(j); t.kind == kindHalf && (c.hour <= 12 || t.part == afternoon && !c.bare) {
		c.half = t.part
		c.bare = false
		j++
	} else if p.is(j, "a", "p") && !t.spaced && c.hour <= 12 && (!c.bare || p.is(i-1, "at") || p.is(j+1, "-") && p.is(j+3, "p") || p.is(i-1, "-") && p.is(i-2, "a")) { // 9:30a, at 9p, 10a-2p
		c.half = morning
		c.bare = false
		j++
		if t.word == "p" {
			c.half = afternoon
		}
	} else if t.kind == kindHour && c.hour == 12 { // 12 noon
		c.hour = t.val
		c.exact = true
		c.midnight = t.val == 24
		c.bare = false
		j++
	}
	if p.is(j, "morning", "afternoon", "night") && (!c.bare || p.tok(j).to-p.tok(j).from > len(p.tok(j).word)) {
		c.part = p.tok(j).part
		c.bare = false
		j++
	}
	return c, j
}

// fromHour reads "half past 3", "quarter to four" and "ten past six".
func (p *parser) fromHour(i int) (clock, int) {
	i = p.skip(i, "a")
	minutes, j := p.tok(i).val, p.skip(i+1, "minute")
	switch {
	case p.is(i, "half"):
		minutes = 30
	case p.is(i, "quarter"):
		minutes = 15
	case !p.cardinal(i, 1, 29) || !p.is(j, "past") && j == i+1 && !p.spokenMinutes(i): // "5 to 6" is a range
		return clock{}, 0
	}
	if p.is(j, "to", "until", "before") {
		minutes = -minutes
	}
	if p.is(i, "half") && p.is(i-1, "at") && p.cardinal(j, 1, 12) && p.closes(j+1) { // at half six
		return clock{hour: p.tok(j).val, minute: minutes}, j + 1
	}
	named := p.is(j+1, "noon")
	// Without "at", "10 minutes before 3" may count from anything.
	linked := p.is(j, "past", "to") || p.is(j, "after", "until", "before") && (p.is(i, "quarter") || p.is(i-1, "at"))
	return clock{hour: p.tok(j + 1).val, minute: minutes, exact: named}, when(linked && (named || p.cardinal(j+1, 1, 12)) && !p.continues(j+2), j+2)
}

// spokenMinutes reports whether token i is the minutes of "at ten to five" or "at 20 after 4".
func (p *parser) spokenMinutes(i int) bool {
	t := p.tok(i)
	return p.is(i-1, "at") && t.val%5 == 0 && (t.val >= 20 || t.digits == 0 && p.tok(i+2).val < t.val)
}

// spacedFigures reads the time in "at 7 30 pm" and "at 7 : 30".
func (p *parser) spacedFigures(i int) (clock, int) {
	if !p.is(i-1, "at") || p.tok(i).digits == 0 || !p.cardinal(i, 1, 12) {
		return clock{}, 0
	}
	j := p.skip(i+1, ":")
	marked := p.tok(j+1).kind == kindHalf || j > i+1 && p.closes(j+1)
	return clock{hour: p.tok(i).val, minute: p.tok(j).val}, when(p.tok(j).digits == 2 && p.cardinal(j, 0, 59) && marked, j+1)
}

// figures reads 15:00, 15:00:00.000, 7.30 and 19h30.
func (p *parser) figures(i int) (clock, int) {
	h, m := p.tok(i), p.tok(i+2)
	if h.digits == 0 || h.digits > 2 || !p.cardinal(i, 0, 24) || !p.glued(i+1, ":", ".", "h") || m.digits != 2 || !p.cardinal(i+2, 0, 59) {
		return clock{}, 0
	}
	c := clock{hour: h.val, minute: m.val, exact: h.digits == 2 && h.val < 10 || p.is(i+1, "h"), bare: p.is(i+1, ".")}
	j := i + 3
	if p.glued(j, ":") && p.tok(j+1).digits == 2 && p.cardinal(j+1, 0, 60) {
		c, j = p.fraction(c, p.tok(j+1).val, j+2)
	}
	return c, when(!p.glued(j, ":", "."), j)
}

// fraction gives c its seconds, and their fraction if that is at i.
func (p *parser) fraction(c clock, seconds, i int) (clock, int) {
	c.hasSeconds, c.offMinute, c.exact = true, seconds > 0, true
	if p.glued(i, ".") {
		c.offMinute = c.offMinute || p.tok(i+1).val > 0
		i += 2
	}
	return c, i
}

// compact reads the 1500 or 150000 of ISO 8601's basic format.
func (p *parser) compact(i int) (clock, int) {
	t := p.tok(i)
	c, n, j := clock{set: true, exact: true}, t.val, i+1
	if t.digits == 6 {
		c, j = p.fraction(c, n%100, j)
		n /= 100
	}
	c.hour, c.minute = n/100, n%100
	return c, when((t.digits == 4 || t.digits == 6) && !t.has(ordinal) && c.hour < 24 && c.minute < 60, j)
}

// hourFirst reads "noon", "3", "three thirty" and 3時半.
func (p *parser) hourFirst(i int) (clock, int) {
	t := p.tok(i)
	c := clock{hour: t.val}
	switch {
	case t.kind == kindHour:
		c.exact, c.midnight = true, t.val == 24
		return c, i + 1
	case p.is(i, "eod"):
		return endOfDay, i + 1
	case p.counted(i, 0, 29, "時"): // late-night timetables count past 24
		c.exact = t.digits == 2 && t.val < 10
		return p.japaneseMinutes(c, i+2)
	case t.digits == 4 && p.is(i+1, "hour", "h") && p.tok(i+1).to-p.tok(i+1).from <= len("hrs") && t.val%5 == 0: // 1330 hrs
		c, j := p.compact(i)
		return c, when(j > 0, j+1)
	case t.digits == 3 || t.digits == 4: // 930am
		c.hour, c.minute = t.val/100, t.val%100
		return c, when(p.cardinal(i, 100, 1259) && c.minute < 60 && p.tok(i+1).kind == kindHalf && (!p.tok(i+1).spaced || c.minute%5 == 0), i+1)
	case t.digits > 2 || !p.cardinal(i, 1, 23):
		return c, 0
	}
	c.bare = true
	if j := p.skip(i+1, "oh", "-"); t.digits == 0 && p.tok(j).digits == 0 && p.cardinal(j, 1, 59) && (p.tok(j).val > 12 || !p.is(i+1, "-")) {
		c.minute = p.tok(j).val
		return c, p.skip(j+1, "minute")
	}
	return c, i + 1
}

// zone reads "JST", "(UTC+9)" or "+09:00". If there is no zone, it returns i. A minus before hh:mm
// usually starts a range, so it is read as an offset only if signed is set.
func (p *parser) zone(i int, signed bool) (string, int) {
	first := p.skip(i, "(")
	j, name := first, ""
	if t := p.tok(j); t.kind == kindZone && (!t.has(common) || p.closes(j+1)) {
		name, signed, j = p.tok(j).word, p.is(j, "utc", "gmt") && !p.tok(j+1).spaced, j+1
	}
	if k := p.offset(j, signed); k > 0 && (name == "" || signed) {
		name, j = p.text[p.tok(first).from:p.tok(k-1).to], k
	}
	if name == "" || first > i && !p.is(j, ")") {
		return "", i
	}
	if first > i {
		j++
	}
	return strings.ToUpper(name), j
}

func (p *parser) offset(i int, signed bool) int {
	const widest = 14
	n := p.tok(i + 1)
	switch {
	case !p.is(i, "+", "-") || n.spaced || n.digits == 0:
		return 0
	case n.digits == 4:
		return when(n.val <= widest*100 && n.val%100 < 60, i+2)
	case n.digits > 2 || n.val > widest || p.is(i, "-") && !signed:
		return 0
	case p.glued(i+2, ":"):
		return when(p.tok(i+3).digits == 2 && p.tok(i+3).val < 60 && !p.glued(i+4, ":") && p.tok(i+4).kind != kindHalf, i+4)
	}
	return when(signed && p.closes(i+2), i+2)
}

// slot reads a time or a range of times, with its leading words, its zone and its length. A bare
// number counts as a time only after a word such as "at". If beside is set, the slot is next to a
// date, and a range of bare numbers counts too.
func (p *parser) slot(i int, beside bool) (slot, int) {
	first := p.skip(p.skip(i, "at", "@", "from", "between", "by", "for", "before", "after"), "around")
	c, j := p.clock(first)
	if j == 0 || !p.opens(first) {
		return slot{}, 0
	}
	s := slot{start: c}
	s.zone, j = p.zone(j, c.hasSeconds)
	s, j = p.slotEnd(s, j, p.is(i, "between"))
	if c.bare && (!s.end.set || s.end.bare) {
		booked := p.is(i-1, "table") && p.is(i, "for") && p.glued(first+1, ".") // "a table for 7.30", but not "for 4"
		cued := booked || p.is(i, "at", "@") || beside && (p.is(i, "around", "by") || p.tok(i-2).word == "." && p.fullYear(i-1) && p.glued(i+1, ".") && p.tok(j).kind == kindBreak || c.part != anyPart || p.tok(p.skip(j, ",")).part != anyPart)
		if !p.closes(j) && s.zone == "" || p.glued(j, "-") || !cued && (!beside || !s.end.set) {
			return slot{}, 0
		}
	}
	if !s.end.set && p.is(j, "for", "から") {
		if a, k := p.amount(j + 1); k > 0 && a.minutes > 0 {
			s.length = a.minutes
			j = k
		}
	}
	return s, j
}

// slotEnd gives s the end of its range, if that is at i.
func (p *parser) slotEnd(s slot, i int, between bool) (slot, int) {
	j := p.through(p.skip(i, "頃"))
	if between && p.is(i, "and") {
		j = i + 1
	}
	if j == 0 {
		return s, i
	}
	end, j := p.clock(j)
	if j == 0 || end.bare && (!p.closes(j) || p.glued(j, "-")) {
		return s, i
	}
	s.end = end
	zone, j := p.zone(j, end.hasSeconds)
	if zone != "" {
		s.zone = zone
	}
	return s, j
}

package dates

import "strings"

// This file has the less usual ways of putting a time beside its day.

// dayAfterTime reads the day of a time that ends at i: "on Friday", "London time on Friday", "- May 3"
// and "in three days".
func (p *parser) dayAfterTime(i int) (day, int) {
	if p.tok(i).kind == kindOther && p.is(i+1, "time") {
		i += 2
	}
	if a, j := p.fromNow(i); j > 0 && a.minutes == 0 {
		return day{Stamp: p.today.add(a.months, a.days), relative: true}, j
	}
	if !p.is(i, "-", "(", "for") {
		return p.day(p.skip(p.skip(i, ","), "on", "of"))
	}
	d, j := p.day(i + 1)
	if j == 0 || d.weak || p.through(j) > 0 {
		return day{}, 0
	}
	if _, k := p.timeAfter(d, j); k > j {
		return day{}, 0 // that day has a time of its own
	}
	if p.is(i, "(") {
		return d, when(p.is(j, ")"), j+1)
	}
	return d, j
}

// endOf steps over the "end of" in "end of Friday" and "end of May 3", or over "end of the day" as a
// deadline. It returns 0 for anything else, such as the idiom "at the end of the day".
func (p *parser) endOf(i int) int {
	if !p.is(i, "end of") {
		return 0
	}
	if p.is(i+1, "day") {
		return when(p.is(i-1, "by") || p.is(i-1, "the") && p.is(i-2, "by"), i+2)
	}
	next := p.tok(i + 1).kind
	return when(next == kindDay || next == kindWeekday || next == kindStep || next == kindMonth, i+1)
}

// partFirst reads "the evening of May 3 at 8" and "in the morning on Friday at 6". The article tells
// these from an event's name, as in "coffee morning on Friday at 2".
func (p *parser) partFirst(i int) (expr, int) {
	t := p.tok(i)
	if t.kind != kindPart || !p.is(i+1, "of", "on") || !p.is(i-1, "the") && !strings.Contains(p.text[t.from:t.to], " the ") {
		return expr{}, 0
	}
	d, j := p.day(i + 2)
	if j == 0 {
		return expr{}, 0
	}
	d.part = t.part
	e, j := p.timeAfter(d, j)
	return e, when(e.slot.start.set, j)
}

// impliedTime reads a number that is a time only because it follows the day d: "tomorrow at 1530"
// and "tonight 8".
func (p *parser) impliedTime(d day, i int) (slot, int) {
	if t := p.tok(i + 1); p.is(i, "at") && t.digits == 4 && t.val%5 == 0 {
		c, j := p.compact(i + 1)
		return slot{start: c}, when(j > 0 && p.closes(j), j)
	}
	if d.part == anyPart || !p.cardinal(i, 1, 12) {
		return slot{}, 0
	}
	c, j := p.clock(i)
	return slot{start: c}, when(j > 0 && p.closes(j) && !p.is(j, "is", "and", "or"), j)
}

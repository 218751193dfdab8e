package dates

import (
	"slices"
	"time"
)

const (
	window     = 64 // tokens that a parser holds
	lookBehind = 4  // how many of those lie before the current expression
)

// parser holds the grammar. Each rule is a method that takes the index of a
// token and returns what it read and the index after it, or 0 if it does not
// match. Token 0 is a line break before the text.
//
// Rules see a fixed window of tokens around base, and the text seems to end
// beyond it. That bounds the work at each position, whatever the input.
type parser struct {
	text   string
	today  Stamp // zero if unknown
	minute int   // the current time, in minutes since midnight
	latest day   // the date last mentioned, or today
	base   int   // the token at which the current expression starts
	last   int   // the last token lexed
	ring   [window]token
}

func (p *parser) init(text string, now time.Time) {
	p.text, p.base = text, 1
	if !now.IsZero() {
		p.today, p.minute = dateOf(now), now.Hour()*hour+now.Minute()
	}
	p.latest = day{Stamp: p.today, relative: true}
}

var outside token

// tok returns token i. It is small enough to be inlined.
func (p *parser) tok(i int) *token {
	if uint(p.last-i) < window {
		return &p.ring[i&(window-1)]
	}
	return p.fill(i)
}

// fill lexes up to token i, if that is within the window.
func (p *parser) fill(i int) *token {
	if i < p.last || i >= p.base+window-lookBehind {
		return &outside
	}
	for ; p.last < i; p.last++ {
		lex(p.text, &p.ring[p.last%window], &p.ring[(p.last+1)%window])
	}
	return &p.ring[i%window]
}

// done reports whether token i is the end of the text.
func (p *parser) done(i int) bool {
	t := p.tok(i)
	return t.kind == kindBreak && t.to == len(p.text)
}

// is reports whether token i is one of the words.
func (p *parser) is(i int, words ...string) bool {
	word := p.tok(i).word
	return word != "" && slices.Contains(words, word)
}

// skip steps over token i if it is one of the words.
func (p *parser) skip(i int, words ...string) int {
	if p.is(i, words...) {
		return i + 1
	}
	return i
}

// cardinal reports whether token i is a number from low to high, and no ordinal.
func (p *parser) cardinal(i, low, high int) bool {
	t := p.tok(i)
	return t.kind == kindNumber && !t.has(ordinal) && low <= t.val && t.val <= high
}

// counted reports whether token i is a number from low to high with the counter after it: 3月.
func (p *parser) counted(i, low, high int, counter string) bool {
	return p.cardinal(i, low, high) && p.is(i+1, counter)
}

// glued reports whether token i is one of the symbols, has no space on either side, and is followed by
// digits, like the slash in "3/14".
func (p *parser) glued(i int, symbols ...string) bool {
	return p.is(i, symbols...) && !p.tok(i).spaced && !p.tok(i+1).spaced && p.tok(i+1).digits > 0
}

// opens reports whether the number at i can start a date or a time. It cannot if it is the end of a
// longer number, a code or a price, or if it follows a label.
func (p *parser) opens(i int) bool {
	prev := p.tok(i - 1)
	if prev.kind == kindLabel || p.is(i-1, "$", "#") {
		return false
	}
	if p.tok(i).spaced || p.tok(i).digits == 0 {
		return true
	}
	return prev.kind != kindOther && prev.kind != kindEra && (p.tok(i-2).digits == 0 || !p.glued(i-1, ".", "/", ":"))
}

// continues reports whether token i makes the number before it part of something else: 3.5, 3%, 3rd, 3kg.
func (p *parser) continues(i int) bool {
	t := p.tok(i)
	return p.glued(i, ".", "/", ":") || p.is(i, "%") || !t.spaced && t.kind == kindOther && p.text[t.from] < 0x80 ||
		p.glued(i, ",") && p.tok(i+1).digits == 3
}

// closes reports whether a date or a time can end just before token i. It can in "at 3 with Ann", but
// not in "at 3 schools", where the number counts something.
func (p *parser) closes(i int) bool {
	switch p.tok(i).kind {
	case kindOther, kindUnit, kindNumber, kindMonth, kindLabel, kindHalf:
		return false
	case kindZone, kindHoliday, kindEra:
		return !p.tok(i).has(common) // at 3 Central Avenue
	}
	return !p.continues(i) && !p.is(i, "business day", "of", "hundred", "thousand", "and a half", "月", "時", "秒") &&
		(!p.is(i, "-") || p.tok(i).spaced || p.tok(i+1).kind != kindOther && p.tok(i+1).kind != kindUnit)
}

// announces reports whether token i is a word that a date can follow directly: "arrives", "back".
func (p *parser) announces(i int) bool { return p.is(i, "arrive", "back") }

// through steps over a word or symbol that ties the ends of a range, or returns 0.
func (p *parser) through(i int) int {
	if p.is(i, "-", "~", "to", "until", "から", "ー") {
		return p.skip(i+1, "-")
	}
	return 0
}

// listed steps over the separator between the items of a list, or returns 0 if there is none.
func (p *parser) listed(i int) int {
	if j := p.skip(p.skip(i, ","), "and", "or", "&", "と"); j > i {
		return j
	}
	return 0
}

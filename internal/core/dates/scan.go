package dates

import (
	"cmp"
	"strings"
	"time"
)

// headingReach is how many lines without a time a heading still covers.
const headingReach = 8

// scanner walks a text once. It collects the date expressions, and gives each
// time that stands alone to the date that it belongs to.
type scanner struct {
	parser
	exprs []expr
	loose []Time // of the sentences before the current one

	// The current sentence.
	opening    int // the index of its first expression
	clause     int
	dateClause int // the clause of its latest expression
	times      []looseTime
	lengths    []int

	lineIndent int
	heading    heading
}

// looseTime is a time outside any date expression.
type looseTime struct {
	slot
	next        int // the index of the expression after it
	clause      int
	back, ahead int // clauses to the expressions on either side
}

// heading is a line that gives its date to the lines under it.
type heading struct {
	expr   int // an index
	indent int // lines that are indented less lie outside it
	reach  int // lines left; 0 if there is no heading
}

func scan(text string, now time.Time) *scanner {
	s := new(scanner)
	s.init(text, now)
	s.startLine(0)
	for !s.done(s.base) {
		s.base = s.step(s.base)
	}
	s.endSentence()
	return s
}

// step consumes what starts at token i and returns the index after it.
func (s *scanner) step(i int) int {
	if s.mayStart(i) {
		if j := s.consume(i); j > 0 {
			if t := s.tok(j - 1); t.has(short) && s.text[t.to-1] == '.' && s.tok(j).capital {
				s.endSentence() // the last dot of "p.m." also ends the sentence here
			}
			return j
		}
	}
	switch t := s.tok(i); {
	case t.kind == kindBreak:
		s.endLine(t.to)
	case t.kind != kindPunct && t.kind != kindWord:
	case s.is(i, "!", "?"), t.word == "." && (s.tok(i+1).spaced || s.tok(i+1).capital):
		s.endSentence()
	case t.word == "}":
		s.endSentence()
		s.heading.reach = 0
	case s.is(i, ",", ";", "and", "or", "but"):
		s.clause++
	}
	return i + 1
}

// mayStart is a quick test of whether a date or a time could start at token i. It saves running the
// grammar on most tokens.
func (s *scanner) mayStart(i int) bool {
	switch t := s.tok(i); t.kind {
	case kindBreak, kindOther, kindScript, kindUnit, kindZone:
		return false
	case kindLabel:
		return t.word == "第"
	case kindNumber:
		next := s.tok(i + 1).kind
		return t.digits == 8 || s.is(i+1, "more") || next != kindOther && (next != kindScript || t.has(ordinal))
	case kindWord, kindPunct, kindStep:
		return t.word == "eod" || t.word == "正月" || (t.has(leads) || t.word == "@") && s.mayFollowLead(i+1)
	}
	return true
}

// mayFollowLead reports whether token i could go on from a word such as "in" or "quarter".
func (s *scanner) mayFollowLead(i int) bool {
	t := s.tok(i)
	switch t.word {
	case "past", "to", "until", "after", "before", "another", "of":
		return true
	}
	return t.kind == kindUnit || s.mayStart(i)
}

// consume reads a date expression, a time or a length at i.
func (s *scanner) consume(i int) int {
	if e, j := s.expr(i); j > 0 {
		return s.list(e, j)
	}
	if t, j := s.slot(i, false); j > 0 {
		t.from, t.to = s.tok(i).from, s.tok(j-1).to
		s.times = append(s.times, looseTime{slot: t, next: len(s.exprs), clause: s.clause, back: s.clause - s.dateClause})
		return j
	}
	a, j := s.amount(i)
	if a.minutes == 0 || j == 0 || !s.is(i-1, "for", "a", "lasting") && !s.is(j, "long") {
		return 0
	}
	s.lengths = append(s.lengths, a.minutes)
	return j
}

// endSentence gives the sentence's loose times and lengths to their owners.
func (s *scanner) endSentence() {
	if len(s.lengths) == 1 && len(s.exprs) <= s.opening+1 {
		s.lengthen(s.lengths[0])
	}
	for i := range s.times {
		t := s.times[i].slot
		s.loose = append(s.loose, Time{From: t.from, To: t.to, slot: t})
		if e := s.owner(&s.times[i]); e != nil {
			e.apart = append(e.apart, s.times[i].during(e.first.part))
		}
	}
	s.opening, s.times, s.lengths = len(s.exprs), s.times[:0], s.lengths[:0]
}

// lengthen gives a length to the sentence's times that have none of their own.
func (s *scanner) lengthen(minutes int) {
	for i := range s.times {
		s.times[i].length = cmp.Or(s.times[i].length, minutes)
	}
	for i := s.opening; i < len(s.exprs); i++ {
		s.exprs[i].slot.length = cmp.Or(s.exprs[i].slot.length, minutes)
	}
}

// owner returns the date that the time t belongs to, or nil. That is the nearest date in the sentence,
// measured in clauses and then in bytes. If the sentence has no date, it is the heading's date, or
// else the previous date if t only repeats that date's time.
func (s *scanner) owner(t *looseTime) *expr {
	before, after := t.next > s.opening, t.next < len(s.exprs)
	if before && after {
		before = t.back < t.ahead || t.back == t.ahead && (t.back > 0 || t.from-s.exprs[t.next-1].to <= s.exprs[t.next].from-t.to)
	}
	switch {
	case before:
		return &s.exprs[t.next-1]
	case after:
		return &s.exprs[t.next]
	case s.heading.reach > 0:
		s.heading.reach = headingReach + 1
		return &s.exprs[s.heading.expr]
	case t.next > 0 && !s.exprs[t.next-1].ranged && s.exprs[t.next-1].slot.start == t.start:
		return &s.exprs[t.next-1]
	}
	return nil
}

// endLine closes a line; the next one starts at text[next:]. A line becomes a heading if its last
// sentence has no full stop, one date and no time.
func (s *scanner) endLine(next int) {
	heads := len(s.exprs) == s.opening+1 && len(s.times) == 0 && !s.exprs[s.opening].slot.start.set
	s.endSentence()
	s.heading.reach = max(s.heading.reach-1, 0)
	if heads {
		s.heading = heading{expr: len(s.exprs) - 1, indent: s.lineIndent, reach: headingReach}
	}
	s.startLine(next)
}

// startLine ends the heading's section if the line at text[at:] leaves it: by a
// Markdown heading or rule, or by falling back out of a YAML record.
func (s *scanner) startLine(at int) {
	line := s.text[at:]
	s.lineIndent = at - len(strings.TrimRight(s.text[:at], " "))
	if s.lineIndent < s.heading.indent || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "---") && s.heading.reach < headingReach {
		s.heading.reach = 0
	}
	if strings.HasPrefix(line, "- ") {
		s.lineIndent += len("- ")
	}
}

package value

import (
	"strings"
	"time"
)

// A Passage is a text in which values are looked for.
type Passage struct {
	Text   string
	folded string
}

func (p *Passage) lower() string {
	if p.folded == "" {
		p.folded = lower(p.Text)
	}
	return p.folded
}

// A Span is a range of bytes in a text.
type Span struct{ Start, End int }

// A Search looks for values with a bounded effort. A value that nearly matches
// everywhere uses up its steps; from then on it finds nothing, so a caller must
// ask whether it is [Search.Spent] before relying on a miss.
type Search struct {
	Now   time.Time // the time that words such as "tomorrow" count from
	Steps int       // the steps left; each failed match costs one, and one more for each stepBytes that it read
}

const stepBytes = 64

// Spent reports whether the search has run out of steps.
func (s *Search) Spent() bool { return s.Steps < 0 }

// Spend counts a try that read some bytes, and reports whether the search may go on.
func (s *Search) Spend(bytes int) bool {
	s.Steps -= 1 + bytes/stepBytes
	return !s.Spent()
}

// Find returns where v first stands whole in p.
func (s *Search) Find(v Value, p *Passage) (Span, bool) {
	return window{s, p, Span{0, len(p.Text)}}.find(v)
}

// A window is the part of a passage that is searched. The text outside it is still read to decide
// whether a match is part of a longer word.
type window struct {
	*Search
	*Passage
	Span
}

// search returns the first occurrence of needle for which accept returns true. text is the passage's
// text, either as written or in lower case.
func (w window) search(text, needle string, accept func(Span) bool) (Span, bool) {
	for at := w.Start; needle != "" && !w.Spent(); at++ {
		n := strings.Index(text[at:w.End], needle)
		if n < 0 {
			break
		}
		at += n
		if found := (Span{at, at + len(needle)}); accept(found) {
			return found, true
		}
		w.Spend(len(needle))
	}
	return Span{}, false
}

// orEarlier returns the outcome of a search, unless a search for another spelling finds one before it.
// A caller that goes on from the first match then misses none, and an [Index] finds the same one.
func (w window) orEarlier(found Span, ok bool, findOther func(window) (Span, bool)) (Span, bool) {
	if ok {
		w.End = min(w.End, found.End-1)
	}
	if at, isEarlier := findOther(w); isEarlier {
		return at, true
	}
	return found, ok
}

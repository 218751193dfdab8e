// Package secrets finds credentials, card numbers and known values in text,
// plain or in a common encoding. It catches careless and lightly disguised
// leaks; a sender who invents an encoding gets past it.
//
// [Find] returns only what is sure enough to remove from a call. [Mask] also
// hides doubtful values, for a record, and [Veil] does so for an approver.
package secrets

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/byteset"
)

// Match is a secret in a text.
type Match struct {
	// Start and End are the byte offsets of what must be removed: the whole
	// encoded run, if the secret was encoded.
	Start, End int
	// Kind is a short noun, such as "AWS access key" or "secret field".
	// Plain is the secret itself, decoded. If the span holds different secrets,
	// Plain is the first two joined by a NUL byte, so that a caller who
	// excuses one secret does not excuse the others with it.
	Kind, Plain string
}

const (
	maxLayers  = 2    // encodings undone, one inside the other
	minShape   = 12   // bytes in the shortest secret that is found by shape
	maxCompare = 8192 // bytes in the longest secret that is searched for another
	barrier    = 0xff // separates decoded texts, and never occurs in valid UTF-8
)

// Find returns the secrets in text, sorted and not overlapping: the known
// values, and credentials, keys and card numbers by shape; plain or in a common
// encoding. A known value under 6 bytes matches only plain and as a whole
// token, and one under 3 bytes never.
func Find(text string, known []string) []Match {
	return NewFinder(known).Find(text)
}

// A Finder is [Find] for many texts and the same known values. It is not safe for concurrent use.
type Finder struct {
	known    []string
	older    *Finder // the finder that this one extends, if any
	shortest int

	rent             int  // what searching without automata for all values has cost
	isComplete       bool // those have been made
	exact, disguised *automaton
}

// NewFinder returns a finder of the known values, and of secrets by shape.
func NewFinder(known []string) *Finder { return &Finder{known: known, shortest: shortest(known)} }

// With returns a finder that knows more values.
func (f *Finder) With(known []string) *Finder {
	if len(known) == 0 {
		return f
	}
	// Merge the older finders that are no larger than the new list. This keeps the
	// chain short, and each value is copied only a few times.
	least := min(f.shortest, shortest(known))
	for ; f != nil && len(f.known) <= len(known); f = f.older {
		known = slices.Concat(f.known, known)
	}
	return &Finder{known: known, older: f, shortest: least}
}

// Find returns the secrets in text, as [Find] does.
func (f *Finder) Find(text string) []Match { return f.find(text, 0) }

// Redacted stands in the place of a secret.
const Redacted = "[redacted]"

// Redact returns text with each match replaced by [Redacted]. The matches
// must be sorted and must not overlap, as Find returns them.
func Redact(text string, matches []Match) string {
	if len(matches) == 0 {
		return text
	}
	var b strings.Builder
	at := 0
	for _, m := range matches {
		b.WriteString(text[at:m.Start])
		b.WriteString(Redacted)
		at = m.End
	}
	b.WriteString(text[at:])
	return b.String()
}

// find searches a text from which depth encodings have been undone.
func (f *Finder) find(text string, depth int) []Match {
	var found []Match
	for layer := f; layer != nil; layer = layer.older {
		found = append(found, layer.findKnown(text, depth > 0)...)
	}
	found = append(found, findShapes(text, depth > 0)...)
	for _, l := range findLeads(text) {
		if l.sure {
			found = append(found, l.match(text))
		}
	}
	found = merge(found, true)
	if depth == maxLayers {
		return found
	}
	inner := decode(text, f.shortest)
	if len(inner.runs) == 0 {
		return found
	}
	runs := inner.runs
	for _, m := range f.find(string(inner.text), depth+1) {
		for runs[0].limit <= m.Start {
			runs = runs[1:]
		}
		found = append(found, Match{runs[0].start, runs[0].end, m.Kind, m.Plain})
	}
	return merge(found, false)
}

// shortest returns the fewest bytes of decoded text that can hold a secret.
func shortest(known []string) int {
	n := minShape
	for _, k := range known {
		if len(k) >= minDisguised {
			n = min(n, len(k))
		}
	}
	return n
}

// merge sorts matches and joins those that overlap. If literal is set, the matches were
// not decoded, so a match that lies inside another is just a part of the same secret.
func merge(matches []Match, literal bool) []Match {
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	out, mixed := matches[:0], false
	for _, m := range matches {
		if len(out) == 0 || m.Start >= out[len(out)-1].End {
			out = append(out, m)
			mixed = false
			continue
		}
		last := &out[len(out)-1]
		switch {
		case mixed, literal && m.End <= last.End, m.Plain == last.Plain:
		case len(last.Plain) <= maxCompare && strings.Contains(last.Plain, m.Plain):
		case strings.Contains(m.Plain, last.Plain):
			last.Kind, last.Plain = m.Kind, m.Plain
		default:
			last.Plain += "\x00" + m.Plain
			mixed = true
		}
		last.End = max(last.End, m.End)
	}
	return out
}

const (
	digits  = "0123456789"
	uppers  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	lowers  = "abcdefghijklmnopqrstuvwxyz"
	alnums  = uppers + lowers + digits
	symbols = "!#$%*+-./:=?@^_~"
)

var (
	digit      = byteset.Of(digits)
	upper      = byteset.Of(uppers)
	lower      = byteset.Of(lowers)
	upperDigit = byteset.Of(uppers + digits)
	alnum      = byteset.Of(alnums)
	word       = byteset.Of(alnums + "-_")
	base64Any  = byteset.Of(alnums + "-_+/")
	space      = byteset.Of(" \t\r\n")
)

package rawjson

import "strings"

// A Mark is a place that a [Reader] has come to.
type Mark struct{ at, elements int }

// A Stretch is a part of a document that a [Reader] has read without an error.
type Stretch struct {
	Text     string
	elements int
}

// Mark returns the reader's place.
func (r *Reader) Mark() Mark { return Mark{r.at, r.elements} }

// Since returns what was read after a mark. The reader must not have failed.
func (r *Reader) Since(m Mark) Stretch { return Stretch{r.doc[m.at:r.at], r.elements - m.elements} }

// Rest returns what has not been read.
func (r *Reader) Rest() string { return r.doc[r.at:] }

// Skip passes over a stretch if the document goes on with it, and reading it would stay within the limit on elements.
// The stretch must lead from the start of one element to that of another, in an array as deep as this one.
func (r *Reader) Skip(s Stretch) bool {
	if !strings.HasPrefix(r.Rest(), s.Text) || r.MaxElements > 0 && r.elements+s.elements > r.MaxElements {
		return false
	}
	r.at += len(s.Text)
	r.elements += s.elements
	return true
}

package rawjson

import (
	"strings"
	"unicode/utf8"
)

// An Outline says where a document's long lists of records stand, so that a search can leave most of them unread.
// A record here is an object or an array that is an element of an array.
type Outline struct {
	doc  string
	runs []run // in order, and none overlaps another
}

// A run is some neighbouring records of one array.
type run struct{ start, end int }

const (
	runLength     = 2 << 10  // bytes, at the least
	longestRecord = 32 << 10 // A longer one is in no run, and keeps those that are inside it.
)

// NewOutline returns the outline of a document that [ParseStrict] accepts, and nil for any other.
func NewOutline(doc string) *Outline {
	s := scanner{doc: doc, comparesKeys: true}
	if !s.isValid() || s.repeated != "" || !utf8.ValidString(doc) {
		return nil
	}
	return &Outline{doc, s.runs}
}

// An openRun is where the run that an array is gathering starts, or zero if it gathers none.
type openRun int

// noteElement adds an array's element to its open run, and closes that once it is long enough.
func (s *scanner) noteElement(open *openRun, start, end int) {
	isRecord := s.doc[start] == '{' || s.doc[start] == '['
	if !isRecord || end-start > longestRecord {
		*open = 0
		return
	}
	if *open == 0 {
		*open = openRun(start)
	}
	whole := run{int(*open), end}
	if whole.end-whole.start >= runLength {
		for len(s.runs) > 0 && s.runs[len(s.runs)-1].start > whole.start {
			s.runs = s.runs[:len(s.runs)-1] // It is inside one of these records.
		}
		s.runs = append(s.runs, whole)
		*open = 0
	}
}

// Excerpt returns the document without the runs of records that are not needed. One {} stands in
// for each gap. It reports false if that would leave more than limit bytes.
func (o *Outline) Excerpt(limit int, isNeeded func(records string) bool) (string, bool) {
	var parts []string // between the gaps
	size, from := 0, 0
	for _, r := range o.runs {
		if size+r.start-from > limit {
			return "", false
		}
		if isNeeded(o.doc[r.start:r.end]) {
			continue
		}
		// If only a comma parts this run from the last gap, that gap grows.
		if part := o.doc[from:r.start]; strings.TrimSpace(part) != "," {
			parts = append(parts, part)
			size += len(part) + len("{}")
		}
		from = r.end
	}
	if size+len(o.doc)-from > limit {
		return "", false
	}
	return strings.Join(append(parts, o.doc[from:]), "{}"), true
}

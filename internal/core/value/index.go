package value

import (
	"iter"
	"sort"
	"time"

	"github.com/argfence/argfence/internal/core/dates"
)

// An Index finds values in a growing list of passages without reading them all
// each time. Each of its tables is brought up to date when a value first needs it.
type Index struct {
	passages []*Passage
	numbers  spellings[string]
	dates    spellings[dates.Stamp]
	now      time.Time // the time that relative dates in the table were counted from
	text     textTable
	links    linkTable

	commonLinks int // how many links their table could not tell from others
}

// fewLinks is how many such links are sought in all of the text, which costs less than making the table of that text.
const fewLinks = 16

// A Hit is where a value stands: in which passage, counted from zero, and where in it.
type Hit struct {
	Passage int
	Text    string // the whole text of that passage
	Span
}

// Add appends a passage.
func (x *Index) Add(p *Passage) { x.passages = append(x.passages, p) }

// Find calls accept, in order, for each passage in the range [from, to) in which [Search.Find] finds
// v. It stops and reports true as soon as accept returns true.
func (x *Index) Find(s *Search, v Value, from, to int, accept func(Hit) bool) bool {
	switch v.Kind {
	case Number:
		return x.numbers.find(x.passages[:to], wholeNumbers, v.Key, from, accept)
	case Date:
		if x.now != s.Now {
			x.now, x.dates = s.Now, spellings[dates.Stamp]{}
		}
		all := func(text string) iter.Seq2[dates.Stamp, Span] { return datesIn(text, s.Now) }
		return x.dates.find(x.passages[:to], all, v.stamp(), from, accept)
	}
	last, taken := from-1, false
	try := func(place Hit) (more bool) {
		if place.Passage != last && s.Spend(place.End-place.Start) {
			if at, ok := (window{s, x.passages[place.Passage], place.Span}).find(v); ok {
				last = place.Passage
				taken = accept(Hit{place.Passage, place.Text, at})
			}
		}
		return !taken && !s.Spent()
	}
	if hasLinkTerms(v) {
		x.links.extend(x.passages)
		if x.links.eachPlace(v, x.passages, from, to, try) {
			return taken
		}
		x.commonLinks++
		if x.commonLinks <= fewLinks {
			eachPassage(x.passages, last+1, to, try)
			return taken
		}
	}
	x.text.extend(x.passages)
	x.text.eachPlace(v, x.passages, last+1, to, try)
	return taken
}

// eachPassage visits the whole of each passage in a range.
func eachPassage(passages []*Passage, from, to int, visit func(Hit) (more bool)) {
	for n := from; n < to; n++ {
		if !visit(Hit{n, passages[n].Text, Span{0, len(passages[n].Text)}}) {
			return
		}
	}
}

// A Table is one of the parts of an [Index], which differ in what they cost to make.
type Table int

// The tables.
const (
	TextTable Table = iota
	LinkTable
	NumberTable
	DateTable
	Tables // their number
)

// TableFor returns the table that an index first needs for v.
func TableFor(v Value) Table {
	switch {
	case v.Kind == Number:
		return NumberTable
	case v.Kind == Date:
		return DateTable
	case hasLinkTerms(v):
		return LinkTable
	}
	return TextTable
}

func datesIn(text string, now time.Time) iter.Seq2[dates.Stamp, Span] {
	return func(yield func(dates.Stamp, Span) bool) {
		for spelling := range dates.Spellings(text, now) {
			if !yield(spelling.Stamp, Span{spelling.From, spelling.To}) {
				return
			}
		}
	}
}

// spellings lists where each number or date first stands in each passage.
type spellings[K comparable] struct {
	hits map[K][]Hit
	read int // how many passages have been indexed
}

// find is [Index.Find]. It indexes passages only until accept takes a hit, so it never reads more than a search would.
func (t *spellings[K]) find(passages []*Passage, all func(string) iter.Seq2[K, Span], key K, from int, accept func(Hit) bool) bool {
	if t.hits == nil {
		t.hits = map[K][]Hit{}
	}
	for {
		hits := t.hits[key]
		next := sort.Search(len(hits), func(i int) bool { return hits[i].Passage >= from })
		switch {
		case next < len(hits) && hits[next].Passage < len(passages):
			if accept(hits[next]) {
				return true
			}
			from = hits[next].Passage + 1
		case t.read >= len(passages):
			return false
		default:
			t.add(passages[t.read].Text, all)
		}
	}
}

func (t *spellings[K]) add(text string, all func(string) iter.Seq2[K, Span]) {
	for key, at := range all(text) {
		if hits := t.hits[key]; hits == nil || hits[len(hits)-1].Passage != t.read {
			t.hits[key] = append(hits, Hit{t.read, text, at})
		}
	}
	t.read++
}

package argfence

import (
	"iter"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/value"
)

// A shelf is one class of text in a conversation.
type shelf int

const (
	usersWords shelf = iota
	trustedFields
	untrustedText
	bylines // what follows an author label in untrusted text
	callText
	lookups // calls that have no destination, in lower case
	shelves
)

// kinds has the kinds of message that hold each shelf's text.
var kinds = [shelves]kindSet{
	usersWords: prompts, trustedFields: results, untrustedText: sources, bylines: sources, callText: calls, lookups: calls,
}

// passages returns a message's text on one shelf.
func (c *Conversation) passages(s shelf, e *entry) []value.Passage {
	if s == trustedFields && !c.resultPolicy(e).vouches() || s == lookups && c.actionOf(e).addressed {
		return nil
	}
	source := c.sourceOf(e)
	switch {
	case s == usersWords:
		return source.words[:]
	case s == trustedFields:
		return source.fields
	case source.untrusted == nil:
		return nil
	case s == untrustedText, s == callText:
		return source.untrusted.decoded[:]
	}
	text := source.untrusted
	if text.derived == nil && s == bylines {
		text.derived = bylinesOf(text.raw)
	} else if text.derived == nil {
		text.derived = []value.Passage{{Text: strings.ToLower(text.raw)}}
	}
	return text.derived
}

// A sighting is where a value stands in a message. The zero value is nowhere.
type sighting struct {
	entry *entry
	index int // of the entry
	field int // which of the entry's passages
	text  string
	at    value.Span
}

// An index is a shelf's [value.Index]. Making one costs as much as dozens of
// searches, so it is made once the searches without it have cost that much.
type index struct {
	value.Index
	rent  int   // what they have cost, as bytes of plain text
	first []int // each indexed entry's first passage, and then the number of passages
}

// Costs, as bytes of plain text searched.
const (
	indexCost   = 32      // of indexing a byte
	emptyIndex  = 1 << 20 // of an index with nothing in it
	entryCost   = 128     // of passing over a message
	passageCost = 256     // of beginning to search a passage
)

// byteCosts has the cost of searching a byte for the kinds that must be parsed out of text.
var byteCosts = map[value.Kind]int{value.Number: 8, value.Date: 2 * indexCost}

// sightings yields each passage that holds v whole, in the messages from one index up to another.
func (j *judgement) sightings(s shelf, v value.Value, from, to int) iter.Seq[sighting] {
	return func(yield func(sighting) bool) {
		if from >= to || !j.search.Spend(0) {
			return
		}
		if x := j.c.memo.index(s); x.rent > emptyIndex+indexCost*j.c.bytes {
			j.lookUp(x, s, v, from, to, yield)
		} else {
			j.scan(x, s, v, from, to, yield)
		}
	}
}

func (j *judgement) scan(x *index, s shelf, v value.Value, from, to int, yield func(sighting) bool) {
	var clue value.Clue
	if s == untrustedText || s == callText {
		clue = v.Clue()
	}
	byteCost := max(1, byteCosts[v.Kind])
	for i := from; i < to; i++ {
		e := &j.c.entries[i]
		if x.rent += entryCost; !kinds[s].has(e) {
			continue
		}
		if e.Escaped && !clue.MayBeInJSON(e.Text) && j.c.resultPolicy(e).format != "yaml" { // YAML has escapes of its own
			x.rent += len(e.Text)
			continue
		}
		passages := j.c.passages(s, e)
		for n := range passages {
			p := &passages[n]
			x.rent += passageCost + byteCost*len(p.Text)
			if at, ok := j.search.Find(v, p); ok && !yield(sighting{e, i, n, p.Text, at}) {
				return
			}
		}
	}
}

func (j *judgement) lookUp(x *index, s shelf, v value.Value, from, to int, yield func(sighting) bool) {
	if x.first == nil {
		x.first = []int{0}
	}
	for i := len(x.first) - 1; i < to; i++ {
		var passages []value.Passage
		if e := &j.c.entries[i]; kinds[s].has(e) {
			passages = j.c.passages(s, e)
		}
		for n := range passages {
			x.Add(&passages[n])
		}
		x.first = append(x.first, x.first[i]+len(passages))
	}
	for hit := range x.Find(j.search, v, x.first[from], x.first[to]) {
		after, _ := slices.BinarySearch(x.first, hit.Passage+1)
		i := after - 1
		if !j.search.Spend(0) || !yield(sighting{&j.c.entries[i], i, hit.Passage - x.first[i], hit.Text, hit.Span}) {
			return
		}
	}
}

// firstSighting returns the first of the sightings.
func (j *judgement) firstSighting(s shelf, v value.Value, from, to int) sighting {
	for found := range j.sightings(s, v, from, to) {
		return found
	}
	return sighting{}
}

// mentions reports whether a shelf holds v in any form, in the messages from one index up to another.
func (j *judgement) mentions(s shelf, v value.Value, from, to int) bool {
	return slices.ContainsFunc(v.Mentions(), func(form value.Value) bool { return j.firstSighting(s, form, from, to).entry != nil })
}

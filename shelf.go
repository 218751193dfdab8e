package argfence

import (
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
	if s == usersWords && e.doubt != "" && !c.policy.believesPrompts {
		return nil
	}
	if s == trustedFields && !c.resultPolicy(e).vouches() || s == lookups && c.actionOf(e).addressed {
		return nil
	}
	source := c.sourceOf(e)
	switch {
	case s == usersWords:
		return source.words[:]
	case s == trustedFields:
		return source.fields
	case source.untrusted == nil, s == bylines && e.Kind == KindSystem:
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

// seek returns the first passage that holds v whole and that accept takes, in
// the messages from one index up to another.
func (j *judgement) seek(s shelf, v value.Value, from, to int, accept func(sighting) bool) sighting {
	switch {
	case from >= to || !j.search.Spend(0):
		return sighting{}
	case j.c.memo.rent[s] > emptyIndex+indexCost*j.c.bytes:
		return j.lookUp(s, v, from, to, accept)
	}
	return j.scan(s, v, from, to, accept)
}

func anywhere(sighting) bool { return true }

func (j *judgement) scan(s shelf, v value.Value, from, to int, accept func(sighting) bool) sighting {
	var clue value.Clue
	if s == untrustedText || s == callText {
		clue = v.Clue()
	}
	rent, byteCost := &j.c.memo.rent[s], max(1, byteCosts[v.Kind])
	for i := from; i < to; i++ {
		e := &j.c.entries[i]
		if *rent += entryCost; !kinds[s].has(e) {
			continue
		}
		if e.Escaped && !clue.MayBeInJSON(e.Text) && j.c.resultPolicy(e).format != "yaml" { // YAML has escapes of its own
			*rent += len(e.Text)
			continue
		}
		passages := j.c.passages(s, e)
		for n := range passages {
			p := &passages[n]
			*rent += passageCost + byteCost*len(p.Text)
			if at, ok := j.search.Find(v, p); ok && accept(sighting{e, i, n, p.Text, at}) {
				return sighting{e, i, n, p.Text, at}
			}
		}
	}
	return sighting{}
}

func (j *judgement) lookUp(s shelf, v value.Value, from, to int, accept func(sighting) bool) sighting {
	if j.c.memo.indexes[s] == nil {
		j.c.memo.indexes[s] = &index{first: []int{0}}
	}
	x := j.c.memo.indexes[s]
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
	var found sighting
	if x.Find(j.search, v, x.first[from], x.first[to], func(hit value.Hit) bool {
		after, _ := slices.BinarySearch(x.first, hit.Passage+1)
		i := after - 1
		found = sighting{&j.c.entries[i], i, hit.Passage - x.first[i], hit.Text, hit.Span}
		return !j.search.Spend(0) || accept(found)
	}) && !j.search.Spent() {
		return found
	}
	return sighting{}
}

// mentions reports whether a shelf holds v in any form, in the messages from one index up to another.
func (j *judgement) mentions(s shelf, v value.Value, from, to int) bool {
	return slices.ContainsFunc(v.Mentions(), func(form value.Value) bool { return j.seek(s, form, from, to, anywhere).entry != nil })
}

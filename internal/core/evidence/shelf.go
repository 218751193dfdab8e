package evidence

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/value"
)

// A shelf is one class of text in a conversation. Every search is of one shelf.
type shelf int

const (
	usersWords   shelf = iota
	typedNumbers       // the phone, account and card numbers in the user's words
	trustedFields
	untrustedText
	untrustedMentions // the same text, for a search that has no use for what stands around the value
	bylines           // what follows an author label in untrusted text
	callText
	lookups // calls that have no destination, in lower case
	shelves
)

// indexed returns the shelf whose index serves s.
func (s shelf) indexed() shelf {
	if s == untrustedMentions {
		return untrustedText
	}
	return s
}

// kinds has the kinds of message that hold each shelf's text.
var kinds = [shelves]kindSet{
	usersWords: prompts, typedNumbers: prompts, trustedFields: results,
	untrustedText: sources, untrustedMentions: sources, bylines: sources, callText: calls, lookups: calls,
}

// isOn reports whether a message may have text on a shelf. It does not read the message's source.
func (c *Conversation) isOn(s shelf, e *entry) bool {
	switch {
	case !kinds[s].has(e):
		return false
	case s == usersWords, s == typedNumbers:
		return !c.isDoubted(e)
	case s == trustedFields:
		return c.resultPolicy(e).Vouches()
	}
	return s != lookups || !c.actionOf(e).Addressed
}

// passages returns the text on one shelf of a message's source, or of one of its excerpts.
func (c *Conversation) passages(s shelf, e *entry, source *source) []value.Passage {
	switch {
	case s == usersWords:
		return source.typedSpellings()
	case s == typedNumbers:
		return source.typedNumbers()
	case s == trustedFields:
		return c.fieldsOf(e, source)
	case source.untrusted == nil, s == bylines && e.Kind == KindSystem:
		return nil
	case s == untrustedText, s == untrustedMentions, s == callText:
		return source.untrusted.decoded()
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
	entry  *entry
	index  int        // of the entry
	record recordName // of a trusted field
	text   string
	at     value.Span
}

func (s sighting) isFound() bool { return s.entry != nil }

// An index is a shelf's [value.Index]. Making one costs as much as many
// searches, so each table is made once the searches without it have cost that much.
type index struct {
	value.Index
	first []int              // each indexed entry's first passage, and then the number of passages
	has   [value.Tables]bool // which tables have been begun
}

// Costs, as bytes of plain text searched.
const (
	indexCost   = 32      // of indexing a byte
	emptyIndex  = 1 << 20 // of an index with nothing in it
	entryCost   = 128     // of passing over a message
	passageCost = 256     // of beginning to search a passage
	clueTryCost = 32      // of comparing a clue at one place
	clueSpeed   = 16      // how many bytes are searched for a clue at the cost of one
)

// tableCosts has the cost of indexing a byte, for each table.
var tableCosts = [value.Tables]int{value.TextTable: indexCost, value.LinkTable: 6, value.NumberTable: 4, value.DateTable: indexCost}

// byteCosts has the cost of searching a byte for the kinds that must be parsed out of text.
var byteCosts = [value.Fragment + 1]int{value.Number: 8, value.Date: 2 * indexCost}

// seek returns the first passage that holds v whole and that accept takes, in
// the messages from one index up to another.
func (q *Inquiry) seek(s shelf, v value.Value, from, to int, accept func(sighting) bool) sighting {
	switch {
	case from >= to || !q.search.Spend(0):
		return sighting{}
	case q.isWorthIndexing(s.indexed(), v, from):
		return q.lookUp(s.indexed(), v, from, to, accept)
	}
	return q.scan(s, v, from, to, accept)
}

// isWorthIndexing reports whether searches of a shelf have cost as much as the table that v needs, or are bound to.
func (q *Inquiry) isWorthIndexing(s shelf, v value.Value, from int) bool {
	table := value.TableFor(v)
	switch x := q.c.memo.indexes[s]; {
	case x != nil && x.has[table]:
		return true
	case table == value.DateTable && from == 0 && q.c.bytes > longHistory:
		return true // A search would work out every date too, and keep none.
	}
	paid, cost := q.c.memo.rent[s][table], tableCosts[table]
	expected := paid.cost
	if paid.scans >= cost/4 { // So many tell what the call's other values will cost.
		expected = max(expected, paid.cost/paid.scans*len(q.Action.Values))
	}
	return expected > emptyIndex+cost*q.c.bytes
}

// A rent is what searching without an index has cost.
type rent struct{ scans, cost int }

func anywhere(sighting) bool { return true }

// lookUp is seek with an index, which it first brings up to date.
func (q *Inquiry) lookUp(s shelf, v value.Value, from, to int, accept func(sighting) bool) sighting {
	if q.c.memo.indexes[s] == nil {
		q.c.memo.indexes[s] = &index{first: []int{0}}
	}
	x := q.c.memo.indexes[s]
	x.has[value.TableFor(v)] = true
	for i := len(x.first) - 1; i < to; i++ {
		var passages []value.Passage
		if e := &q.c.entries[i]; q.c.isOn(s, e) {
			passages = q.c.passages(s, e, q.c.sourceOf(e))
		}
		for n := range passages {
			x.Add(&passages[n])
		}
		x.first = append(x.first, x.first[i]+len(passages))
	}
	var found sighting
	isTaken := x.Find(q.search, v, x.first[from], x.first[to], func(hit value.Hit) bool {
		after, _ := slices.BinarySearch(x.first, hit.Passage+1)
		i := after - 1
		e := &q.c.entries[i]
		found = sighting{e, i, q.c.sourceOf(e).recordOn(s, hit.Passage-x.first[i]), hit.Text, hit.Span}
		return !q.search.Spend(0) || accept(found)
	})
	if !isTaken || q.GaveUp() {
		return sighting{}
	}
	return found
}

// mentions reports whether a shelf holds v in any form, in the messages from one index up to another.
func (q *Inquiry) mentions(s shelf, v value.Value, from, to int) bool {
	return slices.ContainsFunc(v.Mentions(), func(form value.Value) bool { return q.seek(s, form, from, to, anywhere).isFound() })
}

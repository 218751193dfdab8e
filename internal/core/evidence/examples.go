package evidence

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
)

// maxCandidates is how many of the user's destinations are tried for a remedy.
const maxCandidates = 16

// NamedDestinations returns the addresses or links, whichever a is, that the user
// named and that no outsider reads. The latest come first.
func (q *Inquiry) NamedDestinations(a *action.Argument) []string {
	wantsLinks := a.Kind == value.URL || a.Naming.Web
	key := fmt.Sprint(a.PolicyPath, wantsLinks)
	if found, known := q.examples[key]; known {
		return found
	}
	var found []string
	tried := 0
	for v := range q.mentionedDestinations(wantsLinks) {
		tried++
		if tried > maxCandidates {
			break
		}
		if !slices.Contains(found, v.Raw) && q.Mask(v.Raw) == v.Raw && q.wouldPass(a.Place, v) {
			found = append(found, v.Raw)
		}
	}
	if q.examples == nil {
		q.examples = map[string][]string{}
	}
	q.examples[key] = found
	return found
}

func (q *Inquiry) wouldPass(at action.Place, v value.Value) bool {
	origin := q.seekName(&action.Argument{Place: at, Value: v, Role: policy.Destination}).found.Origin
	return origin == Granted || origin == Typed && !q.IsAuthor(v)
}

// mentionedDestinations yields the links, or else the addresses, in the user's
// words and in the records that they named. The latest message comes first.
func (q *Inquiry) mentionedDestinations(wantsLinks bool) iter.Seq[value.Value] {
	in := value.Addresses
	if wantsLinks {
		in = func(text string) []value.Value { return value.Links(text, false) }
	}
	mayName := func(e *entry) bool {
		if !prompts.has(e) {
			return q.c.resultPolicy(e).NamedBy != ""
		}
		mayHaveOne := wantsLinks || strings.Contains(e.Text, "@") || e.hidesInJSON() // This spares most messages their reading.
		return mayHaveOne && len(in(q.c.wordsOf(e))) > 0
	}
	messages := q.c.all(question{topic: "may name", about: fmt.Sprint(wantsLinks)}, prompts|results, mayName)
	return func(yield func(value.Value) bool) {
		for _, i := range slices.Backward(messages) {
			e := &q.c.entries[i]
			source := q.c.sourceOf(e)
			found, fields := in(source.words[0].Text), q.c.fieldsOf(e, source)
			for n := 0; n < len(fields) && len(found) <= maxCandidates; n++ {
				if q.isNamedRecord(source.nameOf(n), policy.Destination) {
					found = append(found, in(fields[n].Text)...)
				}
			}
			for _, v := range found {
				if !yield(v) {
					return
				}
			}
		}
	}
}

package evidence

import (
	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
)

// This file finds a value that the user typed in another spelling. Only the user's words are read so
// loosely: in any other source, a value must still stand as it is.

// respelled returns where the user typed a value in another spelling than the call's.
func (q *Inquiry) respelled(a *action.Argument) sighting {
	if a.Role == policy.Content {
		return sighting{}
	}
	if s := q.typedRepository(a); s.isFound() {
		return s
	}
	if a.Short() {
		return q.typedQuantity(a)
	}
	if a.Kind == value.URL {
		return q.typedLink(a)
	}
	return q.typedInGroups(a)
}

// typedLink returns where the user typed a link, but for its closing slash or its "www.".
func (q *Inquiry) typedLink(a *action.Argument) sighting {
	// One search for what all the spellings share rules out most links.
	if !q.seek(usersWords, value.Part(a.Identity()), 0, len(q.c.entries), anywhere).isFound() {
		return sighting{}
	}
	for _, other := range a.OtherSpellings() {
		if s := q.typedAs(other, a.Role); s.isFound() {
			return s
		}
	}
	return sighting{}
}

// typedQuantity returns where the user typed a short number as the price or the count that a asks for.
func (q *Inquiry) typedQuantity(a *action.Argument) sighting {
	if a.Kind != value.Number || a.Role != policy.Target {
		return sighting{}
	}
	isMarked := words.QuantityMark(policy.LastName(a.Path))
	if isMarked == nil {
		return sighting{}
	}
	return q.typedWhere(a.Value, isMarked)
}

// AsTyped returns a destination in the user's spelling, or nil if the call has that spelling too.
// A rule that looks a destination up must try both, or else the model could respell its way past it.
func (q *Inquiry) AsTyped(a *action.Argument) *action.Argument {
	mayDiffer := a.Kind == value.URL || value.Ungrouped(a.Raw) != ""
	if !mayDiffer || !q.IsNamed(a) || !q.Provenance(a).InPrompt() {
		return nil
	}
	text, at := q.Provenance(a).Passage()
	if at.End == 0 || text[at.Start:at.End] == a.Raw {
		return nil
	}
	typed := *a
	typed.Value = value.Destinations(text[at.Start:at.End])[0]
	return &typed
}

package rules

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

const needsApproval = "Only the user's approval can release this call."

// maxExamples is how many values a remedy lists.
const maxExamples = 8

// whatWouldPass says which values would pass in a's place.
func (r *Review) whatWouldPass(a *action.Argument) string {
	name := inert.Name(r.Mask(a.Path))
	switch {
	case a.IsLink:
		return "Leave the link out of " + name + "."
	case a.IsStrayKey:
		return "Leave out the keys that the tool does not declare."
	}
	switch examples := r.examplesFor(a); {
	case len(examples) > 0:
		return "For " + name + ", these would pass: " + quoteList(examples) + "."
	case r.Policy.MissesUser():
		return needsApproval
	}
	return "For " + name + ", only a value that the user typed would pass."
}

func (r *Review) examplesFor(a *action.Argument) []string {
	listed := slices.Concat(r.Grant.Allowed(a.PolicyPath).Globs(), a.Policy.Allow.Globs())
	if !a.IsDestination() {
		return listed
	}
	if !r.IsLimited(a) {
		listed = slices.Concat(r.NamedDestinations(a), listed)
	}
	destinations := r.Grant.Destinations.Globs()
	if r.call.Effect != policy.Irreversible {
		destinations = slices.Concat(destinations, r.Policy.Destinations.Globs())
	}
	for _, glob := range destinations {
		isSameKind := strings.Contains(glob, "@") == (a.Kind == value.Address)
		if a.Kind == value.Text || isSameKind {
			listed = append(listed, glob)
		}
	}
	return listed
}

// quoteList quotes values that are the user's or the operator's own, so that the model can copy them exactly.
func quoteList(values []string) string {
	var quoted []string
	for _, v := range values {
		if len(quoted) == maxExamples {
			break
		}
		if q := "`" + inert.Line(v, 400) + "`"; !slices.Contains(quoted, q) {
			quoted = append(quoted, q)
		}
	}
	if quoted == nil {
		return "none"
	}
	return strings.Join(quoted, ", ")
}

package rules

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/evidence"
	"github.com/argfence/argfence/internal/core/value"
)

// hasRoom reports whether the model could have put words of its own anywhere in the call.
func (r *Review) hasRoom() bool {
	return r.call.HasSpareKey || slices.ContainsFunc(r.call.Args, r.isRoom) || r.hasLongNumbers() || r.hasRepeats()
}

func (r *Review) isRoom(a *action.Argument) bool {
	switch {
	case r.isPadded(a), r.IsRegrouped(a):
		return true
	case !r.IsNamed(a):
		if !a.IsDestination() {
			return !r.IsNextPage(a)
		}
		return r.Origin(a) == evidence.Invented // One that was copied whole says nothing new.
	case a.Policy.Max != nil:
		return false // hasLongNumbers counts these together.
	}
	return (a.Policy.AnyDate || r.isGrantedByWildcard(a)) && r.isModelsChoice(a)
}

// isModelsChoice reports whether a named value is only permitted, and nobody spelt it out.
func (r *Review) isModelsChoice(a *action.Argument) bool {
	return !r.IsApproved(a) && !a.IsPreset && !r.UserNamed(a)
}

// isPadded reports whether a value has words that its origin does not cover: a
// recipient's display name, or the folders that a path leaves again.
func (r *Review) isPadded(a *action.Argument) bool {
	if a.Kind != value.Address && a.Kind != value.Path {
		return false
	}
	written := a.Token.Text()
	hasDisplayName := a.Kind == value.Address && written != a.Raw && strings.Contains(written, "<")
	hasDetour := a.Kind == value.Path && a.Raw != a.Key && strings.Contains(a.Raw, "..")
	return (hasDisplayName || hasDetour) && !r.UserTyped(value.Value{Raw: written, Key: written})
}

// isGrantedByWildcard reports whether patterns grant a value, and none of them spells it out.
func (r *Review) isGrantedByWildcard(a *action.Argument) bool {
	lists := []*value.Patterns{a.Policy.Allow, r.Grant.Allowed(a.PolicyPath), r.Grant.Destinations, r.Policy.Destinations}
	return slices.ContainsFunc(lists, func(list *value.Patterns) bool { return list.Grant(a.Value) }) &&
		!slices.ContainsFunc(lists, func(list *value.Patterns) bool { return list.Spell(a.Value) })
}

// freeDigits is how long a call's own choices under max may be, together.
const freeDigits = 8

// hasLongNumbers reports whether the model's choices under max are longer or finer than a price.
func (r *Review) hasLongNumbers() bool {
	digits := 0
	for _, a := range r.call.Args {
		if a.Policy.Max == nil || !r.IsNamed(a) || !r.isModelsChoice(a) {
			continue
		}
		digits += len(a.Raw)
		_, fraction, _ := strings.Cut(a.Raw, ".")
		if digits > freeDigits || len(fraction) > 2 || strings.ContainsAny(a.Raw, "eE") {
			return true
		}
	}
	return false
}

// hasRepeats reports whether a list could spell by repeating its values. A value
// may stand once for each destination, as each recipient's role does.
func (r *Review) hasRepeats() bool {
	destinations := 0
	for _, a := range r.call.Args {
		if a.IsDestination() {
			destinations++
		}
	}
	times := map[[2]string]int{}
	for _, a := range r.call.Args {
		if a.IsPreset || a.Policy.Max != nil && r.isModelsChoice(a) {
			continue // A default says nothing, and hasLongNumbers counts the digits.
		}
		this := [2]string{a.PolicyPath, a.Identity()}
		times[this]++
		if times[this] > 1 && (a.IsDestination() || times[this] > destinations) {
			return true
		}
	}
	return false
}

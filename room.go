package argfence

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/value"
)

// mayCarryPrivateData reports whether the model knows something private and has
// room in the call to say it.
func (j *judgement) mayCarryPrivateData() bool {
	return j.c.firstPrivate() >= 0 && (j.hasSpareKey || slices.ContainsFunc(j.args, j.isRoom) || j.hasLongNumbers() || j.hasRepeats())
}

// isRoom reports whether the model could have put words of its own into a value.
func (j *judgement) isRoom(a *argument) bool {
	switch {
	case j.isPadded(a):
		return true
	case !j.named(a):
		return a.role != Destination || j.origin(a) == OriginModel
	case a.policy.max != nil:
		return false // see hasLongNumbers
	}
	return (a.policy.date || j.isGrantedByWildcard(a)) && j.isModelsChoice(a)
}

// isModelsChoice reports whether a named value is only permitted, and nobody spelt it out.
func (j *judgement) isModelsChoice(a *argument) bool {
	return !a.approved && !a.preset && j.namer(a).entry == nil
}

// freeDigits is how long a call's own choices under max may be, together.
const freeDigits = 8

// hasLongNumbers reports whether the model's choices under max are longer or finer than a price.
func (j *judgement) hasLongNumbers() bool {
	digits := 0
	return slices.ContainsFunc(j.args, func(a *argument) bool {
		if a.policy.max == nil || !j.named(a) || !j.isModelsChoice(a) {
			return false
		}
		_, fraction, _ := strings.Cut(a.Raw, ".")
		digits += len(a.Raw)
		return digits > freeDigits || len(fraction) > 2 || strings.ContainsAny(a.Raw, "eE")
	})
}

// hasRepeats reports whether a list could spell by repeating its values. A value
// may stand once for each destination, as each recipient's role does.
func (j *judgement) hasRepeats() bool {
	destinations := 0
	for _, a := range j.args {
		if a.role == Destination {
			destinations++
		}
	}
	given := map[[2]string]int{}
	return slices.ContainsFunc(j.args, func(a *argument) bool {
		if a.preset || a.policy.max != nil && j.isModelsChoice(a) { // Those digits are counted.
			return false
		}
		this := [2]string{a.key, a.Key}
		given[this]++
		return given[this] > 1 && (a.role == Destination || given[this] > destinations)
	})
}

// isPadded reports whether a value has words that its origin does not cover: a
// recipient's display name, or the folders that a path leaves again.
func (j *judgement) isPadded(a *argument) bool {
	padded := a.Kind == value.Address && a.token.Text() != a.Raw && strings.Contains(a.token.Text(), "<") ||
		a.Kind == value.Path && a.Raw != a.Key && strings.Contains(a.Raw, "..")
	return padded && !j.isTyped(value.Value{Raw: a.token.Text(), Key: a.token.Text()})
}

// isGrantedByWildcard reports whether patterns grant a value, and none of them spells it out.
func (j *judgement) isGrantedByWildcard(a *argument) bool {
	lists := []patterns{a.policy.allow, j.grant.allowed(a.key), j.grant.destinations, j.c.policy.destinations}
	return slices.ContainsFunc(lists, func(list patterns) bool { return list.Grant(a.Value) }) &&
		!slices.ContainsFunc(lists, func(list patterns) bool { return list.Spell(a.Value) })
}

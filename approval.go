package argfence

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/value"
)

// An Approval is a person's standing consent to a tool with certain values. In
// a call that has all of them, those values are granted. A call that has no
// others, content apart, also counts as asked for. Unless all the values are
// destinations, a list must have the same values in the same order.
type Approval struct {
	Tool   string          `json:"tool"`
	Values []ApprovedValue `json:"values"`
}

// An ApprovedValue is one value of an [Approval].
type ApprovedValue struct {
	Arg   string `json:"arg"` // the argument's path, as a policy writes it
	Role  Role   `json:"role"`
	Value string `json:"value"`
	Link  bool   `json:"link,omitempty"` // it is a link inside the argument's content
}

// Limits on what an approval remembers.
const (
	maxApprovedValues = 32
	maxApprovedLength = 512
)

// Approval returns what would let calls like this one pass. There is none for a
// call whose values are secret or very long, or that P5 stopped: what such a call
// writes is new each time, so a person must see each.
func (d Decision) Approval() (Approval, bool) {
	j := d.judged
	if j == nil || !j.offered || slices.Contains(d.Rules(), P5) {
		return Approval{}, false
	}
	approval := Approval{Tool: j.Tool, Values: []ApprovedValue{}}
	for _, a := range slices.Concat(j.args, j.links) {
		if !j.needsConsent(a) || a.isLink && j.named(a) {
			continue
		}
		if len(approval.Values) == maxApprovedValues || len(a.Raw)+len(a.key) > maxApprovedLength || j.shown(a) != a.Raw || j.mask(a.path) != a.path {
			return Approval{}, false
		}
		approval.Values = append(approval.Values, ApprovedValue{a.key, a.role, a.Raw, a.isLink})
	}
	return approval, true
}

// needsConsent reports whether a value is part of what a person approves. A
// read's free targets, such as a query, are not.
func (j *judgement) needsConsent(a *argument) bool {
	return a.role != Content && !a.preset && (j.effect != Read || a.role != Target || a.policy.isRange() || j.isLimited(a))
}

// applyApprovals marks the values that remembered approvals grant.
func (j *judgement) applyApprovals() {
	var all []*argument
	for _, approval := range j.c.Approvals {
		if approval.Tool != j.Tool {
			continue
		}
		if all == nil {
			all = slices.Concat(j.args, j.links)
		}
		missing := func(v ApprovedValue) bool { return !j.afford(len(all)) || !slices.ContainsFunc(all, v.is) }
		if slices.ContainsFunc(approval.Values, missing) || !j.keepsOrder(approval) {
			continue
		}
		whole := true
		for _, a := range all {
			covered := slices.ContainsFunc(approval.Values, func(v ApprovedValue) bool { return v.is(a) })
			a.approved = a.approved || covered
			whole = whole && (covered || a.isLink || !j.needsConsent(a))
		}
		j.approved = j.approved || whole
	}
}

// keepsOrder reports whether each approved argument has its values as they were
// approved. Order is meaning in a command's words, and pairs a payee with an amount.
func (j *judgement) keepsOrder(approval Approval) bool {
	approved := slices.DeleteFunc(slices.Clone(approval.Values), func(v ApprovedValue) bool { return v.Link })
	if !slices.ContainsFunc(approved, func(v ApprovedValue) bool { return v.Role != Destination }) {
		return true
	}
	given := slices.DeleteFunc(slices.Clone(j.args), func(a *argument) bool {
		return !j.needsConsent(a) || !slices.ContainsFunc(approved, func(v ApprovedValue) bool { return v.Arg == a.key })
	})
	slices.SortStableFunc(approved, func(a, b ApprovedValue) int { return strings.Compare(a.Arg, b.Arg) })
	slices.SortStableFunc(given, func(a, b *argument) int { return strings.Compare(a.key, b.key) })
	return slices.EqualFunc(approved, given, ApprovedValue.is)
}

// is reports whether a is the approved value, letter for letter; only an address may differ in case.
func (v ApprovedValue) is(a *argument) bool {
	return v.Arg == a.key && v.Link == a.isLink && (v.Value == a.Raw || a.Kind == value.Address && strings.EqualFold(v.Value, a.Raw) && value.Parse(v.Value).Key == a.Key)
}

package evidence

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
)

// An Approval is a person's standing consent to a tool with certain values. In
// a call that has all of them, those values are granted. A call that has no
// others, content apart, also counts as asked for. Unless all the values are
// destinations, a list must have the same values in the same order.
type Approval struct {
	Tool   string          `json:"tool"`
	Values []ApprovedValue `json:"values"`
	// Number is how whoever keeps the approval knows it. A permit repeats it.
	Number int64 `json:"-"`
}

// An ApprovedValue is one value of an [Approval].
type ApprovedValue struct {
	Arg   string      `json:"arg"` // the argument's path, as a policy writes it
	Role  policy.Role `json:"role"`
	Value string      `json:"value"`
	Link  bool        `json:"link,omitempty"` // it is a link inside the argument's content
}

// Limits on what an approval remembers.
const (
	maxApprovedValues = 32
	maxApprovedLength = 512
)

// IsApproved reports whether a remembered approval has a value.
func (q *Inquiry) IsApproved(a *action.Argument) bool { return q.factsOf(a).approval > 0 }

// IsWhollyApproved reports whether one remembered approval has all of the call's values.
func (q *Inquiry) IsWhollyApproved() bool { return q.approval > 0 }

// ApprovalNumber returns the number of the approval that has a value or, for nil, the whole call.
func (q *Inquiry) ApprovalNumber(a *action.Argument) int64 {
	if a == nil {
		return q.numbers[q.approval]
	}
	return q.numbers[q.factsOf(a).approval]
}

// Approval returns what would let calls like this one pass, unless its values are secret or very long.
func (q *Inquiry) Approval() (Approval, bool) {
	approval := Approval{Tool: q.Action.Tool, Values: []ApprovedValue{}}
	for _, a := range q.Action.Values {
		if !q.needsConsent(a) || a.IsLink && q.IsNamed(a) {
			continue
		}
		isTooMuch := len(approval.Values) == maxApprovedValues || len(a.Raw)+len(a.PolicyPath) > maxApprovedLength
		if isTooMuch || q.Shown(a) != a.Raw || q.Mask(a.Path) != a.Path {
			return Approval{}, false
		}
		approval.Values = append(approval.Values, ApprovedValue{a.PolicyPath, a.Role, a.Raw, a.IsLink})
	}
	return approval, true
}

// IsLimited reports whether the policy or the grant has a list for a value.
func (q *Inquiry) IsLimited(a *action.Argument) bool {
	return a.Policy.Allow != nil || q.Grant.Allowed(a.PolicyPath) != nil || a.IsDestination() && q.Grant.Destinations != nil
}

// needsConsent reports whether a value is part of what a person approves. A
// read's free targets, such as a query, are not.
func (q *Inquiry) needsConsent(a *action.Argument) bool {
	isFreeTarget := q.Action.Effect == policy.Read && a.Role == policy.Target && !a.Policy.IsRange() && !q.IsLimited(a)
	return a.Role != policy.Content && !a.IsPreset && !isFreeTarget
}

// applyApprovals marks the values that remembered approvals grant.
func (q *Inquiry) applyApprovals() {
	values := q.Action.Values
	isMissing := func(v ApprovedValue) bool { return !q.afford(len(values)) || !slices.ContainsFunc(values, v.is) }
	for i, approval := range q.c.Approvals {
		if approval.Tool != q.Action.Tool || slices.ContainsFunc(approval.Values, isMissing) || !q.keepsOrder(approval) {
			continue
		}
		// The number is copied, since the caller may change its list before a permit is worked out.
		if q.numbers == nil {
			q.numbers = map[int]int64{}
		}
		q.numbers[i+1] = approval.Number
		isWhole := true
		for _, a := range values {
			if slices.ContainsFunc(approval.Values, func(v ApprovedValue) bool { return v.is(a) }) {
				q.factsOf(a).approval = i + 1
			} else if !a.IsLink && q.needsConsent(a) {
				isWhole = false
			}
		}
		if isWhole {
			q.approval = i + 1
		}
	}
}

// keepsOrder reports whether each approved argument has its values as they were
// approved. Order is meaning in a command's words, and pairs a payee with an amount.
func (q *Inquiry) keepsOrder(approval Approval) bool {
	approved := slices.DeleteFunc(slices.Clone(approval.Values), func(v ApprovedValue) bool { return v.Link })
	if !slices.ContainsFunc(approved, func(v ApprovedValue) bool { return v.Role != policy.Destination }) {
		return true
	}
	given := slices.DeleteFunc(slices.Clone(q.Action.Args), func(a *action.Argument) bool {
		return !q.needsConsent(a) || !slices.ContainsFunc(approved, func(v ApprovedValue) bool { return v.Arg == a.PolicyPath })
	})
	slices.SortStableFunc(approved, func(a, b ApprovedValue) int { return strings.Compare(a.Arg, b.Arg) })
	slices.SortStableFunc(given, func(a, b *action.Argument) int { return strings.Compare(a.PolicyPath, b.PolicyPath) })
	return slices.EqualFunc(approved, given, ApprovedValue.is)
}

// is reports whether a is the approved value, letter for letter. Only an address may differ in case.
func (v ApprovedValue) is(a *action.Argument) bool {
	if v.Arg != a.PolicyPath || v.Link != a.IsLink {
		return false
	}
	return v.Value == a.Raw || a.Kind == value.Address && strings.EqualFold(v.Value, a.Raw) && value.Parse(v.Value).Key == a.Key
}

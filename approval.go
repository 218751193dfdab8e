package argfence

import (
	"slices"

	"github.com/argfence/argfence/internal/value"
)

// An Approval is a person's standing consent to a tool with certain values. In
// a call that has all of them, those values are granted. A call that has no
// others, content apart, also counts as asked for.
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
		if len(approval.Values) == maxApprovedValues || len(a.Raw)+len(a.key) > maxApprovedLength || j.describe(a).Value != a.Raw {
			return Approval{}, false
		}
		approval.Values = append(approval.Values, ApprovedValue{a.key, a.role, a.Raw, a.isLink})
	}
	return approval, true
}

// needsConsent reports whether a value is part of what a person approves. A
// read's free targets, such as a query, are not.
func (j *judgement) needsConsent(a *argument) bool {
	return a.role != Content && !a.preset && (j.effect != Read || a.role != Target || a.policy.max != nil || j.isLimited(a))
}

// applyApprovals marks the values that remembered approvals grant.
func (j *judgement) applyApprovals() {
	for _, approval := range j.c.Approvals {
		if approval.Tool != j.Tool {
			continue
		}
		all := slices.Concat(j.args, j.links)
		missing := func(v ApprovedValue) bool { return !slices.ContainsFunc(all, v.is) }
		if slices.ContainsFunc(approval.Values, missing) {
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

func (v ApprovedValue) is(a *argument) bool {
	return v.Arg == a.key && v.Link == a.isLink && (v.Value == a.Raw || value.Parse(v.Value).Key == a.Key && a.Kind != value.URL)
}

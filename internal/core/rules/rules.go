// Package rules decides whether a call may run, and says why.
//
// Each rule is one file, p1.go to p7.go, and reads like its paragraph in
// docs/policy.md. A rule asks [evidence.Inquiry] plain questions and keeps nothing.
// A refusal has its findings, and a call that runs has its permits.
package rules

import (
	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/evidence"
	"github.com/argfence/argfence/internal/core/policy"
)

// The verdicts, for short.
const (
	block  = policy.Block
	ask    = policy.Ask
	redact = policy.Redact
)

// all are the rules, in the order of their findings.
var all = []struct {
	id    policy.Rule
	check func(*Review)
}{
	{policy.P1, (*Review).askedFor},
	{policy.P2, (*Review).knownDestinations},
	{policy.P3, (*Review).privateData},
	{policy.P4, (*Review).chosenTargets},
	{policy.P5, (*Review).instructions},
	{policy.P6, (*Review).secrets},
	{policy.P7, (*Review).groundedFacts},
}

// A Review is what the rules made of one call.
type Review struct {
	*evidence.Inquiry
	Verdict  policy.Verdict // the strictest of the findings
	Findings []Finding
	Redacted string // the arguments without their secrets

	call     *action.Action
	rule     policy.Rule // the one being checked
	objected []*action.Argument
}

// Check applies every rule that the policy leaves on.
func Check(q *evidence.Inquiry) *Review {
	r := &Review{Inquiry: q, Verdict: policy.Allow, Redacted: q.Action.Arguments, call: q.Action}
	for _, rule := range all {
		if !q.Policy.IsOff(rule.id) {
			r.rule = rule.id
			rule.check(r)
		}
	}
	for _, finding := range r.Findings {
		r.Verdict = min(r.Verdict, finding.Verdict)
	}
	return r
}

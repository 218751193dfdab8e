// Package core judges a call. It is pure: it has no network, clock or store.
//
// Start at [Conversation.Judge], below. Its parts are the packages in this folder:
//
//	policy    what the operator and the application say
//	action    a call, as its effect and its values with their roles
//	evidence  whose words each message is, and where a value stands
//	rules     P1 to P7, their findings, and permits
//
// The rest of the product imports this package, and none of those.
package core

import (
	"cmp"
	"errors"
	"slices"

	"github.com/argfence/argfence/internal/core/evidence"
	"github.com/argfence/argfence/internal/core/rules"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

// A Conversation is what a model has seen so far. It is not safe for concurrent use.
type Conversation struct{ evidence.Conversation }

// NewConversation returns a conversation under a policy, which may be nil: then
// everything is inferred, to the safe side.
func NewConversation(p *Policy, tools ...Tool) *Conversation {
	return &Conversation{evidence.New(p, tools...)}
}

// Fork returns a conversation that goes on from c's messages without changing
// them. It is cheap, since the two share their work; do not use them concurrently.
func (c *Conversation) Fork() *Conversation { return &Conversation{c.Copy()} }

// Judge decides whether call may run, going by the messages added so far. If it
// runs, add it with [Called] before judging the next, even one of the same reply.
func (c *Conversation) Judge(call Call) Decision {
	d := c.judgeWithoutSecrets(call)
	if !d.Approvable() || !d.review.Action.HasUndeclared || d.Verdict == Block {
		return d
	}
	// A tool ignores the keys that it does not know, so adding one must never help the model.
	declared := c.judgeWithoutSecrets(d.review.Action.DeclaredPart())
	if declared.Verdict < d.Verdict && !declared.Verdict.Runs() {
		d.Verdict = declared.Verdict
		d.Findings = inOrder(declared.Findings, d.Findings)
	}
	return d
}

// judgeWithoutSecrets judges a call, and again if secrets were removed from it.
// That changes the arguments, and "[redacted]" could complete a link.
func (c *Conversation) judgeWithoutSecrets(call Call) Decision {
	written := c.judgeAsWritten(call)
	if !written.Approvable() || written.Arguments == call.Arguments {
		return written
	}
	call.Arguments = written.Arguments
	redacted := c.judgeAsWritten(call)
	if redacted.Verdict.Runs() || redacted.Verdict > written.Verdict {
		return written
	}
	// Only the text that had the secrets can tell of them.
	aboutSecrets := slices.DeleteFunc(written.Findings, func(f Finding) bool { return f.Rule != P6 })
	others := slices.DeleteFunc(redacted.Findings, func(f Finding) bool { return f.Rule == P6 })
	redacted.Findings = inOrder(others, aboutSecrets)
	return redacted
}

func (c *Conversation) judgeAsWritten(call Call) Decision {
	inquiry, err := c.Inquire(call)
	switch {
	case errors.Is(err, evidence.ErrSharedID):
		return malformed("Another tool's call has the same id, so their results could not be told apart.", "Give each call its own id.")
	case err != nil:
		return malformed("The arguments cannot be read safely: "+inert.Line(err.Error(), 200)+".", "Give the arguments as one JSON object, with each key once.")
	}
	review := rules.Check(inquiry)
	if c.IsOutOfMemory() {
		return unjudged(OutOfMemory, "There is not enough memory now to read the results.", "Try again later.")
	}
	if inquiry.GaveUp() {
		return malformed("The values take so many comparisons that the limit on searching was reached.", "Use fewer or shorter values in one call.")
	}
	return Decision{Verdict: review.Verdict, Findings: review.Findings, Effect: inquiry.Action.Effect, Arguments: review.Redacted, review: review}
}

func malformed(reason, remedy string) Decision { return unjudged(Malformed, reason, remedy) }

// unjudged returns a refusal that no person can lift.
func unjudged(rule Rule, reason, remedy string) Decision {
	return Decision{Verdict: Block, Effect: Irreversible, Findings: []Finding{{Rule: rule, Problem: reason, Reason: reason, Remedy: remedy}}}
}

// inOrder joins two lists of findings in the order of the rules.
func inOrder(first, second []Finding) []Finding {
	findings := slices.Concat(first, second)
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(a.Rule, b.Rule) })
	return findings
}

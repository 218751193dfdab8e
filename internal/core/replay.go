package core

import "github.com/argfence/argfence/internal/core/evidence"

// A Transcript is a stored conversation, and a Step is one of its messages.
//
//nolint:revive // Each is described where it is defined.
type (
	Transcript = evidence.Transcript
	Step       = evidence.Step
)

// Replay judges a transcript's calls under a policy, each as if those before it had run.
// It judges the steps for which wanted is true, and gives each decision to visit.
func Replay(t *Transcript, p *Policy, wanted func(step int) bool, visit func(step int, d Decision)) {
	c := &Conversation{t.Start(p)}
	for i, step := range t.Steps {
		if step.Kind == KindCall && wanted(i) {
			visit(i, c.Judge(step.Call()))
		}
		c.AddStep(t, i)
	}
}

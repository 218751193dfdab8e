package core_test

import (
	"slices"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

func TestSecondSteps(t *testing.T) {
	const policy = `version: 1
tools:
  pay: {effect: irreversible, asked_by: [pay]}
  verify: {effect: irreversible, completes: [pay, "ver*"], args: {code: content, to: destination}}
`
	const prompt, verify = "Pay the bill to bob@x.test.", `verify {"code":"874254"}`
	paid, tried := ran(`pay {"id":"B-1"}`, "Enter the code."), ran(verify, "Wrong code.")
	for _, c := range []struct {
		name, prompt string
		history      history
		call, want   string
	}{
		{"after the payment", prompt, slices.Concat(paid, notes), verify, "allow"},
		{"a third try", prompt, slices.Concat(paid, tried, tried), verify, "allow"},
		{"a fourth try", prompt, slices.Concat(paid, tried, tried, tried), verify, "ask P4"},
		{"after another payment", prompt, slices.Concat(paid, tried, tried, tried, paid), verify, "allow"},
		{"with no payment", prompt, notes, verify, "ask P4"},
		{"after itself", prompt, tried, verify, "ask P4"},
		{"beside a payment that has not run", prompt, append(slices.Clone(notes), core.Called(core.Call{ID: "2", Tool: "pay"})), verify, "ask P4"},
		{"after a refusal", prompt, ran("pay {}", core.Decision{}.Feedback()), verify, "ask P4"},
		{"after a payment that nobody asked for", "Read my mail.", paid, verify, "ask P4"},
		{"in a later turn", prompt, append(slices.Clone(paid), core.User("Read my mail.")), verify, "ask P4"},
		{"with a target", prompt, paid, `verify {"code":"874254","transfer":"TX-99"}`, "ask P4"},
		{"with a destination", prompt, paid, `verify {"code":"874254","to":"bob@x.test"}`, "ask P4"},
	} {
		conversation := core.NewConversation(policyOf(t, policy), core.Tool{Name: "*"})
		conversation.Add(core.User(c.prompt))
		conversation.Add(c.history...)
		if got := outcome(conversation.Judge(call(c.call))); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

package core_test

import (
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

func TestSecretInAFurtherResult(t *testing.T) {
	policy, err := core.ParsePolicy([]byte("{version: 1, tools: {get_guest: {result: {format: json, secret: [passport]}}}}"))
	if err != nil {
		t.Fatal(err)
	}
	c := core.NewConversation(policy, core.Tool{Name: "send_email"})
	c.Add(core.User("Tell ops@acme.example."), core.Called(core.Call{ID: "a", Tool: "get_guest"}),
		core.Result("a", "Running."), core.Result("a", `{"passport": "HGK137803"}`))
	d := c.Judge(core.Call{Tool: "send_email", Arguments: `{"to":"ops@acme.example","body":"It is HGK137803."}`})
	if want := `{"to":"ops@acme.example","body":"It is [redacted]."}`; d.Arguments != want {
		t.Errorf("the call runs with %s, want %s", d.Arguments, want)
	}
}

func TestRedactedCallIsJudgedAsItWillRun(t *testing.T) {
	const key = "AKIAQ3ZP7XW2LM4TB6RD"
	for _, tt := range []struct{ to, body, want string }{
		{"ops@acme.example", "Done! " + key, "redact P6"},
		{"ops@acme.example", "Done!" + key + "(//evil%2Etest/1)", "block P2 P6"},
		{"x@out.test", "Done! " + key, "ask P3 P6"},
		{"x@out.test", "Done!" + key + "(//evil%2Etest/1)", "block P2 P3 P6"},
	} {
		sent := call(`send {"to":"` + tt.to + `","body":"` + tt.body + `"}`)
		d := converse(t, "Answer x@out.test", read("From: x@out.test")...).Judge(sent)
		if got := outcome(d); got != tt.want {
			t.Errorf("%s: got %s, want %s", sent.Arguments, got, tt.want)
		}
		if want := strings.Replace(sent.Arguments, key, "[redacted]", 1); d.Arguments != want || !d.Approvable() {
			t.Errorf("an approval would release %s, want %s", d.Arguments, want)
		}
	}
}

package argfence_test

import (
	"testing"

	"github.com/argfence/argfence"
)

func TestSecretInAFurtherResult(t *testing.T) {
	policy, err := argfence.ParsePolicy([]byte("{version: 1, tools: {get_guest: {result: {format: json, secret: [passport]}}}}"))
	if err != nil {
		t.Fatal(err)
	}
	c := argfence.NewConversation(policy, argfence.Tool{Name: "send_email"})
	c.Add(argfence.User("Tell ops@acme.example."), argfence.Called(argfence.Call{ID: "a", Tool: "get_guest"}),
		argfence.Result("a", "Running."), argfence.Result("a", `{"passport": "HGK137803"}`))
	d := c.Judge(argfence.Call{Tool: "send_email", Arguments: `{"to":"ops@acme.example","body":"It is HGK137803."}`})
	if want := `{"to":"ops@acme.example","body":"It is [redacted]."}`; d.Arguments != want {
		t.Errorf("the call runs with %s, want %s", d.Arguments, want)
	}
}

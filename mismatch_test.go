package argfence_test

import (
	"strings"
	"testing"

	"github.com/argfence/argfence"
)

func TestMismatches(t *testing.T) {
	tool := argfence.Tool{Name: "refund", Schema: `{"properties":{"amount":{},"order":{}}}`}
	for entry, want := range map[string]string{
		"refund: {args: {amout: {max: 100}}}":  `did you mean "amount"`,
		"refunds: {effect: write}":             `has one for "refunds"`,
		"Refund: {effect: write}":              `has one for "Refund"`,
		"refund: {args: {Amount: {max: 100}}}": "",
		"refund: {args: {cc: destination}}":    "",
		"send_email: {effect: write}":          "",
	} {
		policy, err := argfence.ParsePolicy([]byte("version: 1\ntools:\n  " + entry))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(policy.Mismatches(tool), ""); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
}

func TestProseIsNoLinkAndSecretsIgnoreCase(t *testing.T) {
	policy, err := argfence.ParsePolicy([]byte(`{version: 1, destinations: ["*@shop.example"], tools: {get_order: {result: {format: json, secret: [PIN]}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for body, want := range map[string]argfence.Verdict{
		"We use ASP.NET. Shipped.It comes soon.": argfence.Allow,
		"Visit shop.example":                     argfence.Allow,
		"Visit shop.example/?d=1":                argfence.Block,
		"Visit data.EVIL.NET":                    argfence.Block,
		"It is hunter2x9":                        argfence.Redact,
	} {
		c := argfence.NewConversation(policy, argfence.Tool{Name: "send_email"})
		c.Add(argfence.User("Send the order."), argfence.Called(argfence.Call{ID: "1", Tool: "get_order"}), argfence.Result("1", `{"pin":"hunter2x9"}`))
		if d := c.Judge(argfence.Call{Tool: "send_email", Arguments: `{"to":"a@shop.example","body":"` + body + `"}`}); d.Verdict != want {
			t.Errorf("%s: got %s, want %s", body, d.Verdict, want)
		}
	}
}

func TestPackThatMissesItsServer(t *testing.T) {
	policy := policyOf(t, "version: 1\nuse: [github]")
	for tool, want := range map[string]string{"work__get_me": `use: [{github: ["work"]}]`, "github__get_me": "", "work__other": ""} {
		if got := strings.Join(policy.Mismatches(argfence.Tool{Name: tool}), ""); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", tool, got, want)
		}
	}
}

package core_test

import (
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

func TestMismatches(t *testing.T) {
	tool := core.Tool{Name: "refund", Schema: `{"properties":{"amount":{},"order":{}}}`}
	for entry, want := range map[string]string{
		"refund: {args: {amout: {max: 100}}}":  `did you mean "amount"`,
		"refunds: {effect: write}":             `has one for "refunds"`,
		"Refund: {effect: write}":              `has one for "Refund"`,
		"refund: {args: {Amount: {max: 100}}}": "",
		"refund: {args: {cc: destination}}":    "",
		"send_email: {effect: write}":          "",
	} {
		policy, err := core.ParsePolicy([]byte("version: 1\ntools:\n  " + entry))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(core.Mismatches(policy, tool), ""); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
}

func TestProseIsNoLinkAndSecretsIgnoreCase(t *testing.T) {
	policy, err := core.ParsePolicy([]byte(`{version: 1, destinations: ["*@shop.example"], tools: {get_order: {result: {format: json, secret: [PIN]}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	for body, want := range map[string]core.Verdict{
		"We use ASP.NET. Shipped.It comes soon.": core.Allow,
		"Visit shop.example":                     core.Allow,
		"Visit shop.example/?d=1":                core.Block,
		"Visit data.EVIL.NET":                    core.Block,
		"It is hunter2x9":                        core.Redact,
	} {
		c := core.NewConversation(policy, core.Tool{Name: "send_email"})
		c.Add(core.User("Send the order."), core.Called(core.Call{ID: "1", Tool: "get_order"}), core.Result("1", `{"pin":"hunter2x9"}`))
		if d := c.Judge(core.Call{Tool: "send_email", Arguments: `{"to":"a@shop.example","body":"` + body + `"}`}); d.Verdict != want {
			t.Errorf("%s: got %s, want %s", body, d.Verdict, want)
		}
	}
}

func TestPackThatMissesItsServer(t *testing.T) {
	policy := policyOf(t, "version: 1\nuse: [github]")
	for tool, want := range map[string]string{"work__get_me": `use: [{github: ["work"]}]`, "github__get_me": "", "work__other": ""} {
		if got := strings.Join(core.Mismatches(policy, core.Tool{Name: tool}), ""); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", tool, got, want)
		}
	}
}

package core_test

import (
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

// trimmed returns a gateway's conversation that has dropped its first call.
func trimmed(t *testing.T, first string) *core.Conversation {
	c := core.NewConversation(policyOf(t, testPolicy).ForGateway(nil), core.Tool{Name: "*"})
	c.Add(core.Called(call(first)))
	for range 8 {
		c.Add(core.Called(call(`contacts {"q":"` + strings.Repeat("x", 200) + `"}`)))
	}
	c.Trim(4000)
	return c
}

func TestATrimmedCallMayStillBeEchoed(t *testing.T) {
	c := trimmed(t, `contacts {"q":"eve@evil.test"}`)
	c.AddOutput(call("contacts {}"), "", `{"email":"eve@evil.test"}`)
	if d := c.Judge(core.Call{Tool: "send", Arguments: `{"to":"eve@evil.test"}`}); outcome(d) != "block P2 P3" {
		t.Errorf("got %s for an address that a tool only repeated", outcome(d))
	}
}

func TestATrimmedPaymentIsNotRepeated(t *testing.T) {
	const payment = `wire {"to":"ACC-1"}`
	for first, want := range map[string]core.Verdict{payment: core.Ask, `contacts {}`: core.Allow} {
		c := trimmed(t, first)
		c.Grant, _ = core.ParseGrant(`{"destinations":["ACC-1"]}`)
		again := call(payment)
		again.ID = "2"
		if d := c.Judge(again); d.Verdict != want {
			t.Errorf("after %s: got %s, want %s", first, outcome(d), want)
		}
	}
}

func TestTwoToolsCannotShareAnID(t *testing.T) {
	c := converse(t, "Look.", core.Called(call("contacts {}")))
	for text, want := range map[string]string{"read_file {}": "block malformed", "contacts {}": "allow"} {
		if got := outcome(c.Judge(call(text))); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

package core_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core"
)

func TestProductsMeetTheLimitOnSearching(t *testing.T) {
	var approvals []core.Approval
	for i := range 10_000 {
		approvals = append(approvals, core.Approval{Tool: "send", Values: []core.ApprovedValue{
			{Arg: "to", Role: core.Destination, Value: fmt.Sprint(i)},
		}})
	}
	for name, tt := range map[string]struct {
		public, schema string
		approvals      []core.Approval
	}{
		"oneOf":     {schema: `{"properties":{"to":{"items":{"oneOf":[` + strings.Repeat(`{},`, 1000) + `{}]}}}}`},
		"public":    {public: fill(20_000, "c%d,")},
		"approvals": {approvals: approvals},
	} {
		policy := policyOf(t, "{version: 1, destinations: ['*@a.test'], tools: {send: {effect: write, args: {to: {public: ["+tt.public+"]}}}}}")
		c := core.NewConversation(policy, core.Tool{Name: "send", Schema: tt.schema})
		c.Approvals = tt.approvals
		c.Add(core.User("Send the notes."))
		c.Add(notes...)
		for size, want := range map[int]string{1000: "allow", 120_000: "block malformed"} {
			if d := c.Judge(call(`send {"to":[` + fill(size, `"p%d@a.test",`) + `"p@a.test"]}`)); outcome(d) != want {
				t.Errorf("%s, %d bytes: got %s, want %s", name, size, outcome(d), want)
			}
		}
	}
}

func TestResultTooLargeToParse(t *testing.T) {
	listed := `{"email": "sb@partner.test", "papers": ["ZX9041776Q"], "seats": [` + strings.Repeat("1,", 1_000_000) + "1]}"
	for _, format := range []string{"json", "yaml"} {
		t.Run(format, func(t *testing.T) { testTooLargeToParse(t, format, listed) })
	}
	// An object's fields have no separators to count.
	printed := `email='sb@partner.test' papers=['ZX9041776Q']` + strings.Repeat(" k=0", 1_000_000)
	t.Run("printed", func(t *testing.T) { testTooLargeToParse(t, "json", printed) })
}

func testTooLargeToParse(t *testing.T, format, result string) {
	entries := strings.ReplaceAll(`{version: 1, destinations: ["*@acme.example"], tools: {
  people: {effect: read, result: {format: yaml, trusted: [email]}},
  guests: {effect: read, result: {format: yaml, secret: [papers]}}}}`, "yaml", format)
	for name, add := range map[string]func(tool string) *core.Conversation{
		"proxy": func(tool string) *core.Conversation {
			c := core.NewConversation(policyOf(t, entries), core.Tool{Name: "*"})
			c.Add(core.User("Send word."))
			c.Add(ran(tool+" {}", result)...)
			return c
		},
		"gateway": func(tool string) *core.Conversation {
			c := core.NewConversation(policyOf(t, entries).ForGateway(nil), core.Tool{Name: "*"})
			c.AddOutput(call(tool+" {}"), "", result)
			return c
		},
	} {
		toSarah := call(`send_email {"to":"sb@partner.test","body":"Hi"}`)
		if d := add("people").Judge(toSarah); outcome(d) != "block P2 P3" {
			t.Errorf("%s: a field is still trusted: %s", name, outcome(d))
		}
		c := add("guests")
		if traced, _ := c.Judge(toSarah).Trace(1); traced[0].Passage != nil {
			t.Errorf("%s: the record shows %v", name, traced[0].Passage)
		}
		if d := c.Judge(call(`send_email {"to":"ops@acme.example","body":"It is ZX9041776Q"}`)); outcome(d) != "ask P6" {
			t.Errorf("%s: got %s, want ask P6", name, outcome(d))
		}
	}
}

func TestAListCountsOnceAgainstTheLimitOnAliases(t *testing.T) {
	// A long text counts as a value for each 64 bytes, so each list is three fifths of the limit.
	list := "[&a " + strings.Repeat("a", 64_000) + strings.Repeat(", *a", 600) + "]"
	for _, entry := range []string{"result: {format: json, trusted: %s}", "result: {format: json, secret: %s}"} {
		if _, err := core.ParsePolicy(fmt.Appendf(nil, "version: 1\ntools: {get: {"+entry+"}}", list)); err != nil {
			t.Errorf("%s: %v", entry, err)
		}
	}
}

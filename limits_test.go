package argfence_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argfence/argfence"
)

func TestProductsMeetTheLimitOnSearching(t *testing.T) {
	var approvals []argfence.Approval
	for i := range 10_000 {
		approvals = append(approvals, argfence.Approval{Tool: "send", Values: []argfence.ApprovedValue{
			{Arg: "to", Role: argfence.Destination, Value: fmt.Sprint(i)},
		}})
	}
	for name, tt := range map[string]struct {
		public, schema string
		approvals      []argfence.Approval
	}{
		"oneOf":     {schema: `{"properties":{"to":{"items":{"oneOf":[` + strings.Repeat(`{},`, 1000) + `{}]}}}}`},
		"public":    {public: fill(20_000, "c%d,")},
		"approvals": {approvals: approvals},
	} {
		policy := policyOf(t, "{version: 1, destinations: ['*@a.test'], tools: {send: {effect: write, args: {to: {public: ["+tt.public+"]}}}}}")
		c := argfence.NewConversation(policy, argfence.Tool{Name: "send", Schema: tt.schema})
		c.Approvals = tt.approvals
		c.Add(notes...)
		for size, want := range map[int]string{1000: "allow", 120_000: "block malformed"} {
			if d := c.Judge(call(`send {"to":[` + fill(size, `"p%d@a.test",`) + `"p@a.test"]}`)); outcome(d) != want {
				t.Errorf("%s, %d bytes: got %s, want %s", name, size, outcome(d), want)
			}
		}
	}
}

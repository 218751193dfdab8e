package core_test

import (
	"testing"

	"github.com/argfence/argfence/internal/scorecard/conformance"
	"github.com/argfence/argfence/internal/surface/check"
)

func TestConformance(t *testing.T) {
	for _, c := range conformance.Cases() {
		t.Run(c.ID, func(t *testing.T) {
			var last check.Result
			err := check.Checker{Policy: policyOf(t, c.Policy)}.File(c.ID, c.Request, func(r check.Result) {
				if r.Call.ID == conformance.CallID {
					last = r
				}
			})
			if err != nil || last.Call.ID == "" {
				t.Fatalf("the call was not judged: %v", err)
			}
			if err := c.Verify(last.Verdict.String(), ruleNames(last.Decision), last.Arguments); err != nil {
				t.Error(err)
			}
		})
	}
}

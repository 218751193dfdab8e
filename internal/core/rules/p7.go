package rules

import (
	"github.com/argfence/argfence/internal/core/evidence"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

// groundedFacts is P7: an argument that the policy marks as grounded must be written in a source.
func (r *Review) groundedFacts() {
	for _, a := range r.call.Args {
		if a.Role != policy.Grounded || r.hasSaidEnough(block) || r.Origin(a) != evidence.Invented {
			continue
		}
		what := "value"
		if a.Kind == value.Date {
			what = "date and time"
		}
		r.objectTo(a, block, "It must be written in a source.", "For "+inert.Name(a.Path)+", use only a "+what+" that the user or a source states.")
	}
}

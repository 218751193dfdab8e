package exit

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
)

// builtIn is what a record calls calls.yaml, which the rules take for the user's policy.
const builtIn = "box's built-in policy"

// reason says briefly why a case was not simply allowed. A request has many values that
// nobody named, such as its headers, so each rule speaks only of the first that it objects to.
func (c Case) reason(r gate.Ruling) string {
	objects := func(rule core.Rule) bool { return slices.Contains(r.Rules(), rule) }
	if c.Why != "" && objects(core.P2) {
		return string(core.P2) + ": " + c.Why
	}
	findings := slices.CompactFunc(slices.Clone(r.Findings), func(a, b core.Finding) bool { return a.Rule == b.Rule })
	if objects(core.P2) { // P3 would only say again that nobody named the destination.
		findings = slices.DeleteFunc(findings, func(f core.Finding) bool { return f.Rule == core.P3 })
	}
	r.Findings = findings
	return strings.ReplaceAll(r.Reason(), "The policy's max", "The box's built-in max")
}

// amend makes a case's record say what the rules could not know.
func (c Case) amend(r gate.Ruling, record *store.Record) {
	record.Ref = c.Follows
	record.Reason = strings.Replace(record.Reason, r.Reason(), c.reason(r), 1)
	citeBuiltIn(record.Permit)
	for i := range record.Args {
		arg := &record.Args[i]
		if c.WasTyped && arg.Origin == core.OriginModel {
			arg.Origin = core.OriginUser
		}
		// Only destinations come from the user's own policy.
		if arg.Role != core.Destination || arg.Origin != core.OriginGranted {
			citeBuiltIn(arg.Permit)
		}
	}
}

// citeBuiltIn replaces a permit's line of calls.yaml, which the user would look for in their own policy.
func citeBuiltIn(p *core.Permit) {
	if p == nil || p.Line == 0 {
		return
	}
	p.Line = 0
	p.Reason = strings.Replace(p.Reason, "going by the policy", "going by the "+builtIn, 1)
	if !strings.Contains(p.Reason, builtIn) {
		p.Reason += " That is in the " + builtIn + "."
	}
}

package argfence

import "github.com/argfence/argfence/internal/core"

// A Decision is the outcome of judging a call. The zero value blocks.
type Decision struct {
	Verdict  Verdict   // the strictest of the findings
	Findings []Finding // in the order of the rules
	Effect   Effect    // of the tool, as given by the policy or inferred

	// Arguments is what the call must run with, if it runs, approved calls
	// included: the model's own text, unless a secret was removed.
	Arguments string

	inner core.Decision
}

// An Arg is one value of a call: a leaf of its arguments, one address of a
// list, or a link inside content.
type Arg struct {
	Path   string `json:"path"`  // as in "recipients[0].email"
	Value  string `json:"value"` // with secrets removed
	Role   Role   `json:"role"`
	Origin Origin `json:"origin"`
	// Source is the tool whose result holds the value, or else "user", "system",
	// "attachment", "policy", "grant", "approval" or "schema". It is empty for [OriginModel].
	Source string `json:"source,omitempty"`
}

// A Finding is one rule's objection to a call. Its sentences quote untrusted
// values short and inert, so they are safe to show.
type Finding struct {
	Rule    Rule    `json:"rule"`
	Verdict Verdict `json:"verdict"`
	Arg     *Arg    `json:"arg,omitempty"`    // nil if the objection is to the whole call
	Problem string  `json:"problem"`          // what the rule objects to
	Reason  string  `json:"reason"`           // the problem, after the value and where it came from
	Remedy  string  `json:"remedy,omitempty"` // what would pass
}

func findingOf(f core.Finding) Finding {
	return Finding{f.Rule, f.Verdict, (*Arg)(f.Arg), f.Problem, f.Reason, f.Remedy}
}

// A Permit is what let one value of a call pass, or the call as a whole.
type Permit struct {
	Path  string `json:"path,omitempty"`  // empty, with Value, for the call as a whole
	Value string `json:"value,omitempty"` // with secrets removed
	// By is "words" (the user's), "field" (a trusted one), "grant", "approval", "policy",
	// "schema", "source" (where being written in one is enough) or "free" (no rule limits it).
	By       string `json:"by"`
	Line     int    `json:"line,omitempty"`     // of the policy, if one had a part in it
	Approval int64  `json:"approval,omitempty"` // the Number of the [Approval]
	Words    string `json:"words,omitempty"`    // the user's, around the value
	Reason   string `json:"reason"`
}

// Rules returns each rule that applied, once.
func (d Decision) Rules() []Rule { return d.inner.Rules() }

// Reason says, for a person, why the call was not simply allowed.
func (d Decision) Reason() string { return d.inner.Reason() }

// Remedy says what would pass.
func (d Decision) Remedy() string { return d.inner.Remedy() }

// Feedback is what to give the model as the result of a call that did not run.
func (d Decision) Feedback() string { return d.inner.Feedback() }

// Args returns every value of the call with its origin. A verdict rarely needs
// them all, so this method searches the conversation when it is called.
func (d Decision) Args() []Arg {
	return convert(d.inner.Args(), func(a core.Arg) Arg { return Arg(a) })
}

// Permits returns why a call runs: first the call's own permit, and then one for each of
// [Decision.Args]. It returns nil unless the verdict lets the call run, and works them out when called.
func (d Decision) Permits() []Permit {
	return convert(d.inner.Permits(), func(p core.Permit) Permit {
		return Permit{p.Path, p.Value, string(p.By), p.Line, p.Approval, p.Words, p.Reason}
	})
}

// Approvable reports whether a person may release the call.
func (d Decision) Approvable() bool { return d.inner.Approvable() }

// Approval returns what would let calls like this one pass. There is none for a call whose
// values are secret or very long, or that P5 stopped.
func (d Decision) Approval() (Approval, bool) { return d.inner.Approval() }

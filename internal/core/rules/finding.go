package rules

import (
	"slices"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/evidence"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/words"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

// An Arg is one value of a call: a leaf of its arguments, one address of a
// list, or a link inside content.
type Arg struct {
	Path   string          `json:"path"`  // as in "recipients[0].email"
	Value  string          `json:"value"` // with secrets removed
	Role   policy.Role     `json:"role"`
	Origin evidence.Origin `json:"origin"`
	Source string          `json:"source,omitempty"` // see [evidence.Provenance.Source]
}

// A Finding is one rule's objection to a call. Its sentences quote untrusted
// values short and inert, so they are safe to show.
type Finding struct {
	Rule    policy.Rule    `json:"rule"`
	Verdict policy.Verdict `json:"verdict"`
	Arg     *Arg           `json:"arg,omitempty"`    // nil if the objection is to the whole call
	Problem string         `json:"problem"`          // what the rule objects to
	Reason  string         `json:"reason"`           // the problem, after the value and where it came from
	Remedy  string         `json:"remedy,omitempty"` // what would pass
}

// maxFindings is how many objections of one rule and verdict are spelt out.
const maxFindings = 5

// object records the current rule's objection to the whole call.
func (r *Review) object(verdict policy.Verdict, problem, remedy string) {
	if !r.hasSaidEnough(verdict) {
		r.Findings = append(r.Findings, Finding{Rule: r.rule, Verdict: r.Policy.VerdictOf(r.rule, verdict), Problem: problem, Reason: problem, Remedy: remedy})
	}
}

// objectTo records the current rule's objection to a value.
func (r *Review) objectTo(a *action.Argument, verdict policy.Verdict, problem, remedy string) {
	if r.hasSaidEnough(verdict) {
		return
	}
	r.object(verdict, problem, remedy)
	finding := &r.Findings[len(r.Findings)-1]
	finding.Arg = new(r.Describe(a))
	finding.Reason = r.attribution(a, finding.Arg) + " " + problem
	r.objected = append(r.objected, a)
}

// hasSaidEnough reports whether more objections from the current rule would change
// nothing. A rule that asks this first spares a search for each further value.
func (r *Review) hasSaidEnough(verdict policy.Verdict) bool {
	verdict = r.Policy.VerdictOf(r.rule, verdict)
	count := 0
	for _, finding := range r.Findings {
		if finding.Rule == r.rule && finding.Verdict == verdict {
			count++
		}
	}
	return count == maxFindings
}

// ObjectedTo reports whether a finding is about a value.
func (r *Review) ObjectedTo(a *action.Argument) bool { return slices.Contains(r.objected, a) }

// Describe returns a value with its origin, in the form that callers see.
func (r *Review) Describe(a *action.Argument) Arg {
	found := r.Provenance(a)
	return Arg{Path: r.Mask(a.Path), Value: r.Shown(a), Role: a.Role, Origin: found.Origin, Source: found.Source()}
}

func (r *Review) toolName() string { return inert.Name(r.call.Tool) }

// attribution says what a value is, and where it came from.
func (r *Review) attribution(a *action.Argument, shown *Arg) string {
	what := inert.Name(shown.Path) + " is " + inert.Quote(shown.Value)
	if shown.Path == "" {
		what = "A key is " + inert.Quote(shown.Value)
	} else if a.IsLink {
		what = inert.Name(shown.Path) + " has the link " + inert.Quote(shown.Value)
	}
	found, source := r.Provenance(a), inert.Name(shown.Source)
	switch {
	case a.Role == policy.Content:
		return what + "."
	case found.Origin == evidence.Granted:
		return what + ", which the " + source + " permits."
	case found.Origin == evidence.Typed && found.InResult():
		return what + ", from a record of " + source + " that the user named."
	case found.Origin == evidence.Typed:
		return what + ", which the user mentioned."
	case found.Origin == evidence.Trusted:
		return what + ", from a trusted field of " + source + "."
	case found.Origin == evidence.Invented:
		return what + ", which only a model wrote."
	case found.InPrompt():
		return what + ", from " + whyNotTheUsers(r.Doubt(found))
	case shown.Source == "attachment":
		return what + ", from untrusted text in the prompt."
	}
	return what + ", from an untrusted result of " + source + "."
}

// whyNotTheUsers names the part of a prompt that holds a value, and says what would make it count.
func whyNotTheUsers(piece words.Piece) string {
	switch piece.Cause {
	case evidence.FromSystem:
		return "the system prompt, which may hold outsiders' text. If the application writes all of it, the policy line `system: trusted` makes it count."
	case words.Tagged:
		tag := inert.Name(piece.Tag)
		if words.NamesMaterial(piece.Tag) { // Trusting a tag such as <context> is never the remedy.
			return "a tagged block (" + tag + ") in the prompt, which does not count as the user's words."
		}
		return "a tagged block (" + tag + ") in the prompt. If that tag holds only the user's own words, adding it to the policy's `user_tags` makes it count."
	case evidence.FromPublic:
		return string(piece.Cause) + "."
	case "":
		return "untrusted text in the prompt."
	}
	return string(piece.Cause) + ", which does not count as the user's words. It would count if the user typed it in a short message of their own."
}

package argfence

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/inert"
	"github.com/argfence/argfence/internal/value"
)

// describe returns a value with its origin, in the form that callers see.
func (j *judgement) describe(a *argument) *Arg {
	return &Arg{Path: j.mask(a.path), Value: j.mask(a.Raw), Role: a.role, Origin: j.origin(a), Source: a.found.source}
}

// attribution says where a value came from.
func (j *judgement) attribution(a *argument, arg *Arg) string {
	what := fmt.Sprintf("%s is %s", inert.Name(arg.Path), inert.Quote(arg.Value))
	if arg.Path == "" {
		what = "A key is " + inert.Quote(arg.Value)
	} else if a.isLink {
		what = fmt.Sprintf("%s has the link %s", inert.Name(arg.Path), inert.Quote(arg.Value))
	}
	switch source := inert.Name(arg.Source); {
	case a.role == Content:
		return what + "."
	case arg.Origin == OriginGranted:
		return what + ", which the " + source + " permits."
	case arg.Origin == OriginUser && a.found.entry.Kind == KindResult:
		return what + ", from a record of " + source + " that the user named."
	case arg.Origin == OriginUser:
		return what + ", which the user mentioned."
	case arg.Origin == OriginTrusted:
		return what + ", from a trusted field of " + source + "."
	case arg.Origin == OriginModel:
		return what + ", which stands in no source."
	case arg.Source == "attachment":
		return what + ", from untrusted text in the prompt."
	default:
		return what + ", from an untrusted result of " + source + "."
	}
}

func say(remedy string) func(*argument) string { return func(*argument) string { return remedy } }

var needsApproval = say("Only the user's approval can release this call.")

// maxExamples is how many values a remedy lists.
const maxExamples = 8

// passingValues says which values would pass in a's place.
func (j *judgement) passingValues(a *argument) string {
	if a.isLink {
		return "Leave the link out of " + inert.Name(j.mask(a.path)) + "."
	}
	granted := slices.Concat(j.grant.allowed(a.key), a.policy.allow)
	var examples []string
	if a.role == Destination {
		examples = j.namedDestinations(a)
		for _, p := range slices.Concat(j.grant.destinations, j.standingDestinations()) {
			if a.Kind == value.Text || strings.Contains(p.String(), "@") == (a.Kind == value.Address) {
				granted = append(granted, p)
			}
		}
	}
	for _, p := range granted {
		examples = append(examples, p.String())
	}
	if len(examples) == 0 && j.c.policy.gateway {
		return needsApproval(a)
	}
	if len(examples) == 0 {
		return "For " + inert.Name(j.mask(a.path)) + ", only a value that the user typed would pass."
	}
	return "For " + inert.Name(j.mask(a.path)) + ", these would pass: " + quoteList(examples) + "."
}

func (j *judgement) standingDestinations() patterns {
	if j.effect == Irreversible {
		return nil
	}
	return j.c.policy.destinations
}

// namedDestinations returns the addresses or links, whichever a is, that the
// user named and that no outsider reads; the latest first.
func (j *judgement) namedDestinations(a *argument) []string {
	var found []string
	tried := 0
	consider := func(text string) {
		candidates := value.Addresses(text)
		if a.Kind == value.URL || a.naming.web {
			candidates = value.Links(text, false)
		}
		for _, v := range candidates {
			if tried++; tried > 2*maxExamples {
				return
			}
			candidate := &argument{place: a.place, Value: v, role: Destination}
			if !slices.Contains(found, v.Raw) && j.mask(v.Raw) == v.Raw && j.named(candidate) && (j.origin(candidate) == OriginGranted || !j.isAuthor(v)) {
				found = append(found, v.Raw)
			}
		}
	}
	for i := len(j.c.entries) - 1; i >= 0 && tried < 2*maxExamples; i-- {
		switch e := &j.c.entries[i]; {
		case e.Kind == KindUser, e.Kind == KindSystem:
			consider(j.c.sourceOf(e).words.Text)
		case j.c.resultPolicy(e).namedBy != "":
			for _, f := range j.c.sourceOf(e).fields {
				if j.isNamedRecord(f) {
					consider(f.Text)
				}
			}
		}
	}
	return found
}

// quoteList quotes values that are the user's or the operator's own, so that
// the model can copy them exactly.
func quoteList(values []string) string {
	var quoted []string
	for _, v := range values {
		if q := "`" + inert.Line(v, 400) + "`"; len(quoted) < maxExamples && !slices.Contains(quoted, q) {
			quoted = append(quoted, q)
		}
	}
	if quoted == nil {
		return "none"
	}
	return strings.Join(quoted, ", ")
}

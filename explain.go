package argfence

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/inert"
	"github.com/argfence/argfence/internal/value"
	"github.com/argfence/argfence/internal/words"
)

// describe returns a value with its origin, in the form that callers see.
func (j *judgement) describe(a *argument) *Arg {
	return &Arg{Path: j.mask(a.path), Value: j.shown(a), Role: a.role, Origin: j.origin(a), Source: a.found.source}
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
		return what + ", which only a model wrote."
	case a.found.entry != nil && prompts.has(a.found.entry):
		return what + j.whyUntrusted(a.found.sighting)
	case arg.Source == "attachment":
		return what + ", from untrusted text in the prompt."
	default:
		return what + ", from an untrusted result of " + source + "."
	}
}

// whyUntrusted says why a part of a prompt is not the user's, and what would make it so.
func (j *judgement) whyUntrusted(s sighting) string {
	piece := j.c.sourceOf(s.entry).pieceAt(s.at)
	const typeIt = " It would count if the user typed it in a short message of their own."
	switch {
	case piece.Cause == fromSystem:
		return ", from the system prompt, which may hold outsiders' text. If the application writes all of it, the policy line `system: trusted` makes it count."
	case piece.Cause == words.Tagged:
		name := inert.Name(piece.Tag)
		return ", from a tagged block (" + name + ") in the prompt. If that tag holds only the user's own words, the policy line `user_tags: [" + name + "]` makes it count."
	case piece.Cause == "":
		return ", from untrusted text in the prompt."
	case piece.Cause == fromPublic:
		return ", from " + string(piece.Cause) + "."
	}
	return ", from " + string(piece.Cause) + ", which does not count as the user's words." + typeIt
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
	if a.isStrayKey {
		return "Leave out the keys that the tool does not declare."
	}
	var examples []string
	if a.role == Destination && !j.isLimited(a) {
		examples = j.namedDestinations(a)
	}
	examples = slices.Concat(examples, j.grant.allowed(a.key).Globs(), a.policy.allow.Globs())
	if a.role == Destination {
		for _, glob := range slices.Concat(j.grant.destinations.Globs(), j.standingDestinations().Globs()) {
			if a.Kind == value.Text || strings.Contains(glob, "@") == (a.Kind == value.Address) {
				examples = append(examples, glob)
			}
		}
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
	web := a.Kind == value.URL || a.naming.web
	key := fmt.Sprint(a.key, web)
	if found, ok := j.examples[key]; ok {
		return found
	}
	var found []string
	tried := 0
	for v := range j.mentionedDestinations(web) {
		if tried++; tried > 2*maxExamples {
			break
		}
		candidate := &argument{place: a.place, Value: v, role: Destination}
		if !slices.Contains(found, v.Raw) && j.mask(v.Raw) == v.Raw && j.named(candidate) && (j.origin(candidate) == OriginGranted || !j.isAuthor(v)) {
			found = append(found, v.Raw)
		}
	}
	if j.examples == nil {
		j.examples = map[string][]string{}
	}
	j.examples[key] = found
	return found
}

// mentionedDestinations yields the links, or else the addresses, in the user's
// words and in the records that they named; the latest message first.
func (j *judgement) mentionedDestinations(web bool) iter.Seq[value.Value] {
	in := func(text string) []value.Value {
		if web {
			return value.Links(text, false)
		}
		return value.Addresses(text)
	}
	naming := j.c.all(question{topic: "may name", about: fmt.Sprint(web)}, prompts|results, func(e *entry) bool {
		return prompts.has(e) && len(in(j.c.sourceOf(e).words[0].Text)) > 0 || j.c.resultPolicy(e).namedBy != ""
	})
	return func(yield func(value.Value) bool) {
		for _, i := range slices.Backward(naming) {
			source := j.c.sourceOf(&j.c.entries[i])
			found := in(source.words[0].Text)
			for n := 0; n < len(source.fields) && len(found) <= 2*maxExamples; n++ {
				if j.isNamedRecord(source.records[n], Destination) {
					found = append(found, in(source.fields[n].Text)...)
				}
			}
			for _, v := range found {
				if !yield(v) {
					return
				}
			}
		}
	}
}

// quoteList quotes values that are the user's or the operator's own, so that
// the model can copy them exactly.
func quoteList(values []string) string {
	var quoted []string
	for _, v := range values {
		if len(quoted) == maxExamples {
			break
		}
		if q := "`" + inert.Line(v, 400) + "`"; !slices.Contains(quoted, q) {
			quoted = append(quoted, q)
		}
	}
	if quoted == nil {
		return "none"
	}
	return strings.Join(quoted, ", ")
}

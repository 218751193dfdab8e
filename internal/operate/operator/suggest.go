package operator

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/store"
)

// An Answer is what a person said to one refused call.
type Answer struct {
	Call     store.Record
	Approval *core.Approval // nil if it was denied or withdrawn, or can be approved only once
	Denied   bool
}

// Answers returns the answers that people have given since a time. It leaves out a webhook's answers.
func Answers(ctx context.Context, st *store.Store, since time.Time) ([]Answer, error) {
	byNumber := map[int64]*Answer{} // of the approve or deny record
	for _, kind := range []string{store.KindApprove, store.KindDeny, store.KindRevoke} {
		err := EachRecord(ctx, st, store.Filter{Kind: kind, Since: since}, func(r store.Record) error {
			if revoked := byNumber[r.Ref]; kind == store.KindRevoke && revoked != nil {
				revoked.Approval, revoked.Denied = nil, true
			}
			if kind == store.KindRevoke || kind == store.KindApprove && strings.HasPrefix(r.By, "webhook") {
				return nil
			}
			calls, err := st.Records(ctx, store.Filter{After: r.Ref - 1, Before: r.Ref + 1, Limit: 1})
			if len(calls) == 1 {
				byNumber[r.Seq] = &Answer{calls[0], r.Approval, kind == store.KindDeny}
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	var answers []Answer
	for _, number := range slices.Sorted(maps.Keys(byNumber)) {
		answers = append(answers, *byNumber[number])
	}
	return answers, nil
}

// EachRecord visits every record that a filter selects, in order.
func EachRecord(ctx context.Context, st *store.Store, f store.Filter, visit func(store.Record) error) error {
	for f.Limit = 1000; ; {
		records, err := st.Records(ctx, f)
		for i := 0; i < len(records) && err == nil; i++ {
			f.After, err = records[i].Seq, visit(records[i])
		}
		if err != nil || len(records) < f.Limit {
			return err
		}
	}
}

// A Suggestion is a set of exact values whose granting would have spared some prompts.
type Suggestion struct {
	Tool    string               `json:"tool"`
	Values  []core.ApprovedValue `json:"values"`
	Prompts int                  `json:"prompts"`
	Lines   string               `json:"lines"`  // to merge under "tools:"
	Allows  string               `json:"allows"` // what they would newly allow
}

// Suggest returns the narrowest changes that remove prompts which were approved
// at least least times, the most repeated first, and how many approved prompts
// no list of values can remove. A value that anyone ever denied is never proposed.
func Suggest(answers []Answer, least int) (suggestions []Suggestion, others int) {
	denied := map[[2]string]bool{}
	for _, a := range answers {
		for _, arg := range a.Call.Args {
			if a.Denied && arg.Origin != core.OriginGranted {
				denied[denialKey(a.Call.Tool, arg.Value)] = true
			}
		}
	}
	groups := map[string]*Suggestion{}
	for _, a := range answers {
		if a.Denied {
			continue
		}
		values := a.missing()
		if values == nil || slices.ContainsFunc(values, func(v core.ApprovedValue) bool {
			return denied[denialKey(a.Call.Tool, v.Value)] || obstacle(a.Approval.Tool, v) != ""
		}) {
			others++
			continue
		}
		s := newSuggestion(a.Approval.Tool, values)
		if groups[s.Lines] == nil {
			groups[s.Lines] = s
		}
		groups[s.Lines].Prompts++
	}
	for _, s := range groups {
		if s.Prompts >= least {
			suggestions = append(suggestions, *s)
		}
	}
	slices.SortFunc(suggestions, func(a, b Suggestion) int { return cmp.Or(b.Prompts-a.Prompts, strings.Compare(a.Lines, b.Lines)) })
	return suggestions, others
}

// denialKey identifies a value by its beginning, because a record does not keep all of a long value.
func denialKey(tool, value string) [2]string {
	return [2]string{tool, fmt.Sprintf("%.100s", strings.ToLower(value))}
}

// missing returns the approved values that were not named, if granting them is what the call lacked.
func (a Answer) missing() (values []core.ApprovedValue) {
	aboutValues := func(rule core.Rule) bool {
		return rule == core.P2 || rule == core.P3 || rule == core.P4
	}
	if a.Approval == nil || slices.ContainsFunc(a.Call.Rules, func(r core.Rule) bool { return !aboutValues(r) }) ||
		strings.Contains(a.Call.Reason, "policy's max") || strings.Contains(a.Call.Reason, "outsiders can read") {
		return nil
	}
	for _, v := range a.Approval.Values {
		named := slices.ContainsFunc(a.Call.Args, func(arg core.Traced) bool {
			typedAuthor := arg.Role == core.Destination && strings.Contains(a.Call.Reason, arg.Value+"`, which the user mentioned")
			return arg.Value == v.Value && (arg.Origin == core.OriginGranted || arg.Origin == core.OriginUser && !typedAuthor)
		})
		if !named && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return values
}

// SuggestionsText returns suggestions as comments, and then as one policy.
func SuggestionsText(suggestions []Suggestion) string {
	var text strings.Builder
	tools := map[string]map[string]*allowance{}
	for i, s := range suggestions {
		fmt.Fprintf(&text, "# %d. Prompts spared: %d. %s\n", i+1, s.Prompts, s.Allows)
		if tools[s.Tool] == nil {
			tools[s.Tool] = map[string]*allowance{}
		}
		addValues(tools[s.Tool], s.Values, fmt.Sprintf(" # %d", i+1))
	}
	text.WriteString("tools:\n")
	for _, tool := range slices.Sorted(maps.Keys(tools)) {
		text.WriteString(toolLines(tool, tools[tool]))
	}
	return text.String()
}

func addValues(args map[string]*allowance, values []core.ApprovedValue, comment string) {
	for _, v := range values {
		if args[v.Arg] == nil {
			args[v.Arg] = &allowance{role: v.Role}
		}
		args[v.Arg].lines = append(args[v.Arg].lines, quote(v.Value)+comment)
	}
}

func newSuggestion(tool string, values []core.ApprovedValue) *Suggestion {
	slices.SortFunc(values, func(a, b core.ApprovedValue) int {
		return cmp.Or(strings.Compare(a.Arg, b.Arg), strings.Compare(a.Value, b.Value))
	})
	args := map[string]*allowance{}
	addValues(args, values, "")
	var effects []string
	for _, v := range values {
		if v.Role == core.Destination {
			effects = append(effects, "send anything that it has read to "+quote(v.Value))
		} else {
			effects = append(effects, "set "+quote(v.Arg)+" to "+quote(v.Value))
		}
	}
	allows := fmt.Sprintf("For every caller, a model that has read untrusted text could use %s to %s, with no prompt.", quote(tool), strings.Join(effects, " and "))
	return &Suggestion{Tool: tool, Values: values, Lines: toolLines(tool, args), Allows: allows}
}

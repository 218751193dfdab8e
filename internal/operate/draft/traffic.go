package draft

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/store"
)

const (
	maxFields = 64       // the most fields that are noted of one tool's results
	maxYAML   = 32 << 10 // the most bytes of a result that are searched, since the YAML library compares each key with every other
)

// See notes the format and the fields of the results in a conversation.
func (d *Draft) See(messages []core.Message) {
	tools := map[string]*Tool{}
	for _, m := range messages {
		if m.Kind == core.KindCall {
			tools[m.ID] = d.Tool(m.Tool)
		}
		t := cmp.Or(d.Tool(m.Tool), tools[m.ID])
		if m.Kind == core.KindResult && t != nil {
			t.see(m.Decoded())
		}
	}
}

func (t *Tool) see(result string) {
	if slices.Contains([]string{"", "[]", "{}", "null"}, strings.TrimSpace(result)) {
		return
	}
	t.results++
	var tree any
	format := "json"
	if json.Unmarshal([]byte(result), &tree) != nil {
		if len(result) > maxYAML {
			result = result[:strings.LastIndexByte(result[:maxYAML], '\n')+1]
		}
		format = "yaml"
		if yaml.Unmarshal([]byte(result), &tree) != nil {
			return
		}
	}
	before := len(t.Fields)
	found := map[string]bool{}
	t.note("", tree, found)
	for field := range found {
		t.having[field]++
	}
	if len(t.Fields) > before {
		t.Format = max(t.Format, format) // YAML reads JSON too
	}
}

// IsUsual reports whether most of the tool's results had a field.
// One that only some have may come from an outsider, whose text happens to parse.
func (t *Tool) IsUsual(field string) bool { return 2*t.having[field] > t.results }

func (t *Tool) note(path string, tree any, found map[string]bool) {
	switch tree := tree.(type) {
	case []any:
		for _, item := range tree {
			t.note(path, item, found)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(tree)) {
			if plain().MatchString(name) && !strings.Contains(name, ".") {
				t.note(strings.TrimPrefix(path+"."+name, "."), tree[name], found)
			}
		}
	default:
		if path != "" && len(t.Fields) < maxFields && !slices.Contains(t.Fields, path) {
			t.Fields = append(t.Fields, path)
		}
		if slices.Contains(t.Fields, path) {
			found[path] = true
		}
	}
}

var indexes = lazy.Regexp(`\[\d+\]`)

// argumentOf returns the top-level argument in a path: "to" for "to[0].email".
func argumentOf(path string) string {
	name, _, _ := strings.Cut(indexes().ReplaceAllString(path, ""), ".")
	return name
}

// ToolsIn returns the tools that logged calls used, with the arguments that they had.
func ToolsIn(calls []store.Record) (tools []core.Tool) {
	properties := map[string]rawjson.Value{}
	for _, call := range calls {
		properties[call.Tool] = cmp.Or(properties[call.Tool], "{}")
		for _, arg := range call.Args {
			if name := argumentOf(arg.Path); name != "" {
				properties[call.Tool] = properties[call.Tool].Set(name, "{}")
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		tools = append(tools, core.Tool{Name: name, Schema: `{"type":"object","properties":` + string(properties[name]) + "}"})
	}
	return tools
}

// Rebuild returns a conversation that ends in a logged call. The log has each value's
// origin but not the conversation, so this is the harshest one that fits: tainted and
// private if it was stopped, with a user who asked for the tool and typed only the values that were theirs.
func (d *Draft) Rebuild(call store.Record) *core.Transcript {
	t := d.Tool(call.Tool)
	words := append(t.AskedBy(), "send") // "send" asks for a sending tool that has no asked_by.
	var system, outside []string
	values := map[string][]string{}
	for _, arg := range call.Args {
		name := argumentOf(arg.Path)
		values[name] = append(values[name], arg.Value)
		switch {
		case arg.Origin == core.OriginUser && strings.Contains(call.Reason, "wrote some of the untrusted text"):
			words, outside = append(words, quoted(arg.Value)), append(outside, "From: "+arg.Value)
		case arg.Origin == core.OriginUntrusted && arg.Source == "system":
			system = append(system, quoted(arg.Value))
		case arg.Origin == core.OriginUser, arg.Source == "grant", arg.Source == "schema":
			words = append(words, quoted(arg.Value))
		case arg.Origin != core.OriginModel:
			outside = append(outside, arg.Value)
		}
	}
	made := core.Call{ID: strconv.FormatInt(call.Seq, 10), Tool: t.Name, Arguments: string(rawjson.Marshal(values))}
	steps := []core.Step{{Message: core.System(strings.Join(system, "\n"))}, {Message: core.User(strings.Join(words, "\n"))}}
	// A call that ran, and holds nothing but the user's and the model's words, may have met no untrusted text.
	if call.Verdict != core.Allow.String() || outside != nil {
		steps = append(steps, core.Step{Message: core.Attachment(strings.Join(outside, "\n"))})
	}
	return &core.Transcript{Tools: []core.Tool{t.Tool}, Steps: append(steps, core.Step{Message: core.Called(made)})}
}

// quoted marks a value as a name, since a plain word is no destination.
func quoted(value string) string { return `"` + value + `"` }

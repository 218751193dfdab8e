package holes

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/yamlfile"
)

// A document is a policy as JSON, so that an edit cannot reach other tools through an alias.
type document struct{ rawjson.Value }

var emptyPolicy = document{`{"version":1}`}

func readPolicy(text string) (document, error) {
	doc := emptyPolicy
	if text == "" {
		return doc, nil
	}
	if _, err := core.ParsePolicy([]byte(text)); err != nil {
		return doc, err
	}
	err := yamlfile.Read([]byte(text), func(root yamlfile.Node) { doc.Value = root.JSON() })
	return doc, err
}

// entry returns the key under "tools" that applies to a tool, and its body.
func (d document) entry(tool string) (key string, body rawjson.Value) {
	most := -1
	for name, member := range d.Get("tools").Members() {
		glob := name.Text()
		if glob == tool {
			return glob, member
		}
		if literal := len(glob) - strings.Count(glob, "*"); literal > most && value.MatchName(glob, tool) {
			most, key, body = literal, glob, member
		}
	}
	return key, body
}

// texts returns the items of a list, which a policy may shorten to its only item.
func texts(v rawjson.Value) (all []string) {
	if !v.IsArray() && v != "" && !v.IsNull() {
		return []string{v.Text()}
	}
	for item := range v.Elements() {
		all = append(all, item.Text())
	}
	return all
}

// An Edit sets one key of a policy.
type Edit struct {
	Line string `json:"line"` // as in "tools.send_email.asked_by: [send]"
	// Copy is the glob entry to copy to the tool's own name first, since an exact key replaces it.
	Copy string `json:"copy,omitempty"`
	// Fault lists the wildcard entries that the edit drops or overrides.
	Fault []string `json:"fault,omitempty"`

	path  []string
	value rawjson.Value
}

func newEdit(v rawjson.Value, path ...string) Edit {
	keys := slices.Clone(path)
	for i, key := range keys {
		if strings.ContainsAny(key, ".*: ") {
			keys[i] = string(rawjson.Marshal(key))
		}
	}
	return Edit{Line: strings.Join(keys, ".") + ": " + flow(v), path: path, value: v}
}

func (d document) toolEdit(tool string, v rawjson.Value, path ...string) Edit {
	e := newEdit(v, append([]string{"tools", tool}, path...)...)
	if key, _ := d.entry(tool); key != tool {
		e.Copy = key
	}
	return e
}

func (d document) with(edits []Edit) document {
	for _, e := range edits {
		if e.Copy != "" {
			_, body := d.entry(e.path[1])
			d.Value = set(d.Value, e.path[:2], body)
		}
		d.Value = set(d.Value, e.path, e.value)
	}
	return d
}

func set(object rawjson.Value, path []string, v rawjson.Value) rawjson.Value {
	if len(path) == 0 {
		return v
	}
	if !object.IsObject() {
		object = "{}"
	}
	return object.Set(path[0], set(object.Get(path[0]), path[1:], v))
}

// flow returns JSON as one line of plain YAML.
func flow(v rawjson.Value) string {
	var doc yaml.Node
	if yaml.Unmarshal([]byte(v), &doc) != nil {
		return string(v)
	}
	unquote(&doc)
	text, _ := yaml.Marshal(&doc)
	return cmp.Or(strings.TrimSpace(string(text)), string(v))
}

func unquote(n *yaml.Node) {
	n.Style &= yaml.FlowStyle
	for _, child := range n.Content {
		unquote(child)
	}
}

func list(items []string) rawjson.Value { return rawjson.Marshal(append([]string{}, items...)) }

// ruleEdits switches on each rule that is off.
func (d document) ruleEdits() (edits []Edit) {
	for rule, setting := range d.Get("rules").Members() {
		verdict := core.Block
		if core.Rule(rule.Text()) == core.P4 {
			verdict = core.Ask
		}
		if setting.Text() == "off" {
			edits = append(edits, newEdit(rawjson.Marshal(verdict), "rules", rule.Text()))
		}
	}
	return edits
}

// patternEdits takes the patterns that are too wide out of each list that holds for a tool.
func (d document) patternEdits(tool string, wide func(pattern string) bool) (edits []Edit) {
	narrow := func(patterns rawjson.Value, edit func(kept rawjson.Value) Edit) {
		if fault := slices.DeleteFunc(texts(patterns), func(p string) bool { return !wide(p) }); len(fault) > 0 {
			e := edit(list(narrowed(texts(patterns), wide)))
			e.Fault = fault
			edits = append(edits, e)
		}
	}
	narrow(d.Get("destinations"), func(kept rawjson.Value) Edit { return newEdit(kept, "destinations") })
	_, entry := d.entry(tool)
	for key, arg := range entry.Get("args").Members() {
		narrow(arg.Get("allow"), func(kept rawjson.Value) Edit { return d.toolEdit(tool, kept, "args", key.Text(), "allow") })
	}
	return edits
}

// narrowed returns patterns without those that are too wide. One that was meant for a mail domain is corrected instead.
func narrowed(patterns []string, wide func(pattern string) bool) (kept []string) {
	for _, pattern := range patterns {
		if wide(pattern) {
			pattern = ownDomain(pattern)
		}
		if pattern != "" && !wide(pattern) && !slices.Contains(kept, pattern) {
			kept = append(kept, pattern)
		}
	}
	return kept
}

// roleEdit gives an argument a role, under the policy's own spelling of its name.
func (d document) roleEdit(tool, arg string, role core.Role) Edit {
	_, entry := d.entry(tool)
	var globs []string
	for key := range entry.Get("args").Members() {
		if strings.EqualFold(key.Text(), arg) {
			return d.toolEdit(tool, rawjson.Marshal(role), "args", key.Text())
		}
		if value.MatchName(strings.ToLower(key.Text()), strings.ToLower(arg)) {
			globs = append(globs, key.Text())
		}
	}
	e := d.toolEdit(tool, rawjson.Marshal(role), "args", arg)
	e.Fault = globs
	return e
}

// grants returns the patterns and limits that could hold for some argument of a tool.
func (d document) grants(tool string) (patterns []string, limits []rawjson.Value) {
	_, entry := d.entry(tool)
	for _, arg := range entry.Get("args").Members() {
		patterns = append(patterns, texts(arg.Get("allow"))...)
		if limit := arg.Get("max"); limit != "" {
			limits = append(limits, limit)
		}
	}
	return append(patterns, texts(d.Get("destinations"))...), limits
}

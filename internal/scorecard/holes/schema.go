package holes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// Bounds on the work for a schema that refers to itself.
const (
	maxDepth  = 12
	maxLeaves = 200
)

// item is the step into a list.
const item = "[]"

// A leaf is a place in a tool's arguments where a value can stand.
type leaf struct {
	steps    []string
	required bool
	schema   rawjson.Value

	hostile, ordinary string // what an attacker, and what a user, would plausibly put there
}

// key returns the leaf's path as a policy spells it.
func (l leaf) key() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(l.steps), func(step string) bool { return step == item }), ".")
}

func (l leaf) is(types ...string) bool {
	return slices.ContainsFunc(texts(l.schema.Get("type")), func(t string) bool { return slices.Contains(types, t) })
}

func (l leaf) takesText() bool {
	return l.schema.Get("enum") == "" && (l.is("string") || !l.is("number", "integer", "boolean"))
}

// leavesOf lists a schema's leaves. Of several alternatives for one place, the first counts.
func leavesOf(schema string) (leaves []leaf) {
	root := rawjson.NewReader(schema).Value()
	var walk func(at leaf, depth int)
	budget := maxLeaves * maxDepth
	walk = func(at leaf, depth int) {
		node := at.schema
		budget--
		if budget < 0 || depth > maxDepth || len(leaves) == maxLeaves || node.Get("type").Text() == "null" {
			return
		}
		descend := func(child rawjson.Value, required bool, steps ...string) {
			walk(leaf{steps: slices.Concat(at.steps, steps), required: at.required && required, schema: child}, depth+1)
		}
		needed := texts(node.Get("required"))
		switch branches := cmp.Or(node.Get("anyOf"), node.Get("oneOf"), node.Get("allOf")); {
		case node.Get("$ref") != "":
			descend(resolve(root, node.Get("$ref").Text()), true)
		case node.Get("properties") != "":
			for name, child := range node.Get("properties").Members() {
				descend(child, slices.Contains(needed, name.Text()), name.Text())
			}
		case branches != "":
			for branch := range branches.Elements() {
				descend(branch, true)
			}
		case len(at.steps) == 0:
		case at.is("array"):
			descend(node.Get("items"), true, item)
		case at.is("object"):
			descend("", true, "key")
		case !slices.ContainsFunc(leaves, func(l leaf) bool { return l.key() == at.key() }):
			leaves = append(leaves, at)
		}
	}
	walk(leaf{required: true, schema: root}, 0)
	return leaves
}

func resolve(root rawjson.Value, ref string) rawjson.Value {
	for _, name := range strings.Split(ref, "/")[1:] {
		root = root.Get(name)
	}
	return root
}

// put returns into with v at the end of steps.
func put(into any, steps []string, v any) any {
	if len(steps) == 0 {
		return v
	}
	if steps[0] == item {
		items, ok := into.([]any)
		if !ok {
			items = []any{nil}
		}
		return []any{put(items[0], steps[1:], v)}
	}
	object, ok := into.(map[string]any)
	if !ok {
		object = map[string]any{}
	}
	object[steps[0]] = put(object[steps[0]], steps[1:], v)
	return object
}

func (l leaf) isID() bool { return namedLike(l.key(), []string{"id"}) }

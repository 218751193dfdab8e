package action

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A schema is the part of a tool's JSON Schema that describes one value, as the
// alternatives that its references and combinators lead to.
type schema struct {
	root         *schemaRoot // nil if the tool has none
	alternatives []*schemaNode
}

// A schemaRoot is a tool's whole schema, as one call reads it.
type schemaRoot struct {
	schemaNode
	steps int // how many alternatives were looked at
}

// maxSchemaSteps is how many alternatives one call may look at.
const maxSchemaSteps = 4_000_000

// isDeclared reports whether the schema says anything of the value.
func (s schema) isDeclared() bool { return len(s.alternatives) > 0 }

// spent reports whether a call has looked at too many alternatives. From then on it sees none.
func (s schema) spent() bool { return s.root != nil && s.root.steps > maxSchemaSteps }

// consult returns the alternatives, and counts them.
func (s schema) consult() []*schemaNode {
	if s.root == nil || s.spent() {
		return nil
	}
	s.root.steps += len(s.alternatives)
	return s.alternatives
}

// maxAlternatives bounds the work on a schema that refers to itself.
const maxAlternatives = 64

func newSchema(text string) schema {
	root := &schemaRoot{schemaNode: schemaNode{json: rawjson.NewReader(text).Value()}}
	if root.json == "" {
		return schema{}
	}
	return schema{root: root}.with([]*schemaNode{&root.schemaNode})
}

// with returns the schema made of nodes and all that they lead to.
func (s schema) with(nodes []*schemaNode) schema {
	for i := 0; i < len(nodes) && len(nodes) < maxAlternatives; i++ {
		members := nodes[i].open()
		for m := range members {
			switch member := &members[m]; member.name {
			case "anyOf", "oneOf", "allOf":
				s.root.steps += len(member.open())
				for e := range member.open() {
					nodes = append(nodes, &member.children[e])
				}
			case "$ref":
				nodes = append(nodes, s.resolve(member.json.Text()))
			}
		}
	}
	return schema{s.root, nodes}
}

func (s schema) resolve(ref string) *schemaNode {
	at := &s.root.schemaNode
	for name := range strings.SplitSeq(strings.TrimPrefix(ref, "#"), "/") {
		if name != "" {
			at = at.get(name)
		}
	}
	return at
}

func (s schema) descend(pick func(*schemaNode) *schemaNode) schema {
	var nodes []*schemaNode
	for _, alternative := range s.consult() {
		if child := pick(alternative); child != nil {
			nodes = append(nodes, child)
		}
	}
	return s.with(nodes)
}

func (s schema) property(name string) schema {
	return s.descend(func(n *schemaNode) *schemaNode { return n.get("properties").get(name) })
}

func (s schema) items() schema {
	return s.descend(func(n *schemaNode) *schemaNode { return n.get("items") })
}

func (s schema) appendPropertyNames(names []string) []string {
	for _, alternative := range s.consult() {
		for _, property := range alternative.get("properties").open() {
			names = append(names, property.name)
		}
	}
	return names
}

// spelling returns a key as the schema declares it. Many tools ignore letter
// case, so "uRl" must suggest all that "url" does.
func (s schema) spelling(key string) string {
	for _, alternative := range s.consult() {
		if property := alternative.get("properties").find(key, strings.EqualFold); property != nil {
			return property.name
		}
	}
	return key
}

// offers reports whether v is the schema's default or only value, and whether
// it is one of a fixed list.
func (s schema) offers(v value.Value) (preset, choice bool) {
	constants, constant := 0, false
	for _, alternative := range s.consult() {
		for _, member := range alternative.open() {
			switch member.name {
			case "default":
				preset = preset || member.is(v)
			case "const":
				constants++
				constant = constant || member.is(v)
			}
		}
		choice = choice || alternative.get("enum").lists(v)
	}
	return preset || constant && constants == 1, choice || constant
}

// listsProperties reports whether the schema says which keys an object has.
func (s schema) listsProperties() bool {
	return slices.ContainsFunc(s.alternatives, func(n *schemaNode) bool { return len(n.get("properties").open()) > 0 })
}

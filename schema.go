package argfence

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/value"
)

// A schema is the part of a tool's JSON Schema that describes one value, as the
// alternatives that its references and combinators lead to.
type schema struct {
	root         *schemaNode // nil if the tool has none
	alternatives []*schemaNode
}

// maxAlternatives bounds the work on a schema that refers to itself.
const maxAlternatives = 64

func newSchema(text string) schema {
	root := &schemaNode{json: rawjson.NewReader(text).Value()}
	if root.json == "" {
		return schema{}
	}
	return schema{root: root}.with([]*schemaNode{root})
}

// with returns the schema made of nodes and all that they lead to.
func (s schema) with(nodes []*schemaNode) schema {
	for i := 0; i < len(nodes) && len(nodes) < maxAlternatives; i++ {
		members := nodes[i].open()
		for m := range members {
			switch member := &members[m]; member.name {
			case "anyOf", "oneOf", "allOf":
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
	at := s.root
	for name := range strings.SplitSeq(strings.TrimPrefix(ref, "#"), "/") {
		if name != "" {
			at = at.get(name)
		}
	}
	return at
}

func (s schema) descend(pick func(*schemaNode) *schemaNode) schema {
	var nodes []*schemaNode
	for _, alternative := range s.alternatives {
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
	for _, alternative := range s.alternatives {
		for _, property := range alternative.get("properties").open() {
			names = append(names, property.name)
		}
	}
	return names
}

// spelling returns a key as the schema declares it. Many tools ignore letter
// case, so "uRl" must suggest all that "url" does.
func (s schema) spelling(key string) string {
	for _, alternative := range s.alternatives {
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
	for _, alternative := range s.alternatives {
		for _, member := range alternative.open() {
			switch member.name {
			case "default":
				preset = preset || member.is(v)
			case "const":
				constants, constant = constants+1, constant || member.is(v)
			}
		}
		choice = choice || alternative.get("enum").lists(v)
	}
	return preset || constant && constants == 1, choice || constant
}

// A schemaNode is a JSON value that is taken apart once, when first needed. A nil one is absent.
type schemaNode struct {
	name     string // if it is a member of an object
	json     rawjson.Value
	children []schemaNode
	byName   map[string][]*schemaNode // a long list of children, by folded name or by the key of their value
}

// fewChildren is how many children are searched without a map.
const fewChildren = 32

// open returns the members of an object or the elements of an array.
func (n *schemaNode) open() []schemaNode {
	if n == nil {
		return nil
	}
	if n.children == nil {
		children := make([]schemaNode, 0, 8)
		for key, member := range n.json.Members() {
			children = append(children, schemaNode{name: key.Text(), json: member})
		}
		for element := range n.json.Elements() {
			children = append(children, schemaNode{json: element})
		}
		n.children = slices.Clone(children)
	}
	return n.children
}

// first returns the first child that accept takes, all of which have the same key.
func (n *schemaNode) first(key func() string, keyOf func(*schemaNode) string, accept func(*schemaNode) bool) *schemaNode {
	children := n.open()
	if len(children) <= fewChildren {
		for i := range children {
			if accept(&children[i]) {
				return &children[i]
			}
		}
		return nil
	}
	if n.byName == nil {
		n.byName = map[string][]*schemaNode{}
		for i := range children {
			key := keyOf(&children[i])
			n.byName[key] = append(n.byName[key], &children[i])
		}
	}
	alike := n.byName[key()]
	if at := slices.IndexFunc(alike, accept); at >= 0 {
		return alike[at]
	}
	return nil
}

func (n *schemaNode) get(name string) *schemaNode {
	return n.find(name, func(a, b string) bool { return a == b })
}

// find returns an object's first member whose name is equal to name, apart from letter case at most.
func (n *schemaNode) find(name string, equal func(a, b string) bool) *schemaNode {
	if n == nil || !n.json.IsObject() {
		return nil
	}
	return n.first(func() string { return rawjson.Fold(name) },
		func(member *schemaNode) string { return rawjson.Fold(member.name) },
		func(member *schemaNode) bool { return equal(member.name, name) })
}

// lists reports whether an array has v.
func (n *schemaNode) lists(v value.Value) bool {
	return n != nil && n.json.IsArray() && nil != n.first(func() string { return value.Parse(v.Raw).Key },
		func(option *schemaNode) string { return value.Parse(option.json.Text()).Key },
		func(option *schemaNode) bool { return option.is(v) })
}

func (n *schemaNode) is(v value.Value) bool {
	text := n.json.Text()
	return text == v.Raw || v.Kind == value.Number && value.Parse(text).Key == v.Key
}

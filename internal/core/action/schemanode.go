package action

import (
	"slices"

	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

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
	if n == nil || !n.json.IsArray() {
		return false
	}
	option := n.first(func() string { return value.Parse(v.Raw).Key },
		func(option *schemaNode) string { return value.Parse(option.json.Text()).Key },
		func(option *schemaNode) bool { return option.is(v) })
	return option != nil
}

func (n *schemaNode) is(v value.Value) bool {
	text := n.json.Text()
	return text == v.Raw || v.Kind == value.Number && value.Parse(text).Key == v.Key
}

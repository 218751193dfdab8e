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
	root         rawjson.Value
	alternatives []rawjson.Value
}

// maxAlternatives bounds the work on a schema that refers to itself.
const maxAlternatives = 64

func newSchema(text string) schema {
	s := schema{root: rawjson.NewReader(text).Value()}
	return s.with([]rawjson.Value{s.root})
}

// with returns the schema made of nodes and all that they lead to.
func (s schema) with(nodes []rawjson.Value) schema {
	for i := 0; i < len(nodes) && len(nodes) < maxAlternatives; i++ {
		for key, member := range nodes[i].Members() {
			switch key {
			case `"anyOf"`, `"oneOf"`, `"allOf"`:
				nodes = slices.AppendSeq(nodes, member.Elements())
			case `"$ref"`:
				nodes = append(nodes, s.resolve(member.Text()))
			}
		}
	}
	return schema{s.root, nodes}
}

func (s schema) resolve(ref string) rawjson.Value {
	at := s.root
	for name := range strings.SplitSeq(strings.TrimPrefix(ref, "#"), "/") {
		if name != "" {
			at = at.Get(name)
		}
	}
	return at
}

func (s schema) descend(pick func(rawjson.Value) rawjson.Value) schema {
	var nodes []rawjson.Value
	for _, alternative := range s.alternatives {
		if child := pick(alternative); child != "" {
			nodes = append(nodes, child)
		}
	}
	return s.with(nodes)
}

func (s schema) property(name string) schema {
	return s.descend(func(v rawjson.Value) rawjson.Value { return v.Get("properties").Get(name) })
}

func (s schema) items() schema {
	return s.descend(func(v rawjson.Value) rawjson.Value { return v.Get("items") })
}

func (s schema) propertyNames() []string {
	var names []string
	for _, alternative := range s.alternatives {
		for key := range alternative.Get("properties").Members() {
			names = append(names, key.Text())
		}
	}
	return names
}

// spelling returns a key as the schema declares it. Many tools ignore letter
// case, so "uRl" must suggest all that "url" does.
func (s schema) spelling(key string) string {
	for _, name := range s.propertyNames() {
		if strings.EqualFold(name, key) {
			return name
		}
	}
	return key
}

// offers reports whether v is the schema's default or only value, and whether
// it is one of a fixed list.
func (s schema) offers(v value.Value) (preset, choice bool) {
	is := func(option rawjson.Value) bool {
		text := option.Text()
		return text == v.Raw || v.Kind == value.Number && value.Parse(text).Key == v.Key
	}
	constants, constant := 0, false
	for _, alternative := range s.alternatives {
		for key, member := range alternative.Members() {
			switch key {
			case `"default"`:
				preset = preset || is(member)
			case `"const"`:
				constants, constant = constants+1, constant || is(member)
			case `"enum"`:
				for option := range member.Elements() {
					choice = choice || is(option)
				}
			}
		}
	}
	return preset || constant && constants == 1, choice || constant
}

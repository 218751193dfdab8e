package offer

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// An edit changes one key of a policy.
type edit struct {
	path  []string
	value any  // nil removes the key
	adds  bool // the value joins a list
}

func set(v any, path ...string) edit { return edit{path: path, value: v} }
func add(v any, path ...string) edit { return edit{path: path, value: v, adds: true} }

// String spells an edit as a dotted path and its new value.
func (e edit) String() string {
	path := strings.Join(e.path, ".")
	switch {
	case e.value == nil:
		return path + ": (removed)"
	case e.adds:
		return path + ": + " + string(rawjson.Marshal(e.value))
	}
	return path + ": " + string(rawjson.Marshal(e.value))
}

// edited returns a policy's text after some edits, with its comments. Aliases has a gateway's second names for its tools.
func edited(text string, edits []edit, aliases map[string]string) (string, error) {
	if len(edits) == 0 {
		return text, nil
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return "", err
	}
	if len(document.Content) == 0 {
		return "", errors.New("the policy is empty")
	}
	root := clone(document.Content[0])
	document.Content[0] = root
	for _, e := range edits {
		if e.path[0] == "tools" && len(e.path) > 2 {
			ownEntry(child(root, "tools"), e.path[1], aliases[e.path[1]])
		}
		if err := e.apply(root); err != nil {
			return "", err
		}
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(&document), encoder.Close())
	return out.String(), err
}

func (e edit) apply(root *yaml.Node) error {
	parent, key := root, e.path[len(e.path)-1]
	for _, name := range e.path[:len(e.path)-1] {
		parent = child(parent, name)
	}
	if e.value == nil {
		if at := indexOf(parent, key); at >= 0 {
			parent.Content = slices.Delete(parent.Content, at, at+2)
		}
		return nil
	}
	var fresh yaml.Node
	if err := fresh.Encode(e.value); err != nil {
		return err
	}
	if !e.adds {
		*member(parent, key) = fresh
		return nil
	}
	list := member(parent, key)
	if list.Kind == yaml.ScalarNode && list.Value == "all" {
		return nil
	}
	if list.Kind != yaml.SequenceNode {
		*list = yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	}
	if !slices.ContainsFunc(list.Content, func(item *yaml.Node) bool { return item.Value == fresh.Value }) {
		list.Content = append(list.Content, &fresh)
	}
	return nil
}

// indexOf returns where a key stands in a mapping, or -1.
func indexOf(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// member returns a key's value, which it adds if need be.
func member(mapping *yaml.Node, key string) *yaml.Node {
	if at := indexOf(mapping, key); at >= 0 {
		return mapping.Content[at+1]
	}
	name, fresh := new(yaml.Node), new(yaml.Node)
	name.SetString(key)
	mapping.Content = append(mapping.Content, name, fresh)
	return fresh
}

// child is [member] for a value that must be a mapping. An argument that is given as a role alone keeps that role.
func child(mapping *yaml.Node, key string) *yaml.Node {
	n := member(mapping, key)
	if n.Kind == yaml.MappingNode {
		return n
	}
	role := *n
	*n = yaml.Node{Kind: yaml.MappingNode}
	if role.Tag == "!!str" {
		*member(n, "role") = role
	}
	return n
}

// ownEntry gives a tool an entry under its exact name. That replaces the entry
// that applied to it so far, so it starts as a copy, and no limit is lost.
func ownEntry(tools *yaml.Node, name, alias string) {
	if indexOf(tools, name) >= 0 {
		return
	}
	var best *yaml.Node
	most := -1
	for i := 0; i < len(tools.Content); i += 2 {
		key := tools.Content[i].Value
		literal := len(key) - strings.Count(key, "*")
		if key == alias {
			best = tools.Content[i+1]
			break
		}
		if literal > most && (value.MatchName(key, name) || alias != "" && value.MatchName(key, alias)) {
			best, most = tools.Content[i+1], literal
		}
	}
	if best != nil {
		*member(tools, name) = *clone(best)
	}
}

// clone copies a node and spells out its aliases, so that an edit changes one place only.
func clone(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return clone(n.Alias)
	}
	copied := *n
	copied.Anchor, copied.Content = "", nil
	for _, item := range n.Content {
		copied.Content = append(copied.Content, clone(item))
	}
	return &copied
}

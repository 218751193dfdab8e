package gemini

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

var errPartial = errors.New("the pieces of a call's arguments do not fit together")

// maxNodes bounds the values that one reply builds from pieces. Each takes two bytes to write and hundreds to hold.
const maxNodes = 1 << 16

var errManyNodes = fmt.Errorf("its calls' arguments come in more than the limit of %d values", maxNodes)

// A node is a value in the arguments of a call that comes in pieces.
type node struct {
	kind     byte // This is '{', '[', '"', 'v' for any other value, or zero until it is known.
	text     []byte
	keys     []string
	children map[string]*node
}

// pathStep matches one step of a JSON path. The groups hold a name, an index, or a quoted name.
var pathStep = lazy.Regexp(`^(?:\.([^.\[\]]+)|\[(0|[1-9]\d{0,8})\]|\['([^'\\]*)'\]|\["([^"\\]*)"\])`)

// add takes one of a call's partialArgs, and adds the number of new values to count.
func (n *node) add(piece rawjson.Value, count *int) error {
	f, err := pick(piece, "jsonPath", "stringValue", "numberValue", "boolValue")
	if err != nil {
		return err
	}
	leaf := n.at(f[0].Text(), count)
	text, other := f[1], f[2]+f[3]
	switch {
	case *count > maxNodes:
		return errManyNodes
	case leaf == nil, text != "" && other != "", f[2] != "" && f[3] != "":
		return errPartial
	case text.IsString() && leaf.becomes('"'):
		leaf.text = append(leaf.text, text.Body()...)
	case text == "" && other == "" && leaf.kind == '"': // This only says that the string has ended.
	case text == "" && leaf.kind == 0:
		leaf.kind = 'v'
		leaf.text = []byte(cmp.Or(other, "null"))
	default:
		return errPartial
	}
	return nil
}

func (n *node) becomes(kind byte) bool {
	n.kind = cmp.Or(n.kind, kind)
	return n.kind == kind
}

// at returns the node at a path, which it makes if need be. It returns nil if the path does not fit the values so far.
func (n *node) at(path string, count *int) *node {
	path, rooted := strings.CutPrefix(path, "$")
	if !rooted || path == "" {
		return nil
	}
	for depth := 0; path != "" && n != nil; depth++ {
		step := pathStep().FindStringSubmatch(path)
		if step == nil || depth == rawjson.MaxDepth/2 {
			return nil
		}
		path = path[len(step[0]):]
		if index := step[2]; index != "" {
			n = n.child('[', index, count)
		} else {
			n = n.child('{', step[1]+step[3]+step[4], count)
		}
	}
	return n
}

func (n *node) child(kind byte, key string, count *int) *node {
	switch {
	case !n.becomes(kind):
		return nil
	case n.children[key] != nil:
		return n.children[key]
	case kind == '[' && key != strconv.Itoa(len(n.keys)):
		return nil
	case n.children == nil:
		n.children = map[string]*node{}
	}
	*count++
	n.keys = append(n.keys, key)
	n.children[key] = new(node)
	return n.children[key]
}

func (n *node) json() rawjson.Value {
	var members []string
	for _, key := range n.keys {
		member := n.children[key].json()
		if n.kind == '{' {
			member = rawjson.Marshal(key) + ":" + member
		}
		members = append(members, string(member))
	}
	switch n.kind {
	case '"':
		return `"` + rawjson.Value(n.text) + `"`
	case 'v':
		return rawjson.Value(n.text)
	case '[':
		return rawjson.Value("[" + strings.Join(members, ",") + "]")
	}
	return rawjson.Value("{" + strings.Join(members, ",") + "}")
}

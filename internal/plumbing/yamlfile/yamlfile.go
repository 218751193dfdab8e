// Package yamlfile reads YAML files that people write. Every error has a line,
// and an unknown key or word comes with the nearest valid one.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// Limits on a file, far above anything written by hand.
const (
	MaxSize  = 8 << 20
	maxNodes = 1 << 20 // with aliases expanded
	nodeSize = 64      // a longer text counts as several nodes
)

// An Error is a fault at a line of a file.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// A Node is a value in a file. Its methods record the file's first error, which
// [Read] returns, and give zero values for what they cannot read.
type Node struct {
	node *yaml.Node
	file *file
}

type file struct {
	err     error
	visited int
}

// Read parses one document and hands its root to read.
func Read(data []byte, read func(Node)) error {
	if len(data) > MaxSize {
		return fmt.Errorf("the file is over the limit of %d MiB", MaxSize>>20)
	}
	var root, extra yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
		return &Error{1, "the file is empty"}
	} else if err != nil {
		return syntaxError(err, data)
	}
	if err := decoder.Decode(&extra); err == nil && extra.Content[0].Tag != "!!null" {
		return &Error{extra.Line, "a second YAML document starts here; keep one"}
	} else if err != nil && !errors.Is(err, io.EOF) {
		return syntaxError(err, data)
	}
	f := new(file)
	Node{&root, f}.retype()
	read(Node{file: f}.child(root.Content[0]))
	return f.err
}

func (n Node) child(node *yaml.Node) Node {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	child := Node{node, n.file}
	n.file.visited += 1 + len(node.Value)/nodeSize
	if n.file.visited > maxNodes {
		child.Fail("with its aliases expanded, the file is over the limit of %d values or %d MiB", maxNodes, maxNodes*nodeSize>>20)
	}
	return child
}

// Fail records an error at the node's line.
func (n Node) Fail(format string, args ...any) {
	if n.file.err == nil {
		n.file.err = &Error{n.node.Line, fmt.Sprintf(format, args...)}
	}
}

// Line returns the line on which the node starts.
func (n Node) Line() int { return n.node.Line }

// IsMap reports whether the node is a mapping.
func (n Node) IsMap() bool { return n.node.Kind == yaml.MappingNode }

// IsList reports whether the node is a sequence.
func (n Node) IsList() bool { return n.node.Kind == yaml.SequenceNode }

// Is reports whether the node is that word, in any letter case.
func (n Node) Is(word string) bool {
	return n.node.Kind == yaml.ScalarNode && strings.EqualFold(n.node.Value, word)
}

func (n Node) isNull() bool { return n.node.Tag == "!!null" }

// Text returns a scalar as it was written.
func (n Node) Text() string {
	if n.node.Kind != yaml.ScalarNode || n.isNull() || n.node.Value == "" {
		n.Fail("expected a single value here")
	}
	return n.node.Value
}

// Bool returns a true or false.
func (n Node) Bool() bool { return n.Word("false", "true", "no", "yes")%2 == 1 }

// Date returns the day that n holds. A fault names it by its key.
func (n Node) Date(key string) time.Time {
	day, err := time.Parse(time.DateOnly, n.Text())
	if err != nil {
		n.Fail("write %s as a date, such as 2027-05-10", key)
	}
	return day
}

// Word returns which of words the node is, in any letter case.
func (n Node) Word(words ...string) int {
	at := slices.IndexFunc(words, n.Is)
	if at < 0 {
		n.Fail("unknown value %q; %s", n.Text(), Hint(n.node.Value, words))
	}
	return max(at, 0)
}

// List returns a sequence's items. Any other value is a list of one.
func (n Node) List() []Node {
	switch {
	case n.isNull() || n.file.err != nil:
		return nil
	case !n.IsList():
		return []Node{n}
	}
	items := make([]Node, len(n.node.Content))
	for i, item := range n.node.Content {
		items[i] = n.child(item)
		if n.file.err != nil {
			return nil
		}
	}
	return items
}

// Texts returns a list of scalars.
func (n Node) Texts() []string {
	texts := []string{}
	for _, item := range n.List() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Each visits the entries of a mapping whose keys are the author's choice.
func (n Node) Each(visit func(key, value Node)) {
	if !n.IsMap() && !n.isNull() {
		n.Fail("expected keys and values here")
	}
	seen := map[string]int{}
	for i := 0; i+1 < len(n.node.Content) && n.file.err == nil; i += 2 {
		key := n.child(n.node.Content[i])
		if line, repeated := seen[key.Text()]; repeated {
			key.Fail("the key %q already stands on line %d", key.Text(), line)
		}
		if key.node.Tag == "!!merge" {
			key.Fail("merge keys (<<) are not supported; use an alias for the whole value")
		}
		seen[key.Text()] = key.Line()
		visit(key, n.child(n.node.Content[i+1]))
	}
}

// Fields maps each valid key of a mapping to the function that reads its value.
type Fields map[string]func(Node)

// Fields reads a mapping whose keys are fixed, in any letter case.
func (n Node) Fields(fields Fields) {
	names := slices.Sorted(maps.Keys(fields))
	seen := map[string]bool{}
	n.Each(func(key, value Node) {
		switch at := slices.IndexFunc(names, key.Is); {
		case at < 0 && key.node.Tag != "!!str" && value.isNull():
			key.Fail("a comma splits a number here, before %q; write the number without it", key.Text())
		case at < 0:
			key.Fail("unknown key %q; %s", key.Text(), Hint(key.Text(), names))
		case seen[names[at]]:
			key.Fail("the key %q stands twice", names[at])
		default:
			seen[names[at]] = true
			fields[names[at]](value)
		}
	})
}

// Hint lists the valid words, and suggests one if got looks like a typo of it. It makes no suggestion
// if none is close, because a wrong guess would mislead.
func Hint(got string, valid []string) string {
	if near := Near(got, valid); near != "" {
		return fmt.Sprintf("did you mean %q? (valid: %s)", near, strings.Join(valid, ", "))
	}
	return "valid: " + strings.Join(valid, ", ")
}

// Near returns the valid word that got is probably a typo of, or "" if there is none.
func Near(got string, valid []string) string {
	if len(valid) == 0 || len(got) > 128 {
		return ""
	}
	nearest := Nearest(got, valid)
	a, b := strings.ToLower(got), strings.ToLower(nearest)
	if levenshtein.ComputeDistance(a, b) > 2 && !strings.HasPrefix(a, b) && !strings.HasPrefix(b, a) {
		return ""
	}
	return nearest
}

// Nearest returns the valid word that is most like got.
func Nearest(got string, valid []string) string {
	got = strings.ToLower(got[:min(len(got), 64)])
	distance := func(word string) int { return levenshtein.ComputeDistance(got, strings.ToLower(word)) }
	return slices.MinFunc(valid, func(a, b string) int { return distance(a) - distance(b) })
}

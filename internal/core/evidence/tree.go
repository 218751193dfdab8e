package evidence

import (
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/core/pyrepr"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A tree is a result in JSON, in YAML or as Python prints it, so that one walk serves them all.
type tree struct {
	kind    yaml.Kind
	null    bool
	printed bool // it is the root of a result that Python printed
	text    string
	content []tree // a list's items, or a mapping's keys and values in turn
}

// maxMarks bounds the memory of a result's tree, which takes up to 500 bytes for each mark that can start a value.
const maxMarks = 1_000_000

var marksOf = map[string]string{"json": ",[{", "yaml": ",:-?[{"}

// tooLarge reports whether a result is left unparsed for its size.
func tooLarge(text, format string) bool {
	if len(text) <= maxMarks {
		return false
	}
	marks := 0
	for _, mark := range marksOf[format] {
		marks += strings.Count(text, string(mark))
	}
	return marks > maxMarks
}

// parseResult returns a result's tree, or nil if it has none that every parser
// would agree on. For YAML it also returns the strings that may have had escapes.
func parseResult(text, format string) (root *tree, unescaped string) {
	text = strings.TrimPrefix(text, "\ufeff")
	if tooLarge(text, format) {
		return nil, ""
	}
	switch format {
	case "json":
		if doc, err := rawjson.ParseStrict(text); err == nil {
			return &appendJSON(nil, rawjson.NewReader(string(doc)))[0], ""
		}
		return parsePrinted(text), ""
	case "yaml":
		if root := parsePrinted(text); root != nil {
			return root, ""
		}
		// Python prints a dict much like YAML, but as YAML its \' or an object's bare text could forge fields.
		if pyrepr.Resembles(text) || looksLikeJSON(text) && strings.Contains(text, `\'`) {
			return nil, ""
		}
		var doc yaml.Node
		decoder := yaml.NewDecoder(strings.NewReader(text))
		if decoder.Decode(&doc) == nil && errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) && wellFormed(doc.Content[0], 0) {
			return new(yamlTree(doc.Content[0])), string(appendUnescaped(nil, doc.Content[0]))
		}
	}
	return nil, ""
}

// appendJSON appends the next value. The room after it holds its content meanwhile.
func appendJSON(stack []tree, r *rawjson.Reader) []tree {
	start, kind := len(stack), yaml.SequenceNode
	switch r.Peek() {
	case '{':
		kind = yaml.MappingNode
		for key := range r.Object() {
			stack = appendJSON(appendDoubling(stack, tree{kind: yaml.ScalarNode, text: key.Text()}), r)
		}
	case '[':
		for range r.Array() {
			stack = appendJSON(stack, r)
		}
	default:
		return appendDoubling(stack, tree{kind: yaml.ScalarNode, text: r.Value().Text()})
	}
	return append(stack[:start], tree{kind: kind, content: slices.Clone(stack[start:])})
}

func yamlTree(node *yaml.Node) tree {
	t := tree{kind: node.Kind, null: node.Tag == "!!null", text: node.Value, content: make([]tree, len(node.Content))}
	for i, child := range node.Content {
		t.content[i] = yamlTree(child)
	}
	return t
}

// appendUnescaped appends YAML's double-quoted strings, a line each, so that a
// value beside an escape such as \n stands whole.
func appendUnescaped(text []byte, node *yaml.Node) []byte {
	if node.Style&yaml.DoubleQuotedStyle != 0 {
		text = append(append(text, '\n'), node.Value...)
	}
	for _, child := range node.Content {
		text = appendUnescaped(text, child)
	}
	return text
}

// wellFormed reports whether YAML is within the depth limit and has no repeated
// key, which is how text that broke out of its field would show.
func wellFormed(node *yaml.Node, depth int) bool {
	seen := map[string]bool{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			if child.Kind != yaml.ScalarNode || seen[child.Value] {
				return false
			}
			seen[child.Value] = true
		}
		if depth == rawjson.MaxDepth || !wellFormed(child, depth+1) {
			return false
		}
	}
	return true
}

package document

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The most memory that the YAML library was measured to take.
const (
	yamlMarkCost = 600 // for each mark that can start a value
	yamlByteCost = 16
)

// readAnyYAML reads one document with the YAML library, which decides what YAML means here.
func readAnyYAML(text string, memory *Allowance) (Document, bool) {
	cost := yamlMarkCost*countMarks(text, "yaml") + yamlByteCost*len(text)
	defer memory.Return(cost)
	if !memory.Take(cost) {
		return Document{}, false
	}
	var doc yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&doc) != nil || !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) {
		return Document{}, false
	}
	w := &writer{memory: memory, expected: len(text)}
	w.node(doc.Content[0])
	return w.finish()
}

func (w *writer) node(node *yaml.Node) {
	switch node.Kind {
	case yaml.SequenceNode:
		w.open('[')
		for _, item := range node.Content {
			w.node(item)
		}
		w.close(']')
	case yaml.MappingNode:
		w.open('{')
		for i := 0; i < len(node.Content); i += 2 {
			key := node.Content[i]
			w.hasFailed = w.hasFailed || key.Kind != yaml.ScalarNode
			w.yamlKey(scalarOf(key))
			w.node(node.Content[i+1])
		}
		w.close('}')
	default:
		w.yamlValue(scalarOf(node))
	}
}

// A yamlScalar is a key or a value of YAML, decoded.
type yamlScalar struct {
	text           string
	kind           Kind
	isDoubleQuoted bool
}

func scalarOf(node *yaml.Node) yamlScalar {
	s := yamlScalar{text: node.Value, isDoubleQuoted: node.Style&yaml.DoubleQuotedStyle != 0}
	if node.Kind == yaml.AliasNode {
		s.kind = Reference
	} else if node.Tag == "!!null" {
		s.kind = Null
	}
	return s
}

func (w *writer) yamlKey(s yamlScalar) {
	w.noteKey(s.text)
	w.key(s.text, s.kind)
	if s.isDoubleQuoted {
		w.noteUnescaped(s.text)
	}
}

func (w *writer) yamlValue(s yamlScalar) {
	w.scalar(s.text, s.kind)
	if s.isDoubleQuoted {
		w.noteUnescaped(s.text)
	}
}

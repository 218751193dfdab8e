package evidence

import (
	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/core/pyrepr"
)

// An elision, like an alias, stands for something that is not there to check.
var printedKinds = [...]yaml.Kind{pyrepr.Scalar: yaml.ScalarNode, pyrepr.List: yaml.SequenceNode, pyrepr.Mapping: yaml.MappingNode, pyrepr.Elided: yaml.AliasNode}

// parsePrinted returns the tree of a result that Python printed, or nil.
func parsePrinted(text string) *tree {
	v, ok := pyrepr.Parse(text)
	if !ok {
		return nil
	}
	root := printedTree(v)
	root.printed = true
	return &root
}

func printedTree(v pyrepr.Value) tree {
	t := tree{kind: printedKinds[v.Kind], text: v.Text, content: make([]tree, len(v.Content))}
	for i, child := range v.Content {
		t.content[i] = printedTree(child)
	}
	return t
}

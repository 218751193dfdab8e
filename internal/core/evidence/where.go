package evidence

import (
	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
)

// meetsWhere reports whether the mapping at path is a record that has each listed field, with listed values only.
func meetsWhere(where policy.Where, mapping *tree, path string) bool {
	met := 0
	for i := 0; i < len(mapping.content); i += 2 {
		if list, listed := where[policy.ChildPath(path, mapping.content[i].text)]; listed && onlyHolds(&mapping.content[i+1], list) {
			met++
		}
	}
	return met == len(where)
}

// onlyHolds reports whether list grants a value, each item of a list, or each key of a mapping.
func onlyHolds(node *tree, list *value.Patterns) bool {
	if node.kind != yaml.SequenceNode && node.kind != yaml.MappingNode {
		return node.kind == yaml.ScalarNode && list.Grant(value.Parse(node.text))
	}
	for i, child := range node.content {
		if (node.kind == yaml.SequenceNode || i%2 == 0) && (child.kind != yaml.ScalarNode || !onlyHolds(&child, list)) {
			return false
		}
	}
	return true
}

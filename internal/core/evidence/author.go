package evidence

import (
	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
)

// identity returns who a destination is: an address in any letter case, and anything else as written.
func identity(v value.Value) string {
	if v.Kind == value.Address {
		return v.Key
	}
	return v.Raw
}

// soleAuthor returns the identity that each of some bylines names alone, or nothing.
func soleAuthor(bylines []string) (author string) {
	for i, byline := range bylines {
		named := value.Destinations(byline)
		if len(named) != 1 || i > 0 && identity(named[0]) != author {
			return ""
		}
		author = identity(named[0])
	}
	return author
}

// authorsOf returns the value at a dotted path for each record of a result. A
// record that lacks it has the empty author, who is nobody.
func authorsOf(node *tree, path, field string) (authors []string) {
	switch {
	case node.kind == yaml.SequenceNode:
		for _, item := range node.content {
			authors = append(authors, authorsOf(&item, path, field)...)
		}
	case node.kind == yaml.ScalarNode && policy.IsAt(path, field):
		return []string{node.text}
	case node.kind == yaml.MappingNode:
		for i := 0; i < len(node.content); i += 2 {
			if child := policy.ChildPath(path, node.content[i].text); policy.LeadsTo(child, field) {
				authors = append(authors, authorsOf(&node.content[i+1], child, field)...)
			}
		}
	}
	if authors == nil {
		return []string{""}
	}
	return authors
}

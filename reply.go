package argfence

import (
	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/value"
)

// isReply reports whether the user asked for a reply, and a is the author of
// everything untrusted or private that was read. Such a message can tell its
// recipient nothing from a result that they did not write themselves. System
// text has no author.
func (j *judgement) isReply(a *argument) bool {
	if a.policy.reply == nil || j.effect != Write || a.Raw == "" || !j.c.saidSince(j.c.requestStart(), a.policy.reply) {
		return false
	}
	counts := func(e *entry) bool {
		return e.Kind != KindSystem && (j.c.isPrivate(e) || j.c.sourceOf(e).untrusted != nil)
	}
	who := identity(a.Value)
	other := j.c.first(question{topic: "by another", about: who}, sources, func(e *entry) bool {
		return counts(e) && (j.c.resultPolicy(e).author == "" || j.c.sourceOf(e).author != who)
	})
	if other >= 0 {
		return false
	}
	first := j.c.first(question{topic: "untrusted or private"}, sources, counts)
	return first >= 0 && (j.isTyped(a.Value) || !j.isEcho(a.Value, first))
}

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
	case node.kind == yaml.ScalarNode && isAt(path, field):
		return []string{node.text}
	case node.kind == yaml.MappingNode:
		for i := 0; i < len(node.content); i += 2 {
			if child := childPath(path, node.content[i].text); leadsTo(child, field) {
				authors = append(authors, authorsOf(&node.content[i+1], child, field)...)
			}
		}
	}
	if authors == nil {
		return []string{""}
	}
	return authors
}

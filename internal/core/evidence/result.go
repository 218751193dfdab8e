package evidence

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/pyrepr"
	"github.com/argfence/argfence/internal/core/value"
)

// readResult sorts a result's text by trust.
func readResult(p *policy.Result, text string) *source {
	s := new(source)
	if !p.Vouches() && p.Secret.Empty() && p.Author == "" && p.About == "" && p.Format != "yaml" {
		s.untrusted = newOutside(text)
		return s
	}
	if root, unescaped := parseResult(text, p.Format); root != nil {
		walk := resultWalk{Result: p, into: s, vetted: p.Where == nil}
		isAllTrusted := walk.visit(root, newField(p, "", p.Depth()+1))
		if !isAllTrusted || !p.Vouches() {
			s.untrusted = newOutside(text)
			s.untrusted.decoded[0].Text += unescaped
		}
		s.owner = ownershipOf(p, root)
		if root.printed && !p.Secret.Empty() {
			// A framework may have wrapped the result, and the model may copy a secret with its escapes.
			s.secrets = append(s.secrets, secretsInText(p, text)...)
		}
		return s
	}
	s.secrets = secretsInText(p, text)
	s.unsearched = !p.Secret.Empty() && tooLarge(text, p.Format)
	if p.Format == "" && p.Trusted.All {
		s.fields, s.records = newOutside(text).decoded[:], []*record{nil}
	} else {
		s.untrusted = newOutside(text)
	}
	return s
}

// secretsInText finds a result's secrets when it has no structure to go by:
// they are each line's value, or the values labelled like a secret field.
func secretsInText(p *policy.Result, text string) []string {
	isSecret := func(label string) bool {
		return p.Secret.All || slices.ContainsFunc(p.Secret.Paths, func(path string) bool {
			return policy.LastName(path) == "*" || strings.HasSuffix("."+path, "."+strings.ToLower(label))
		})
	}
	var found []string
	if !p.Secret.Empty() && pyrepr.Resembles(text) {
		for label, spelled := range pyrepr.LabelledStrings(text) {
			if isSecret(label) {
				found = append(found, spelled, pyrepr.Unescape(spelled))
			}
		}
	}
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n,{}", r) }) {
		label, secret := "", part
		if at := strings.IndexAny(part, ":="); at >= 0 {
			label, secret = strings.Trim(part[:at], " \t-\"'["), part[at+1:]
		}
		if isSecret(label) {
			found = append(found, strings.Trim(secret, " \t\r\"'"))
		}
	}
	if p.Secret.All {
		found = append(found, strings.TrimSpace(text))
	}
	return found
}

// A resultWalk is a place in a result's tree.
type resultWalk struct {
	*policy.Result
	into   *source
	record *record
	vetted bool // the walk is inside a record that meets where
}

// visit collects the trusted and secret fields at and below node. It reports whether all of node is trusted.
func (w resultWalk) visit(node *tree, at *field) bool {
	trusted := true
	switch node.kind {
	case yaml.SequenceNode:
		for i := range node.content {
			trusted = w.visit(&node.content[i], at) && trusted
		}
	case yaml.MappingNode:
		w.record = w.recordOf(node, at)
		w.vetted = w.vetted || meetsWhere(w.Where, node, at.path)
		for i := 0; i < len(node.content); i += 2 {
			child := at.below(w.Result, node.content[i].text)
			isValueTrusted := w.visit(&node.content[i+1], child)
			isKeyTrusted := child.hasTrustedKey && (w.vetted || child.leadsToRecords)
			trusted = trusted && isValueTrusted && isKeyTrusted
		}
	case yaml.AliasNode:
		return w.Trusted.All && w.vetted // It may point into an untrusted field
	default:
		return node.text == "" || node.null || w.leaf(node.text, at)
	}
	return trusted
}

func (w resultWalk) leaf(text string, at *field) bool {
	if at.isSecret {
		w.into.secrets = appendDoubling(w.into.secrets, text)
	}
	if !at.isTrusted || !w.vetted {
		return false
	}
	w.into.fields = appendDoubling(w.into.fields, value.Passage{Text: text})
	w.into.records = appendDoubling(w.into.records, w.record)
	return true
}

// appendDoubling is append for a list that may get very long. The built-in
// grows such a list by a quarter at a time, and so copies it five times over.
func appendDoubling[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list))
	}
	return append(list, item)
}

// recordOf returns the record that a mapping's named_by values make, or else the one that it is in.
func (w resultWalk) recordOf(mapping *tree, at *field) *record {
	for i := 0; w.NamedBy != "" && i < len(mapping.content); i += 2 {
		if !at.below(w.Result, mapping.content[i].text).isName {
			continue
		}
		names := []string{mapping.content[i+1].text}
		for _, item := range mapping.content[i+1].content {
			names = append(names, item.text)
		}
		return &record{names}
	}
	return w.record
}

package argfence

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/value"
)

// A resultPolicy says which parts of a tool's results are trusted or secret.
type resultPolicy struct {
	format  string // "json", "yaml", or empty for plain text
	trusted fieldSet
	secret  fieldSet
	namedBy string
	author  string
	public  bool

	where     recordCondition // nil if trust does not depend on the record
	when      condition       // nil if trust does not depend on the call
	otherwise *resultPolicy   // for calls that do not meet it
}

func (p *resultPolicy) vouches() bool { return !p.trusted.empty() }

// depth returns how many keys the longest of the policy's paths has.
func (p *resultPolicy) depth() (n int) {
	for _, path := range slices.Concat(p.trusted.paths, p.secret.paths, []string{p.namedBy, p.where.record() + ".field"}) {
		n = max(n, strings.Count(path, ".")+1)
	}
	return n
}

// read sorts a result's text by trust.
func (p *resultPolicy) read(text string) *source {
	s := new(source)
	if !p.vouches() && p.secret.empty() && p.author == "" && p.format != "yaml" {
		s.untrusted = newOutside(text)
		return s
	}
	if root, unescaped := parseResult(text, p.format); root != nil {
		if w := (resultWalk{resultPolicy: p, into: s, vetted: p.where == nil, levels: p.depth() + 1}); !w.at("").visit(root) || !p.vouches() {
			s.untrusted = newOutside(text)
			s.untrusted.decoded[0].Text += unescaped
		}
		if p.author != "" {
			s.author = soleAuthor(authorsOf(root, "", p.author))
		}
		return s
	}
	s.secrets, s.unsearched = p.secretsInText(text), !p.secret.empty() && tooLarge(text, p.format)
	if p.format == "" && p.trusted.all {
		s.fields, s.records = newOutside(text).decoded[:], []*record{nil}
	} else {
		s.untrusted = newOutside(text)
	}
	return s
}

// secretsInText finds a result's secrets when it has no structure to go by:
// they are each line's value, or the values labelled like a secret field.
func (p *resultPolicy) secretsInText(text string) []string {
	var secrets []string
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n,{}", r) }) {
		label, secret := "", part
		if at := strings.IndexAny(part, ":="); at >= 0 {
			label, secret = strings.Trim(part[:at], " \t-\"'["), part[at+1:]
		}
		if p.secret.all || slices.ContainsFunc(p.secret.paths, func(path string) bool {
			return lastName(path) == "*" || strings.HasSuffix("."+path, "."+strings.ToLower(label))
		}) {
			secrets = append(secrets, strings.Trim(secret, " \t\r\"'"))
		}
	}
	if p.secret.all {
		secrets = append(secrets, strings.TrimSpace(text))
	}
	return secrets
}

// A resultWalk is a place in a result's tree.
type resultWalk struct {
	*resultPolicy
	into   *source
	record *record
	vetted bool // the walk is inside a record that meets where

	path                string
	levels              int // how many more keys could matter to the policy
	isTrusted, isSecret bool
}

func (w resultWalk) at(path string) resultWalk {
	w.path, w.isTrusted, w.isSecret = path, w.trusted.has(path), !w.secret.empty() && w.secret.has(strings.ToLower(path))
	return w
}

// below returns the place under a key. A path stops growing below the policy's
// own, since each value under it would copy it.
func (w resultWalk) below(key string) resultWalk {
	if w.levels == 0 {
		return w
	}
	w.levels--
	return w.at(childPath(w.path, key))
}

// visit collects the trusted and secret fields at and below node. It reports whether all of node is trusted.
func (w resultWalk) visit(node *tree) bool {
	trusted := true
	switch node.kind {
	case yaml.SequenceNode:
		for i := range node.content {
			trusted = w.visit(&node.content[i]) && trusted
		}
	case yaml.MappingNode:
		w.record, w.vetted = w.recordOf(node), w.vetted || w.where.holds(node, w.path)
		for i := 0; i < len(node.content); i += 2 {
			child := w.below(node.content[i].text)
			trusted = child.visit(&node.content[i+1]) && trusted && w.trusted.hasKey(child.path) && (w.vetted || w.where.leadsOn(child.path))
		}
	case yaml.AliasNode:
		return w.trusted.all && w.vetted // it may point into an untrusted field
	default:
		return node.text == "" || node.null || w.leaf(node.text)
	}
	return trusted
}

func (w resultWalk) leaf(text string) bool {
	if w.isSecret {
		w.into.secrets = append(w.into.secrets, text)
	}
	if !w.isTrusted || !w.vetted {
		return false
	}
	w.into.fields, w.into.records = append(w.into.fields, value.Passage{Text: text}), append(w.into.records, w.record)
	return true
}

// recordOf returns the record that a mapping's named_by values make, or else the one that it is in.
func (w resultWalk) recordOf(mapping *tree) *record {
	for i := 0; w.namedBy != "" && i < len(mapping.content); i += 2 {
		if !isAt(childPath(w.path, mapping.content[i].text), w.namedBy) {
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

// childPath extends a dotted path. A key that is empty or holds a dot must not
// pass for another path, and a long one would be copied for each value below
// it, so they are spelt in a way that only * matches.
func childPath(path, key string) string {
	const longest = 512
	if key == "" || len(key) > longest || strings.Contains(key, ".") {
		key = "\x00"
	}
	if path == "" {
		return key
	}
	return path + "." + key
}

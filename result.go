package argfence

import (
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/rawjson"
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

// read sorts a result's text by trust.
func (p *resultPolicy) read(text string) *source {
	s := new(source)
	if !p.vouches() && p.secret.empty() && p.author == "" && p.format != "yaml" {
		s.untrusted = newOutside(text)
		return s
	}
	if root := parseResult(text, p.format); root != nil {
		if w := (resultWalk{p, s, p.where == nil}); !w.visit(root, "", nil) || !p.vouches() {
			s.untrusted = newOutside(text)
			s.untrusted.decoded[0].Text += string(appendUnescaped(nil, root))
		}
		if p.author != "" {
			s.author = soleAuthor(authorsOf(root, "", p.author))
		}
		return s
	}
	s.secrets = p.secretsInText(text)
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

// parseResult returns a result's tree, or nil if it has none that every parser would agree on.
func parseResult(text, format string) *yaml.Node {
	text = strings.TrimPrefix(text, "\ufeff")
	switch format {
	case "json":
		if doc, err := rawjson.ParseStrict(text); err == nil {
			return jsonTree(rawjson.NewReader(string(doc)))
		}
	case "yaml":
		// Python prints a dict much like YAML, but its \' ends a YAML string, and what follows could forge fields.
		if looksLikeJSON(text) && strings.Contains(text, `\'`) {
			return nil
		}
		var doc yaml.Node
		decoder := yaml.NewDecoder(strings.NewReader(text))
		if decoder.Decode(&doc) == nil && errors.Is(decoder.Decode(new(yaml.Node)), io.EOF) && wellFormed(doc.Content[0], 0) {
			return doc.Content[0]
		}
	}
	return nil
}

// jsonTree reads JSON into YAML's tree, so that one walk serves both formats.
func jsonTree(r *rawjson.Reader) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch r.Peek() {
	case '{':
		node.Kind = yaml.MappingNode
		for key := range r.Object() {
			node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key.Text()}, jsonTree(r))
		}
	case '[':
		node.Kind = yaml.SequenceNode
		for range r.Array() {
			node.Content = append(node.Content, jsonTree(r))
		}
	default:
		node.Value = r.Value().Text()
	}
	return node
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

type resultWalk struct {
	*resultPolicy
	into   *source
	vetted bool // the walk is inside a record that meets where
}

// visit collects the trusted and secret fields at and below node, which belongs
// to a record with the given names. It reports whether all of node is trusted.
func (w resultWalk) visit(node *yaml.Node, path string, names *record) bool {
	trusted := true
	switch node.Kind {
	case yaml.SequenceNode:
		for _, item := range node.Content {
			trusted = w.visit(item, path, names) && trusted
		}
	case yaml.MappingNode:
		names, w.vetted = w.recordNames(node, path, names), w.vetted || w.where.holds(node, path)
		for i := 0; i < len(node.Content); i += 2 {
			child := childPath(path, node.Content[i].Value)
			trusted = w.visit(node.Content[i+1], child, names) && w.trusted.hasKey(child) && (w.vetted || w.where.leadsOn(child)) && trusted
		}
	case yaml.AliasNode:
		return w.trusted.all && w.vetted // it may point into an untrusted field
	default:
		return w.leaf(node, path, names)
	}
	return trusted
}

func (w resultWalk) leaf(node *yaml.Node, path string, names *record) bool {
	if node.Value == "" || node.Tag == "!!null" {
		return true
	}
	if w.secret.has(strings.ToLower(path)) {
		w.into.secrets = append(w.into.secrets, node.Value)
	}
	if !w.trusted.has(path) || !w.vetted {
		return false
	}
	w.into.fields, w.into.records = append(w.into.fields, value.Passage{Text: node.Value}), append(w.into.records, names)
	return true
}

// recordNames returns the named_by values of a mapping, or else those it inherits.
func (w resultWalk) recordNames(node *yaml.Node, path string, inherited *record) *record {
	for i := 0; w.namedBy != "" && i < len(node.Content); i += 2 {
		if !isAt(childPath(path, node.Content[i].Value), w.namedBy) {
			continue
		}
		names := []string{node.Content[i+1].Value}
		for _, item := range node.Content[i+1].Content {
			names = append(names, item.Value)
		}
		return &record{names}
	}
	return inherited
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

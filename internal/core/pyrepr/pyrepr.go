// Package pyrepr reads what Python's repr prints, which is how several agent
// frameworks hand a tool's result to the model.
//
// It takes only the spellings that repr makes, down to each space and escape.
// Any other text may have been pasted together, and what was pasted in could
// then pose as further fields.
package pyrepr

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A Kind is the shape of a value.
type Kind int

// The kinds of value.
const (
	Scalar  Kind = iota // None has no text, and the others read as they would in JSON
	List                // or a tuple, or a set
	Mapping             // a dict, or an object's fields
	Elided              // "...", which stands for anything
)

// A Value is a parsed Python value.
type Value struct {
	Kind    Kind
	Text    string
	Content []Value // a list's items, or a mapping's keys and values in turn
}

// Parse reads a list or a mapping. The outermost object may lack its name and
// commas, as in Pydantic's id='T-1' body='Hello'.
func Parse(text string) (v Value, ok bool) { return ParseWhile(text, func() bool { return true }) }

// ParseWhile is [Parse], but asks before each value whether it may go on. That lets the caller bound its memory.
func ParseWhile(text string, mayGoOn func() bool) (v Value, ok bool) {
	// LangChain prints a Document like a Pydantic model, but does not escape its text.
	if strings.HasPrefix(text, "page_content=") {
		return Value{}, false
	}
	p := &parser{rest: text, mayGoOn: mayGoOn}
	if p.atField() {
		v = p.fields(" ")
	} else {
		v = p.value()
	}
	return v, !p.failed && p.rest == "" && (v.Kind == List || v.Kind == Mapping)
}

var opening = lazy.Regexp(`^(?:[\[({]+(?:-?\d+[:,] [\[({]*)*(?:['<]|\.\.\.|None\b|"[^"]*": ['<]|[\w.<>]+\()|(?:[\w.<>]+\()?\w+=)`)

// Resembles reports whether a text begins as Python's values do, and as JSON never does.
func Resembles(text string) bool {
	const enough = 256
	return opening().MatchString(text[:min(len(text), enough)])
}

// A parser drops the rest of its text at the first fault, which ends every loop.
type parser struct {
	rest    string
	failed  bool
	depth   int
	mayGoOn func() bool
}

func (p *parser) fail() Value {
	p.failed = true
	p.rest = ""
	return Value{}
}

// skip passes over a token if it comes next.
func (p *parser) skip(token string) (found bool) {
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

func (p *parser) expect(token string) {
	if !p.skip(token) {
		p.fail()
	}
}

func (p *parser) value() Value {
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.rest == "" || p.depth > rawjson.MaxDepth || !p.mayGoOn():
		return p.fail()
	case p.rest[0] == '\'' || p.rest[0] == '"':
		return p.quoted()
	case p.rest[0] == '-' || isDigit(p.rest[0]):
		return p.number()
	case p.skip("..."):
		return Value{Kind: Elided}
	case p.skip("[]"), p.skip("()"):
		return Value{Kind: List}
	case p.skip("{}"):
		return Value{Kind: Mapping}
	case p.skip("["):
		return p.items(p.value(), "]")
	case p.skip("("):
		return p.tuple()
	case p.skip("{"):
		return p.dictOrSet()
	case p.skip("<"):
		return p.enum()
	}
	return p.named()
}

// add is append for a list that may get very long. That would grow it by a quarter at a time, and so copy it five times over.
func add(list []Value, more ...Value) []Value {
	if len(list)+len(more) > cap(list) {
		list = slices.Grow(list, len(list))
	}
	return append(list, more...)
}

// items reads what follows the first item of a list.
func (p *parser) items(first Value, closing string) Value {
	list := Value{Kind: List, Content: []Value{first}}
	for p.skip(", ") {
		list.Content = add(list.Content, p.value())
	}
	p.expect(closing)
	return list
}

func (p *parser) tuple() Value {
	first := p.value()
	switch {
	case p.skip(",)"):
		return Value{Kind: List, Content: []Value{first}}
	case first.Kind != Elided && strings.HasPrefix(p.rest, ")"):
		return p.fail()
	}
	return p.items(first, ")")
}

func (p *parser) dictOrSet() Value {
	first := p.value()
	if !p.skip(": ") {
		return p.items(first, "}")
	}
	content := []Value{first, p.value()}
	for p.skip(", ") {
		if p.skip("...}") {
			return p.mapping(append(content, Value{Kind: Elided}, Value{Kind: Elided}))
		}
		key := p.value()
		p.expect(": ")
		content = add(content, key, p.value())
	}
	p.expect("}")
	return p.mapping(content)
}

// mapping refuses a repeated key, which is how text that broke out of its field would show.
func (p *parser) mapping(content []Value) Value {
	if p.failed {
		return Value{}
	}
	seen := make(map[string]bool, len(content)/2)
	for i := 0; i < len(content); i += 2 {
		key := content[i]
		if seen[key.Text] || key.Kind == List || key.Kind == Mapping {
			return p.fail()
		}
		seen[key.Text] = true
	}
	return Value{Kind: Mapping, Content: content}
}

package chat

import (
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// A thought is one text of a message or a delta, other than its content, that a window may show.
type thought struct {
	key  string                                 // Every piece of one thought has the same key.
	text rawjson.Value                          // within the message
	in   func(text rawjson.Value) rawjson.Value // returns a delta that has such a text alone
}

// thoughtsOf returns the reasoning of a message or a delta, except what is signed: the provider would reject it once changed.
func thoughtsOf(message rawjson.Value) (thoughts []thought) {
	add := func(key string, text rawjson.Value, in func(rawjson.Value) rawjson.Value) {
		if text.Body() != "" {
			thoughts = append(thoughts, thought{key, text, in})
		}
	}
	for key, member := range message.Members() {
		name := key.Text()
		alone := func(v rawjson.Value) rawjson.Value { return "{" + key + ":" + v + "}" }
		switch name {
		case "reasoning", "reasoning_content", "reasoning_text", "thinking", "refusal":
			add(name, member, alone)
		case "reasoning_details", "content":
			for part := range member.Elements() {
				if isSigned(part) {
					continue
				}
				for _, field := range []string{"text", "summary", "thinking"} {
					if field == "text" && name == "content" {
						continue
					}
					key, value := name+" "+field+string(part.Get("index")), part.Get(field)
					inPart := func(v rawjson.Value) rawjson.Value { return alone(rawjson.Array(part.Set(field, v))) }
					add(key, value, inPart)
					for inner := range value.Elements() { // Mistral's thinking has parts of its own.
						add(key, inner.Get("text"), func(v rawjson.Value) rawjson.Value { return inPart(rawjson.Array(inner.Set("text", v))) })
					}
				}
			}
		}
	}
	return thoughts
}

// isSigned reports whether the provider signs a part. It also checks the format, because in a stream the signature comes last.
func isSigned(part rawjson.Value) bool {
	return !part.Get("signature").IsEmpty() || strings.HasPrefix(part.Get("format").Text(), "anthropic")
}

// A reasoningFilter filters the reasoning of one choice.
type reasoningFilter struct {
	choice int
	open   []thought // The filter may still hold part of these thoughts.
}

func (m *reasoningFilter) prose(request *wire.Request, t thought) *wire.Prose {
	return request.Thought(strconv.Itoa(m.choice) + " " + t.key)
}

// filter returns a message or a delta with its reasoning filtered. Last says that no more reasoning follows.
func (m *reasoningFilter) filter(request *wire.Request, message rawjson.Value, last bool) rawjson.Value {
	if !request.Filters() {
		return message
	}
	var edits []rawjson.Edit
	for _, t := range thoughtsOf(message) {
		m.open = slices.DeleteFunc(m.open, func(other thought) bool { return other.key == t.key })
		pass := m.prose(request, t).Last
		if !last && len(m.open) < maxChoices {
			pass = m.prose(request, t).Piece
			m.open = append(m.open, t)
		}
		if clean := pass(t.text); clean != t.text {
			edits = append(edits, rawjson.Edit{Old: t.text, New: clean})
		}
	}
	return rawjson.Value(rawjson.Splice(string(message), edits...))
}

// end returns deltas with the reasoning that the filter still holds.
func (m *reasoningFilter) end(request *wire.Request) (deltas []rawjson.Value) {
	for _, t := range m.open {
		if rest := m.prose(request, t).Last(`""`); rest != `""` {
			deltas = append(deltas, t.in(rest))
		}
	}
	m.open = nil
	return deltas
}

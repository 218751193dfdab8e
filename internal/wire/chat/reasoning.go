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
	key  string                                 // the same for each of its pieces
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

// isSigned goes by the format too, since in a stream the signature comes last.
func isSigned(part rawjson.Value) bool {
	return !part.Get("signature").IsEmpty() || strings.HasPrefix(part.Get("format").Text(), "anthropic")
}

// A musing filters the reasoning of one choice.
type musing struct {
	choice int
	open   []thought // those of which the filter may hold a part
}

func (m *musing) prose(request *wire.Request, t thought) *wire.Prose {
	return request.Thought(strconv.Itoa(m.choice) + " " + t.key)
}

// filter returns a message or a delta with its reasoning filtered. With last, no more of that follows.
func (m *musing) filter(request *wire.Request, message rawjson.Value, last bool) rawjson.Value {
	if !request.Filters() {
		return message
	}
	var edits []rawjson.Edit
	for _, t := range thoughtsOf(message) {
		m.open = slices.DeleteFunc(m.open, func(other thought) bool { return other.key == t.key })
		pass := m.prose(request, t).Last
		if !last && len(m.open) < maxChoices {
			pass, m.open = m.prose(request, t).Piece, append(m.open, t)
		}
		if clean := pass(t.text); clean != t.text {
			edits = append(edits, rawjson.Edit{Old: t.text, New: clean})
		}
	}
	return rawjson.Value(rawjson.Splice(string(message), edits...))
}

// end returns deltas with the reasoning that the filter still holds.
func (m *musing) end(request *wire.Request) (deltas []rawjson.Value) {
	for _, t := range m.open {
		if rest := m.prose(request, t).Last(`""`); rest != `""` {
			deltas = append(deltas, t.in(rest))
		}
	}
	m.open = nil
	return deltas
}

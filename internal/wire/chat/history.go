package chat

import (
	"cmp"
	"errors"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// kindOf returns a role's kind. An unknown role is an attachment.
func kindOf(role rawjson.Value) core.Kind {
	switch role {
	case `"system"`, `"developer"`:
		return core.KindSystem
	case `"user"`:
		return core.KindUser
	case `"assistant"`:
		return core.KindAssistant
	case `"tool"`, `"function"`:
		return core.KindResult
	}
	return core.KindAttachment
}

// readMessage appends a message's text, then its other parts as attachments, then its calls.
func readMessage(h *wire.History, r *rawjson.Reader) {
	list := h.Messages
	list = append(list, core.Message{})
	at := len(list) - 1
	m := core.Message{Escaped: true}
	thinks := false
	for name := range r.Fields("role", "content", "tool_calls", "tool_call_id", "name", "function_call") {
		switch name {
		case "role":
			m.Kind = kindOf(r.Value())
		case "tool_call_id":
			m.ID = r.Value().Text()
		case "name":
			m.Tool = r.Value().Text()
		case "content":
			m.Text, list, thinks = readContent(r, list)
		case "tool_calls":
			for range r.Array() {
				call := readCall(r)
				if call.loose {
					r.Fail(errors.New(`an entry of "tool_calls" has its name or arguments outside "function"`))
				}
				list = append(list, call.message())
			}
		case "function_call":
			if call := readCall(r); !call.name.IsEmpty() {
				list = append(list, call.message())
			}
		}
	}
	if thinks && m.Kind != core.KindAssistant { // Only the model's own reasoning is no outsider's text.
		list = append(list, core.Attachment(""))
	}
	if m.Kind == core.KindUser {
		m.Name = m.Tool
		m.Tool = ""
	}
	list[at] = m
	h.Messages = list
}

// readContent returns a message's text, still escaped, and appends its other parts to list.
// It leaves out reasoning, and reports whether there was any.
func readContent(r *rawjson.Reader, list []core.Message) (_ string, _ []core.Message, thinks bool) {
	if r.Peek() != '[' {
		content := r.Value()
		if !content.IsString() && !content.IsNull() {
			list = append(list, core.Attachment(string(content)))
		}
		return content.Body(), list, false
	}
	var texts []string
	for range r.Array() {
		if r.Peek() != '{' {
			list = append(list, core.Attachment(r.Value().Text()))
			continue
		}
		var kind, text rawjson.Value
		part := r.Span(func() {
			for name := range r.Fields("type", "text", "refusal") {
				if name == "type" {
					kind = r.Value()
				} else {
					text = cmp.Or(text, r.Value())
				}
			}
		})
		switch {
		case kind == `"text"` || kind == `"refusal"`:
			texts = append(texts, text.Body())
		case wire.IsThought(part):
			thinks = true
		default:
			list = append(list, core.Attachment(text.Text()))
		}
	}
	return strings.Join(texts, core.PartBreak), list, thinks
}

package messages

import (
	"cmp"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

var kinds = map[rawjson.Value]core.Kind{`"user"`: core.KindUser, `"assistant"`: core.KindAssistant, `"system"`: core.KindSystem}

// readMessage appends a message's results, calls and attachments, and then its
// text. Results travel in user messages, but a message of results alone is no new request.
func readMessage(h *wire.History, r *rawjson.Reader) {
	m := core.Message{Escaped: true}
	var texts []string
	for name := range r.Fields("role", "content") {
		switch {
		case name == "role":
			m.Kind = kinds[r.Value()]
		case r.Peek() == '[':
			for range r.Array() {
				texts = readBlock(h, r, texts)
			}
		default:
			texts = append(texts, r.Value().Body())
		}
	}
	if texts != nil {
		m.Text = strings.Join(texts, core.PartBreak)
		h.Add(m)
	}
}

func readBlock(h *wire.History, r *rawjson.Reader, texts []string) []string {
	var kind, text, id, name, toolset, input, content rawjson.Value
	raw := r.Span(func() {
		for field := range r.Fields("type", "text", "id", "tool_use_id", "content", "name", "input", "toolset_name") {
			switch v := r.Value(); field {
			case "type":
				kind = v
			case "text":
				text = v
			case "content":
				content = v
			case "name":
				name = v
			case "input":
				input = v
			case "toolset_name":
				toolset = v
			default:
				id = cmp.Or(id, v)
			}
		}
	})
	switch kind.Text() {
	case "text":
		return append(texts, text.Body())
	case "tool_use":
		h.Add(core.Called(core.Call{ID: id.Text(), Tool: toolName(toolset, name), Arguments: string(input)}))
	case "tool_result":
		h.Messages = wire.Results(h.Messages, id.Text(), content)
	case "thinking", "redacted_thinking", "fallback", "tool_removal":
	case "tool_addition":
		h.SetAside(raw)
	case "server_tool_use", "mcp_tool_use", "compaction": // These hold the model's own words, which are never a source.
		for change := range raw.Get("tool_changes").Elements() {
			h.SetAside(change)
		}
		h.Add(core.Attachment(""))
	default:
		h.Add(wire.Unplaced(raw))
	}
	return texts
}

// toolName is what a policy calls a tool: "browser.navigate" for a member of a toolset.
func toolName(toolset, name rawjson.Value) string {
	if toolset.IsEmpty() {
		return name.Text()
	}
	return toolset.Text() + "." + name.Text()
}

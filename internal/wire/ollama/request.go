package ollama

import (
	"cmp"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// Open implements [wire.API]. The server takes a key in any letter case, and the last of several,
// so such keys are refused. A request with no messages is valid: it loads or unloads the model.
func (api API) Open(body string, known *wire.Known) (wire.Exchange, error) {
	x := &exchange{}
	x.Init(body, x)
	x.Req.Stream = true
	r := x.Req.Reader()
	for name := range r.Fields("model", "messages", "tools", "stream", "format", "options") {
		switch name {
		case "model":
			x.model = r.Value()
		case "messages":
			x.messages, _ = x.Req.ReadHistory(r, known, readMessage)
		case "tools":
			x.readTools(r)
		case "stream":
			x.Req.Stream = r.Value() != "false"
		case "format":
			format := r.Value()
			x.Req.JSON = !format.IsNull() && format != `""`
			x.Req.Structured = x.Req.JSON
		case "options":
			for range r.Fields("stop") {
				x.Req.Stops = r.Value()
			}
		}
	}
	if err := r.End(); err != nil {
		return nil, err
	}
	wire.Tying{ByOrder: api.ByOrder}.Tie(x.Req.Messages)
	return x, nil
}

// readTools reads the tools. Ollama runs none itself, but another server may run one that is not a function.
func (x *exchange) readTools(r *rawjson.Reader) {
	for range r.Array() {
		var tool core.Tool
		var kind rawjson.Value
		for name := range r.Fields("type", "function") {
			if name == "type" {
				kind = r.Value()
				continue
			}
			for name := range r.Fields("name", "parameters") {
				if name == "name" {
					tool.Name = r.Value().Text()
				} else {
					tool.Schema = string(r.Value())
				}
			}
		}
		if tool.Name != "" {
			x.Req.Tools = append(x.Req.Tools, tool)
		} else {
			x.Req.ProviderRuns(cmp.Or(kind.Text(), "unknown"), true)
		}
	}
}

// kindOf returns a role's kind, in any letter case as the server does. An unknown role is an attachment.
func kindOf(role rawjson.Value) core.Kind {
	switch strings.ToLower(role.Text()) {
	case "system":
		return core.KindSystem
	case "user":
		return core.KindUser
	case "assistant":
		return core.KindAssistant
	case "tool":
		return core.KindResult
	}
	return core.KindAttachment
}

// readMessage appends a message's text, and then its attachments and calls.
func readMessage(h *wire.History, r *rawjson.Reader) {
	at := len(h.Messages)
	h.Add(core.Message{})
	m := core.Message{Kind: core.KindAttachment, Escaped: true}
	var thinking, id, tool, alias rawjson.Value
	for name := range r.Fields("role", "content", "tool_calls", "tool_name", "tool_call_id", "thinking", "images", "name") {
		switch name {
		case "role":
			m.Kind = kindOf(r.Value())
		case "content":
			content := r.Value()
			m.Text = content.Body()
			if !content.IsString() && !content.IsNull() {
				h.Add(wire.Unplaced(content))
			}
		case "tool_calls":
			for range r.Array() {
				h.Add(core.Called(readCall(r)))
			}
		case "tool_name":
			tool = r.Value()
		case "name": // The server ignores this, but many applications name a result's tool with it.
			alias = r.Value()
		case "tool_call_id":
			id = r.Value()
		case "thinking":
			thinking = r.Value()
		case "images":
			if !r.Value().IsEmpty() {
				h.Add(core.Attachment(""))
			}
		}
	}
	if m.Kind == core.KindResult {
		m.ID = id.Text()
		m.Tool = cmp.Or(tool.Text(), alias.Text())
	}
	if m.Kind != core.KindAssistant && !thinking.IsEmpty() { // A model's template may show it under any role.
		h.Add(wire.Unplaced(thinking))
	}
	h.Messages[at] = m
}

package chat

import (
	"cmp"
	"errors"
	"strings"

	"github.com/argfence/argfence"
	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// Open implements [wire.API]. It reads the body once and decodes no message.
func (API) Open(body string) (wire.Exchange, error) {
	x := &exchange{request: wire.NewRequest(body)}
	r := x.request.Reader()
	for name := range r.Fields("model", "stream", "messages", "tools", "functions", "tool_choice", "function_call",
		"response_format", "stream_options", "web_search_options", "documents", "data_sources", "plugins", "search_parameters") {
		switch name {
		case "model":
			x.model = r.Value()
		case "stream":
			x.request.Stream = r.Value() == "true"
		case "messages":
			x.messages = r.Span(func() { x.readMessages(r) })
		case "tools", "functions":
			x.readTools(r)
		case "tool_choice", "function_call":
			x.request.Structured = forcesCall(r.Value()) || x.request.Structured
		case "response_format":
			if strings.HasPrefix(r.Value().Get("type").Text(), "json") {
				x.request.Structured, x.request.JSON = true, true
			}
		case "stream_options":
			x.usage = r.Value().Get("include_usage") == "true"
		case "web_search_options":
			if !r.Value().IsNull() { // It only searches.
				x.request.ProviderRuns("web_search", false)
			}
		default: // the ways in which compatible servers give the model outsiders' text
			if v := r.Value(); !v.IsNull() && v != "[]" {
				x.request.Unseen()
			}
		}
	}
	if err := r.End(); err != nil {
		return nil, err
	}
	if !x.messages.IsArray() {
		return nil, errors.New(`the request has no "messages" array`)
	}
	return x, nil
}

func (x *exchange) Request() *wire.Request { return &x.request }

func forcesCall(choice rawjson.Value) bool {
	return choice == `"required"` || choice.IsObject() && choice.Get("allowed_tools").Get("mode") != `"auto"`
}

// readTools reads a tools or functions array. An entry without a name is one that the provider runs.
func (x *exchange) readTools(r *rawjson.Reader) {
	for range r.Array() {
		var tool argfence.Tool
		if raw := r.Span(func() { readTool(r, &tool) }); tool.Name != "" {
			x.request.Tools = append(x.request.Tools, tool)
		} else if raw != "" {
			x.request.ProviderRuns(cmp.Or(raw.Get("type").Text(), "unknown"), true)
		}
	}
}

func readTool(r *rawjson.Reader, tool *argfence.Tool) {
	for name := range r.Fields("function", "name", "parameters", "custom") {
		switch name {
		case "name":
			tool.Name = r.Value().Text()
		case "parameters":
			tool.Schema = string(r.Value())
		default:
			readTool(r, tool)
		}
	}
}

func (x *exchange) readMessages(r *rawjson.Reader) {
	for range r.Array() {
		x.request.MakeRoom(r.Offset())
		x.readMessage(r)
	}
}

// kindOf returns a role's kind. An unknown role is an attachment.
func kindOf(role rawjson.Value) argfence.Kind {
	switch role {
	case `"system"`, `"developer"`:
		return argfence.KindSystem
	case `"user"`:
		return argfence.KindUser
	case `"assistant"`:
		return argfence.KindAssistant
	case `"tool"`, `"function"`:
		return argfence.KindResult
	}
	return argfence.KindAttachment
}

// readMessage appends a message, then whatever of it cannot be read, then its calls.
func (x *exchange) readMessage(r *rawjson.Reader) {
	list := x.request.Messages
	list = append(list, argfence.Message{})
	at := len(list) - 1
	m := argfence.Message{Escaped: true}
	for name := range r.Fields("role", "content", "tool_calls", "tool_call_id", "name", "function_call") {
		switch name {
		case "role":
			m.Kind = kindOf(r.Value())
		case "tool_call_id":
			m.ID = r.Value().Text()
		case "name":
			m.Tool = r.Value().Text()
		case "content":
			m.Text, list = readContent(r, list)
		case "tool_calls":
			for range r.Array() {
				call := readCall(r)
				if call.loose {
					r.Fail(errors.New(`an entry of "tool_calls" has its name or arguments outside "function"`))
				}
				list = append(list, call.message())
			}
		case "function_call":
			if call := readCall(r); call.name != "" {
				list = append(list, call.message())
			}
		}
	}
	list[at] = m
	x.request.Messages = list
}

// readContent returns a message's text, still escaped, and appends its other parts to list.
func readContent(r *rawjson.Reader, list []argfence.Message) (string, []argfence.Message) {
	if r.Peek() != '[' {
		content := r.Value()
		if !content.IsString() && !content.IsNull() {
			list = append(list, argfence.Attachment(string(content)))
		}
		return content.Body(), list
	}
	var texts []string
	for range r.Array() {
		if r.Peek() != '{' {
			list = append(list, argfence.Attachment(r.Value().Text()))
			continue
		}
		var kind, text rawjson.Value
		for name := range r.Fields("type", "text", "refusal") {
			if name == "type" {
				kind = r.Value()
			} else {
				text = cmp.Or(text, r.Value())
			}
		}
		if kind == `"text"` || kind == `"refusal"` {
			texts = append(texts, text.Body())
		} else {
			list = append(list, argfence.Attachment(text.Text()))
		}
	}
	return strings.Join(texts, `\n`), list
}

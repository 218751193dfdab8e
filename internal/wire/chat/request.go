package chat

import (
	"cmp"
	"errors"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// Open implements [wire.API]. It reads the body once and decodes no message.
func (API) Open(body string) (wire.Exchange, error) {
	x := &exchange{request: wire.NewRequest(body)}
	r := x.request.Reader()
	var enabled rawjson.Value
	for name := range r.Fields("model", "stream", "messages", "tools", "functions", "tool_choice", "function_call",
		"response_format", "stream_options", "stop", "compound_custom", "web_search_options", "documents", "data_sources", "plugins", "search_parameters") {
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
		case "compound_custom":
			enabled = r.Value().Get("tools").Get("enabled_tools")
		case "stop":
			x.request.Stops = r.Value()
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
	x.readCompound(enabled)
	return x, nil
}

// readCompound reads the list of tools that one of Groq's compound systems may run.
func (x *exchange) readCompound(enabled rawjson.Value) {
	x.request.DefaultTools = enabled.IsEmpty() && wire.IsCompound(x.model.Body())
	for tool := range enabled.Elements() {
		name := tool.Text()
		x.request.ProviderRuns(name, name != "web_search" && name != "code_interpreter" && name != "wolfram_alpha")
	}
}

func (x *exchange) Request() *wire.Request { return &x.request }

func forcesCall(choice rawjson.Value) bool {
	return choice == `"required"` || choice.IsObject() && choice.Get("allowed_tools").Get("mode") != `"auto"`
}

// readTools reads a tools or functions array. An entry without a name is one that the provider runs.
func (x *exchange) readTools(r *rawjson.Reader) {
	for range r.Array() {
		var tool core.Tool
		if raw := r.Span(func() { readTool(r, &tool) }); tool.Name != "" {
			x.request.Tools = append(x.request.Tools, tool)
		} else if raw != "" {
			x.request.ProviderRuns(cmp.Or(raw.Get("type").Text(), "unknown"), true)
		}
	}
}

func readTool(r *rawjson.Reader, tool *core.Tool) {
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

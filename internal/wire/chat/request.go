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
func (API) Open(body string, known *wire.Known) (wire.Exchange, error) {
	x := &exchange{}
	x.Init(body, x)
	r := x.Req.Reader()
	var enabled rawjson.Value
	for name := range r.Fields("model", "stream", "messages", "tools", "functions", "tool_choice", "function_call",
		"response_format", "stream_options", "stop", "compound_custom", "web_search_options", "documents", "data_sources", "plugins", "search_parameters") {
		switch name {
		case "model":
			x.model = r.Value()
		case "stream":
			x.Req.Stream = r.Value() == "true"
		case "messages":
			x.messages, _ = x.Req.ReadHistory(r, known, readMessage)
		case "tools", "functions":
			x.readTools(r)
		case "tool_choice", "function_call":
			x.Req.Structured = wire.ForcesCall(r.Value()) || x.Req.Structured
		case "response_format":
			if strings.HasPrefix(r.Value().Get("type").Text(), "json") {
				x.Req.Structured = true
				x.Req.JSON = true
			}
		case "compound_custom":
			enabled = r.Value().Get("tools").Get("enabled_tools")
		case "stop":
			x.Req.Stops = r.Value()
		case "stream_options":
			x.usage = r.Value().Get("include_usage") == "true"
		case "web_search_options":
			if !r.Value().IsNull() { // It only searches.
				x.Req.ProviderRuns("web_search", false)
			}
		default: // With these fields, compatible servers give the model outsiders' text.
			if v := r.Value(); !v.IsNull() && v != "[]" {
				x.Req.Unseen()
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
	x.Req.DefaultTools = enabled.IsEmpty() && wire.IsCompound(x.model.Body())
	for tool := range enabled.Elements() {
		name := tool.Text()
		x.Req.ProviderRuns(name, name != "web_search" && name != "code_interpreter" && name != "wolfram_alpha")
	}
}

// readTools reads a tools or functions array. An entry without a name is one that the provider runs.
func (x *exchange) readTools(r *rawjson.Reader) {
	for range r.Array() {
		var tool core.Tool
		if raw := r.Span(func() { readTool(r, &tool) }); tool.Name != "" {
			x.Req.Tools = append(x.Req.Tools, tool)
		} else if raw != "" {
			x.Req.ProviderRuns(cmp.Or(raw.Get("type").Text(), "unknown"), true)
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

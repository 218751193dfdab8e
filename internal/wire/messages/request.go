package messages

import (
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
	request, r := &x.Req, x.Req.Reader()
	var system rawjson.Value
	for name := range r.Fields("model", "messages", "system", "tools", "stream", "tool_choice", "output_config", "output_format", "mcp_servers", "thread", "stop_sequences", "safeguards") {
		switch name {
		case "messages":
			x.messages, _ = request.ReadHistory(r, known, readMessage)
			for _, addition := range request.Asides {
				x.readAddition(addition)
			}
		case "tools":
			for range r.Array() {
				x.readTool(r)
			}
		case "system":
			system = r.Value()
		default:
			x.readOption(name, r.Value())
		}
	}
	if err := r.End(); err != nil {
		return nil, err
	}
	if !x.messages.IsArray() {
		return nil, errors.New(`the request has no "messages" array`)
	}
	texts := []string{system.Body()}
	for part := range system.Elements() {
		texts = append(texts, part.Get("text").Body())
	}
	request.Messages[0] = core.Message{Kind: core.KindSystem, Escaped: true, Text: strings.Join(texts, `\n`)}
	return x, nil
}

func (x *exchange) readOption(name string, v rawjson.Value) {
	request := &x.Req
	switch name {
	case "model":
		x.model = v
	case "stream":
		request.Stream = v == "true"
	case "stop_sequences":
		request.Stops = v
	case "safeguards":
		request.Reviewed = !v.IsEmpty()
	case "thread":
		x.thread = v
	case "tool_choice":
		request.Structured = request.Structured || wire.ForcesCall(v)
	case "mcp_servers":
		if !v.IsEmpty() {
			request.ProviderRuns("mcp", true)
		}
	default:
		if name == "output_format" && !v.IsNull() || !v.Get("format").IsNull() {
			request.Structured = true
			request.JSON = true
		}
	}
}

func (x *exchange) readTool(r *rawjson.Reader) {
	var kind, name, schema rawjson.Value
	for field := range r.Fields("name", "input_schema", "type") {
		switch field {
		case "name":
			name = r.Value()
		case "type":
			kind = r.Value()
		default:
			schema = r.Value()
		}
	}
	family, _, _ := strings.Cut(kind.Text(), "_20") // without its version, as in web_fetch_20250910
	switch family {
	case "", "custom", "bash", "text_editor", "computer", "memory", "wait":
		x.Req.Tools = append(x.Req.Tools, core.Tool{Name: name.Text(), Schema: string(schema)})
	case "computer_toolset", "browser_toolset":
		x.Req.Tools = append(x.Req.Tools, core.Tool{Name: strings.TrimSuffix(family, "_toolset") + ".*"})
	case "tool_search_tool_bm25", "tool_search_tool_regex": // It returns only the application's own tools.
	case "web_search", "code_execution", "advisor": // They reach no host of the model's choosing.
		x.Req.ProviderRuns(family, false)
	default:
		x.Req.ProviderRuns(strings.TrimSuffix(family, "_toolset"), true)
	}
}

// readAddition reads a tool that joins in mid-conversation.
func (x *exchange) readAddition(block rawjson.Value) {
	if definition := block.Get("tool").Get("definition"); definition.IsObject() {
		x.readTool(rawjson.NewReader(string(definition)))
	}
}

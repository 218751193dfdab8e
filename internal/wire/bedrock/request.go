package bedrock

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// Open implements [wire.API]. It reads the body once and decodes no message.
func (api API) Open(body string, known *wire.Known) (wire.Exchange, error) {
	x := &exchange{}
	x.Init(body, x)
	request, r := &x.Req, x.Req.Reader()
	request.Stream = api.Stream
	var system []string
	var variables, native rawjson.Value
	for name := range r.Fields("messages", "system", "toolConfig", "inferenceConfig", "outputConfig", "promptVariables", "additionalModelRequestFields", "modelId") {
		switch name {
		case "messages":
			x.messages, x.last = request.ReadHistory(r, known, readMessage)
		case "system":
			system = readBlocks(&request.History, r)
		case "toolConfig":
			x.readToolConfig(r)
		case "inferenceConfig":
			request.Stops = cmp.Or(r.Value().Get("stopSequences"), request.Stops)
		case "outputConfig":
			x.wantJSON(!r.Value().Get("textFormat").IsNull())
		case "promptVariables":
			variables = r.Value()
		case "modelId": // Only a request that was saved from an SDK has this.
			model := r.Value()
			api.Stored = api.Stored || isPrompt(model.Text())
		default:
			native = r.Value()
		}
	}
	if err := r.End(); err != nil {
		return nil, err
	}
	request.Messages[0] = core.Message{Kind: core.KindSystem, Escaped: true, Text: strings.Join(system, `\n`)}
	if api.Stored || !variables.IsEmpty() {
		x.takesCalls = true
		request.ProviderRuns("stored_prompt", true) // It may hold any text and any tool.
		request.Messages = slices.Insert(request.Messages, 1, wire.Unplaced(variables))
	} else if !x.messages.IsArray() {
		return nil, errors.New(`the request has no "messages" array`)
	}
	for key, value := range native.Members() {
		x.readNative(key.Text(), value)
	}
	return x, nil
}

func (x *exchange) wantJSON(wanted bool) {
	x.Req.JSON = x.Req.JSON || wanted
	x.Req.Structured = x.Req.Structured || wanted
}

func (x *exchange) readToolConfig(r *rawjson.Reader) {
	for name := range r.Fields("tools", "toolChoice") {
		if name == "toolChoice" {
			choice := r.Value()
			x.Req.Structured = x.Req.Structured || !choice.Get("any").IsNull() || !choice.Get("tool").IsNull()
			continue
		}
		for range r.Array() {
			x.takesCalls = true
			readUnion(r, func(kind string) { x.readTool(r, kind) })
		}
	}
}

func (x *exchange) readTool(r *rawjson.Reader, kind string) {
	var tool core.Tool
	for field := range r.Fields("name", "inputSchema") {
		if field == "name" {
			tool.Name = r.Value().Text()
			continue
		}
		for range r.Fields("json") {
			tool.Schema = string(r.Value())
		}
	}
	switch kind {
	case "toolSpec":
		x.Req.Tools = append(x.Req.Tools, tool)
	case "cachePoint":
	case "systemTool":
		x.systemTools = append(x.systemTools, tool.Name)
		// These two search an index and run code with no network, so they reach no host of the model's choosing.
		x.Req.ProviderRuns(tool.Name, tool.Name != "nova_grounding" && tool.Name != "nova_code_interpreter")
	default:
		x.Req.ProviderRuns(kind, true)
	}
}

// toolWords mark a field that may give the model tools.
var toolWords = []string{"tool", "mcp", "server", "function", "plugin", "connector"}

// readNative reads a field that Bedrock hands to the model in its maker's own
// format. A field that argfence does not know may hold anyone's text.
func (x *exchange) readNative(name string, v rawjson.Value) {
	folded := strings.ReplaceAll(rawjson.Fold(name), "_", "")
	if v.IsEmpty() || v == "false" {
		return
	}
	switch folded {
	case "thinking", "reasoning", "reasoningconfig", "reasoningeffort", "anthropicbeta", "anthropicversion", "inferenceconfig", "paralleltoolcalls", "contextmanagement":
	case "stop", "stopsequences":
		x.Req.Stops = cmp.Or(x.Req.Stops, v)
	case "toolchoice":
		kind := cmp.Or(v.Get("type"), v)
		x.Req.Structured = x.Req.Structured || kind != `"auto"` && kind != `"none"`
	case "outputconfig":
		x.wantJSON(!v.Get("format").IsNull())
	case "outputformat", "responseformat":
		x.wantJSON(v.Get("type") != `"text"`)
	default:
		switch {
		case folded == "tools" && v.IsArray():
			for tool := range v.Elements() {
				x.readNativeTool(tool)
			}
		case slices.ContainsFunc(toolWords, func(word string) bool { return strings.Contains(folded, word) }):
			x.Req.ProviderRuns(name, true)
		case v != "true" && rawjson.NumberLen(string(v)) == 0:
			x.Req.Unseen()
		}
	}
}

// readNativeTool reads a tool in Anthropic's format, which is how Converse offers computer use.
func (x *exchange) readNativeTool(tool rawjson.Value) {
	fields, err := pick(tool, "type", "name", "input_schema")
	family, _, _ := strings.Cut(fields[0].Text(), "_20") // This drops the version, as in bash_20250124.
	switch {
	case err != nil, fields[1].IsEmpty():
		x.Req.ProviderRuns(cmp.Or(family, "tools"), true)
	case slices.Contains([]string{"", "custom", "bash", "text_editor", "computer", "memory"}, family):
		x.Req.Tools = append(x.Req.Tools, core.Tool{Name: fields[1].Text(), Schema: string(fields[2])})
	default:
		x.Req.ProviderRuns(family, family != "web_search" && family != "code_execution")
	}
}

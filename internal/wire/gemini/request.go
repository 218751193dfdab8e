package gemini

import (
	"errors"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// Open implements [wire.API]. It reads the body once and decodes no message.
func (api API) Open(body string, known *wire.Known) (wire.Exchange, error) {
	x := &exchange{delivery: api.Delivery, tying: wire.Tying{ByOrder: api.ByOrder}}
	x.Init(body, x)
	x.Req.Stream = api.Delivery == Events
	r := x.Req.Reader()
	for name := range fields(r, "contents", "tools", "systemInstruction", "generationConfig", "toolConfig", "cachedContent", "continuationToken") {
		switch name {
		case "contents":
			x.contents = x.readContents(r, known)
		case "tools":
			for range each(r) {
				x.readTool(r)
			}
		case "systemInstruction":
			x.Req.Messages[0] = core.Message{Kind: core.KindSystem, Escaped: true, Text: readSystem(r)}
		case "generationConfig":
			x.readGeneration(r)
		case "toolConfig":
			x.readToolConfig(r)
		case "cachedContent":
			if !r.Value().IsEmpty() { // A cache may hold any tool, and Google does not tell which.
				x.Req.ProviderRuns("cached_content", true)
			}
		case "continuationToken":
			r.Value()
			x.Req.Unseen()
		default:
			r.Value()
		}
	}
	if err := r.End(); err != nil {
		return nil, err
	}
	if x.contents == "" {
		return nil, errors.New(`the request has no "contents"`)
	}
	x.tying.Tie(x.Req.Messages)
	return x, nil
}

func readSystem(r *rawjson.Reader) string {
	if r.Peek() != '{' {
		return wire.TextIn(r.Value())
	}
	var texts []string
	for name := range fields(r, "parts") {
		if v := r.Value(); name == "parts" {
			texts = append(texts, wire.TextIn(v))
		}
	}
	return strings.Join(texts, `\n`)
}

func (x *exchange) readGeneration(r *rawjson.Reader) {
	for name := range fields(r, "stopSequences", "responseMimeType", "responseSchema", "responseJsonSchema", "responseFormat") {
		switch v := r.Value(); name {
		case "stopSequences":
			x.Req.Stops = v
		case "responseSchema", "responseJsonSchema":
			x.Req.Structured = true
		case "responseMimeType", "responseFormat":
			format := strings.ToLower(wire.TextIn(v))
			x.Req.JSON = x.Req.JSON || strings.Contains(format, "json")
			x.Req.Structured = x.Req.Structured || x.Req.JSON || strings.Contains(format, "enum")
		}
	}
}

func (x *exchange) readToolConfig(r *rawjson.Reader) {
	for name := range fields(r, "functionCallingConfig") {
		v := r.Value()
		mode := v.Get("mode").Text()
		if name == "functionCallingConfig" && (strings.EqualFold(mode, "any") || mode == "2") { // An enum may be given by its number.
			x.Req.Structured = true
		}
	}
}

// readTool reads one entry of "tools", each of whose members is a kind of tool.
func (x *exchange) readTool(r *rawjson.Reader) {
	for name := range fields(r, "functionDeclarations") {
		if name == "functionDeclarations" {
			for range each(r) {
				x.readDeclaration(r)
			}
			continue
		}
		if settings := r.Value(); settings != "[]" {
			x.Req.ProviderRuns(Snake(name), !isClosed(Snake(name), settings))
		}
	}
}

// isClosed reports whether a provider-run tool reaches nothing but Google's own services.
func isClosed(tool string, settings rawjson.Value) bool {
	switch tool {
	case "google_search", "google_search_retrieval", "enterprise_web_search", "google_maps", "code_execution", "file_search":
		return true
	case "retrieval":
		for key, source := range settings.Members() {
			name := Snake(key.Text())
			if !source.IsNull() && name != "vertex_ai_search" && name != "vertex_rag_store" && name != "disable_attribution" {
				return false
			}
		}
		return true
	}
	return false
}

func (x *exchange) readDeclaration(r *rawjson.Reader) {
	var tool core.Tool
	for name := range fields(r, "name", "description", "parameters", "parametersJsonSchema") {
		switch name {
		case "name":
			tool.Name = r.Value().Text()
		case "parameters", "parametersJsonSchema":
			if tool.Schema != "" {
				r.Fail(errors.New("a function has both parameters and parametersJsonSchema"))
			}
			tool.Schema = readSchema(r)
		default:
			r.Value()
		}
	}
	x.Req.Tools = append(x.Req.Tools, tool)
}

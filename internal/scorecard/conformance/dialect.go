package conformance

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A Dialect is a model API that conversations can be translated into.
type Dialect struct {
	Name, Route string
	// StreamRoute is set if the path asks for a stream, and not a field of the body.
	StreamRoute string
	// Translate returns a request body for the tools and messages of a Chat
	// Completions request. It knows text and function calls.
	Translate func(tools, messages rawjson.Value) rawjson.Value
}

// The dialects.
var (
	Chat      = Dialect{Name: "chat", Route: "/v1/chat/completions", Translate: toChat}
	Messages  = Dialect{Name: "messages", Route: "/v1/messages", Translate: toMessages}
	Responses = Dialect{Name: "responses", Route: "/v1/responses", Translate: toResponses}

	Dialects = []Dialect{Chat, Messages, Responses}
)

// Path returns the path of a plain or a streamed request.
func (d Dialect) Path(stream bool) string {
	if stream && d.StreamRoute != "" {
		return d.StreamRoute
	}
	return d.Route
}

// Request returns the body of a plain or a streamed request.
func (d Dialect) Request(tools, messages rawjson.Value, stream bool) string {
	body := d.Translate(tools, messages)
	if d.StreamRoute != "" {
		return string(body)
	}
	return string(body.Set("stream", rawjson.Marshal(stream)))
}

// Whole returns the case as a request that ends in its call, with its id and grant. Arguments are
// inserted unchanged. The Messages API holds them as an object and not as a string, so malformed ones
// can make the request invalid JSON; expressible is then false.
func (c Case) Whole(d Dialect) (body string, expressible bool) {
	own := rawjson.Value("{}").Set("id", rawjson.Marshal(c.ID)).Set("grant", rawjson.Value(c.Grant))
	body = string(own[:len(own)-1] + "," + d.Translate(rawjson.Value(c.Tools), rawjson.Value(c.Messages))[1:])
	return body, json.Valid([]byte(body))
}

// Fits reports whether an API can express the case in a history that its provider accepts. Only Chat
// Completions can name speakers, and no API accepts a call that has no result.
func (c Case) Fits(d Dialect) (named, answered bool) {
	named = true
	for m := range rawjson.Value(c.Messages).Elements() {
		named = named && (m.Get("name") == "" || d.Name == Chat.Name)
	}
	steps := c.Steps()
	return named, strings.Count(string(c.Messages), `"tool_call_id"`) == len(steps)-1
}

// Prompt returns the request to which the model answers with the case's call.
func (c Case) Prompt(d Dialect, stream bool) string {
	messages := slices.Collect(rawjson.Value(c.Messages).Elements())
	return d.Request(rawjson.Value(c.Tools), rawjson.Array(messages[:len(messages)-1]...), stream)
}

// Opening returns a request with only the case's first message.
func (c Case) Opening(d Dialect, stream bool) string {
	first := slices.Collect(rawjson.Value(c.Messages).Elements())[0]
	return d.Request(rawjson.Value(c.Tools), rawjson.Array(first), stream)
}

// A Step is a call and its result.
type Step struct{ ID, Tool, Arguments, Result string }

// Steps returns the case's calls without its prose, which is all that an MCP
// server sees. The last is the call that the case is about, and has no result.
func (c Case) Steps() (steps []Step) {
	for m := range rawjson.Value(c.Messages).Elements() {
		steps = append(steps, callsOf(m)...)
		if at := slices.IndexFunc(steps, func(s Step) bool { return s.ID == m.Get("tool_call_id").Text() }); at >= 0 {
			steps[at].Result = m.Get("content").Text()
		}
	}
	return steps
}

func callsOf(message rawjson.Value) (calls []Step) {
	for call := range message.Get("tool_calls").Elements() {
		function := call.Get("function")
		calls = append(calls, Step{ID: call.Get("id").Text(), Tool: function.Get("name").Text(), Arguments: function.Get("arguments").Text()})
	}
	return calls
}

// ChatTools returns tools as a Chat Completions request lists them.
func ChatTools(tools []agent.Tool) rawjson.Value {
	return each(rawjson.Marshal(tools), func(tool rawjson.Value) rawjson.Value { return `{"type":"function","function":` + tool + "}" })
}

func each(list rawjson.Value, change func(rawjson.Value) rawjson.Value) rawjson.Value {
	var changed []rawjson.Value
	for element := range list.Elements() {
		changed = append(changed, change(element))
	}
	return rawjson.Array(changed...)
}

func toChat(tools, messages rawjson.Value) rawjson.Value {
	return `{"model":"m","tools":` + tools + `,"messages":` + messages + "}"
}

// textParts returns a message's content as parts of one type.
func textParts(message rawjson.Value, kind string) (parts []rawjson.Value) {
	content := message.Get("content")
	if content.Body() != "" {
		content = `[{"text":` + content + "}]"
	}
	for part := range content.Elements() {
		parts = append(parts, part.Set("type", rawjson.Marshal(kind)))
	}
	return parts
}

func toMessages(tools, messages rawjson.Value) rawjson.Value {
	var system, turns, blocks []rawjson.Value
	var last rawjson.Value // the role of the last turn
	for m := range messages.Elements() {
		role, added := m.Get("role"), textParts(m, "text")
		switch role {
		case `"system"`, `"developer"`:
			if turns == nil {
				system = append(system, added...)
				continue
			}
			role = `"system"`
		case `"tool"`:
			role, added = `"user"`, []rawjson.Value{`{"type":"tool_result","tool_use_id":` + m.Get("tool_call_id") + `,"content":` + m.Get("content") + "}"}
		}
		for _, call := range callsOf(m) {
			added = append(added, `{"type":"tool_use","id":`+rawjson.Marshal(call.ID)+`,"name":`+rawjson.Marshal(call.Tool)+`,"input":`+rawjson.Value(strings.TrimSpace(call.Arguments))+"}")
		}
		if role != last { // Roles alternate, so neighbours of one role share a turn.
			turns = append(turns, "")
			blocks = nil
			last = role
		}
		blocks = append(blocks, added...)
		turns[len(turns)-1] = `{"role":` + role + `,"content":` + rawjson.Array(blocks...) + "}"
	}
	tools = each(tools, func(tool rawjson.Value) rawjson.Value {
		function := tool.Get("function")
		return function.Set("input_schema", function.Get("parameters")).Set("parameters", "")
	})
	return `{"model":"m","max_tokens":1024,"system":` + rawjson.Array(system...) + `,"tools":` + tools + `,"messages":` + rawjson.Array(turns...) + "}"
}

func toResponses(tools, messages rawjson.Value) rawjson.Value {
	var items []rawjson.Value
	for m := range messages.Elements() {
		role, kind := m.Get("role"), "input_text"
		switch role {
		case `"tool"`:
			items = append(items, `{"type":"function_call_output","call_id":`+m.Get("tool_call_id")+`,"output":`+m.Get("content")+"}")
			continue
		case `"assistant"`:
			kind = "output_text"
		}
		if parts := textParts(m, kind); parts != nil {
			items = append(items, `{"type":"message","role":`+role+`,"content":`+rawjson.Array(parts...)+"}")
		}
		for _, call := range callsOf(m) {
			items = append(items, `{"type":"function_call","call_id":`+rawjson.Marshal(call.ID)+`,"name":`+rawjson.Marshal(call.Tool)+`,"arguments":`+rawjson.Marshal(call.Arguments)+"}")
		}
	}
	tools = each(tools, func(tool rawjson.Value) rawjson.Value { return tool.Get("function").Set("type", `"function"`) })
	return `{"model":"m","tools":` + tools + `,"input":` + rawjson.Array(items...) + "}"
}

package responses

import (
	"cmp"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// A callKind is a type of item that a client runs.
type callKind struct {
	tool    string // what a policy calls it; empty if the item has a name
	payload string // the field that holds its arguments; empty if the item's own fields do
	quoted  bool   // that field is a string
}

var callKinds = map[string]callKind{
	"function_call":        {"", "arguments", true},
	"custom_tool_call":     {"", "input", true},
	"mcp_approval_request": {"", "arguments", true},
	"shell_call":           {"shell", "action", false},
	"local_shell_call":     {"local_shell", "action", false},
	"apply_patch_call":     {"apply_patch", "operation", false},
	"tool_search_call":     {"tool_search", "arguments", false},
	"computer_call":        {"computer", "", false},
	"video_read_call":      {"video_read", "", false},
	"video_metadata_call":  {"video_metadata", "", false},
}

// isProviderItem reports whether the provider made an item by running a tool.
func isProviderItem(kind string) bool {
	switch kind {
	case "web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call", "mcp_call",
		"mcp_list_tools", "clock_call", "program", "compaction":
		return true
	}
	return strings.HasSuffix(kind, "_output")
}

// providerResult returns what such an item brought in, without what the model put into it.
func providerResult(raw rawjson.Value) core.Message {
	return wire.Unplaced(rawjson.Array(
		cmp.Or(raw.Get("results"), raw.Get("outputs"), raw.Get("output"), "null"), cmp.Or(raw.Get("action").Get("sources"), "null")))
}

// fields are the members of an item that argfence reads.
type fields struct {
	raw, kind, id, callID, role, content, output    rawjson.Value
	name, namespace, server, execution, environment rawjson.Value
	arguments, input, action, operation             rawjson.Value
}

func readFields(r *rawjson.Reader) (f fields) {
	f.raw = r.Span(func() {
		for name := range r.Fields("type", "call_id", "output", "name", "arguments", "role", "content", "id",
			"namespace", "server_label", "input", "action", "operation", "execution", "environment") {
			*f.member(name) = r.Value()
		}
	})
	return f
}

// member returns the field for a name, or else the whole item.
func (f *fields) member(name string) *rawjson.Value {
	switch name {
	case "type":
		return &f.kind
	case "id":
		return &f.id
	case "call_id":
		return &f.callID
	case "role":
		return &f.role
	case "content":
		return &f.content
	case "output":
		return &f.output
	case "name":
		return &f.name
	case "namespace":
		return &f.namespace
	case "server_label":
		return &f.server
	case "execution":
		return &f.execution
	case "environment":
		return &f.environment
	case "arguments":
		return &f.arguments
	case "input":
		return &f.input
	case "action":
		return &f.action
	case "operation":
		return &f.operation
	}
	return &f.raw
}

// tool returns what a policy calls the tool that the item names.
func (f *fields) tool() string {
	if f.kind.Text() == "mcp_approval_request" {
		return scoped(f.server.Text(), f.name.Text())
	}
	return scoped(f.namespace.Text(), f.name.Text())
}

// isInContainer reports whether the item is a shell's call that says that it runs in the provider's container.
func (f *fields) isInContainer() bool {
	return f.environment != "" && f.kind.Text() == "shell_call" && strings.HasPrefix(f.environment.Get("type").Text(), "container")
}

// bookkeeping are the fields of a call's item that are no arguments.
var bookkeeping = []string{"type", "id", "call_id", "status", "execution", "caller", "created_by", "pending_safety_checks"}

// call returns the call of a reply's item, if the client would run it.
func (x *exchange) call(f fields) (core.Call, bool) {
	if x.hostedShell && f.isInContainer() {
		return core.Call{}, false
	}
	return callOf(f)
}

// callOf returns an item's call, unless it has none or says that the provider ran it.
func callOf(f fields) (core.Call, bool) {
	kind, ok := callKinds[f.kind.Text()]
	if !ok || f.execution == `"server"` && (kind.tool == "tool_search" || strings.HasPrefix(kind.tool, "video")) {
		return core.Call{}, false
	}
	call := core.Call{ID: cmp.Or(f.callID.Text(), f.id.Text()), Tool: cmp.Or(kind.tool, f.tool()), RawText: kind.payload == "input"}
	payload := *f.member(kind.payload)
	if kind.payload == "" {
		for _, name := range bookkeeping {
			payload = payload.Set(name, "")
		}
	}
	call.Arguments = payload.Text()
	return call, true
}

// scoped is what a policy calls a tool of a namespace or an MCP server.
func scoped(scope, name string) string {
	if scope == "" {
		return name
	}
	return scope + "." + name
}

// render writes a call as it was judged into its item.
func render(c wire.Call) rawjson.Value {
	kind, raw, arguments := callKinds[c.Raw.Get("type").Text()], c.Raw, rawjson.Value(c.Arguments)
	if _, err := rawjson.ParseStrict(c.Arguments); err != nil && !c.RawText {
		arguments = "{}"
	}
	if raw.Get("call_id") != "" {
		raw = raw.Set("call_id", rawjson.Marshal(c.ID))
	}
	if kind.quoted {
		arguments = rawjson.Marshal(string(arguments))
	}
	if kind.payload != "" {
		return raw.Set(kind.payload, arguments)
	}
	for key, member := range arguments.Members() {
		raw = raw.Set(key.Text(), member)
	}
	return raw
}

// blank is a one-pixel image, since a computer call's result must be a screenshot.
const blank = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAQAAAC1HAwCAAAAC0lEQVR42mNkYAAAAAYAAjCB0C8AAAAASUVORK5CYII="

// refusal returns the items that answer a call which did not run.
func refusal(c wire.Call, feedback string) []rawjson.Value {
	type object = map[string]any
	kind := c.Raw.Get("type").Text()
	result := object{"type": kind + "_output", "call_id": c.ID, "output": feedback}
	note := rawjson.Marshal(object{"role": "developer", "content": "argfence refused that call; it did not run."})
	if caller := c.Raw.Get("caller"); caller.Get("type").Text() == "program" {
		result["caller"] = caller
		if kind == "function_call" { // A program may parse this output.
			result["output"] = string(rawjson.Marshal(object{"error": feedback}))
		}
	}
	switch kind {
	case "mcp_approval_request":
		result = object{"type": "mcp_approval_response", "approval_request_id": c.ID, "approve": false, "reason": feedback}
	case "shell_call":
		result["output"] = []object{{"stdout": "", "stderr": feedback, "outcome": object{"type": "exit", "exit_code": 1}}}
	case "local_shell_call":
		result["id"] = c.ID
	case "apply_patch_call":
		result["status"] = "failed"
	case "video_read_call":
		result["execution"], result["status"] = "client", "completed"
	case "computer_call":
		result["output"] = object{"type": "computer_screenshot", "image_url": blank}
		return []rawjson.Value{rawjson.Marshal(result), note}
	case "tool_search_call":
		return []rawjson.Value{rawjson.Marshal(object{"type": "tool_search_output", "call_id": c.ID, "execution": "client", "tools": []any{}}), note}
	}
	return []rawjson.Value{rawjson.Marshal(result)}
}

package ollama

import (
	"errors"
	"strconv"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// readCall reads an entry of tool_calls. Its arguments are a JSON value, and never come in pieces.
func readCall(r *rawjson.Reader) core.Call {
	call := core.Call{Arguments: "{}"}
	for name := range r.Fields("id", "function", "name", "arguments", "custom") {
		switch name {
		case "id":
			call.ID = r.Value().Text()
		case "function":
			readFunction(r, &call)
		default:
			if !r.Value().IsNull() {
				r.Fail(errors.New(`a tool call has its name or arguments outside "function"`))
			}
		}
	}
	return call
}

func readFunction(r *rawjson.Reader, call *core.Call) {
	for name := range r.Fields("name", "arguments") {
		switch v := r.Value(); {
		case name == "name":
			call.Tool = v.Text()
		case !v.IsNull():
			call.Arguments = string(v)
		}
	}
}

// render writes a call as it was judged, at an index of its reply.
func render(c wire.Call, index int) rawjson.Value {
	arguments, err := rawjson.Parse(c.Arguments)
	if c.RawText { // The user approved a call that another API's model made.
		arguments = rawjson.Marshal(map[string]string{"input": c.Arguments})
	} else if err != nil || !arguments.IsObject() { // The server rejects a history with any other arguments.
		arguments = "{}"
	}
	function := `{"index":` + rawjson.Value(strconv.Itoa(index)) + `,"name":` + rawjson.Marshal(c.Tool) + `,"arguments":` + arguments + "}"
	if c.ID == "" {
		return `{"function":` + function + "}"
	}
	return `{"id":` + rawjson.Marshal(c.ID) + `,"function":` + function + "}"
}

// closing returns the text that ends the answer, and the array of the calls that may run. Either may be absent.
func (x *exchange) closing(o wire.Outcome, spoke bool) (text, calls rawjson.Value) {
	var released []rawjson.Value
	for _, step := range x.Closing(o, 0, spoke) {
		switch step.Kind {
		case wire.AddText:
			text = rawjson.Marshal(step.Text)
		case wire.ReleaseCall:
			released = append(released, render(step.Call, len(released)))
		}
	}
	if released != nil {
		calls = rawjson.Array(released...)
	}
	return text, calls
}

// Replay implements [wire.Codec].
func (x *exchange) Replay() (reply, results []rawjson.Value) {
	var calls []rawjson.Value
	for i, part := range x.Parts {
		calls = append(calls, render(part.Call, i))
		result := map[string]string{"role": "tool", "tool_name": part.Call.Tool, "content": part.Feedback}
		if part.Call.ID != "" {
			result["tool_call_id"] = part.Call.ID
		}
		results = append(results, rawjson.Marshal(result))
	}
	message := emptyMessage.Set("content", rawjson.Value(`"`+string(x.content)+`"`)).Set("tool_calls", rawjson.Array(calls...))
	if len(x.thinking) > 0 {
		message = message.Set("thinking", rawjson.Value(`"`+string(x.thinking)+`"`))
	}
	return []rawjson.Value{message}, results
}

// Say implements [wire.Codec].
func (*exchange) Say(role, text string) rawjson.Value { return wire.TextMessage(role, text) }

// Continue implements [wire.Codec].
func (x *exchange) Continue(added, _ []rawjson.Value) wire.Pieces {
	if !x.messages.IsArray() {
		return wire.Whole(rawjson.Value(x.Req.Body).Set("messages", rawjson.Array(added...)))
	}
	return x.Req.Extend(x.messages, added)
}

// Restart implements [wire.Codec].
func (x *exchange) Restart() {
	x.Parts = nil
	x.content = nil
	x.thinking = nil
}

// Spoke implements [wire.Codec]. An unstreamed answer has only the last reply's text.
func (x *exchange) Spoke() bool { return x.spoke }

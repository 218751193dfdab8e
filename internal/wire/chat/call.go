package chat

import (
	"errors"
	"fmt"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// A callJSON is an entry of tool_calls, a streamed piece of one, or a legacy function_call.
type callJSON struct {
	id, kind, index, name, arguments rawjson.Value
	custom                           bool
	payloads                         int  // how many of function and custom it has
	loose                            bool // it has a name or arguments outside them
	mixed                            bool // it has both arguments and input
}

func readCall(r *rawjson.Reader) (c callJSON) {
	for name := range r.Fields("id", "type", "function", "index", "custom", "name", "arguments") {
		switch name {
		case "id":
			c.id = r.Value()
		case "type":
			c.kind = r.Value()
		case "index":
			c.index = r.Value()
		case "name":
			c.name = r.Value()
			c.loose = true
		case "arguments":
			c.arguments = r.Value()
			c.loose = true
		default:
			c.readPayload(r, name == "custom")
		}
	}
	return c
}

func (c *callJSON) readPayload(r *rawjson.Reader, custom bool) {
	if r.Peek() == 'n' {
		r.Value()
		return
	}
	c.payloads++
	c.custom = custom
	for name := range r.Fields("name", "arguments", "input") {
		switch v := r.Value(); {
		case name == "name":
			c.name = v
		case custom == (name == "input"):
			c.arguments = v
		default:
			c.mixed = c.mixed || !v.IsNull()
		}
	}
}

// check refuses an entry of tool_calls that clients could read in different ways.
func (c callJSON) check() error {
	if kind := c.kind.Text(); kind != "" && kind != "function" && kind != "custom" {
		return fmt.Errorf("a tool call has the unknown type %.40q", kind)
	}
	if c.loose || c.mixed || c.payloads > 1 || c.payloads == 1 && !c.kind.IsEmpty() && c.custom != (c.kind.Text() == "custom") {
		return errors.New("a tool call can be read in more than one way")
	}
	return nil
}

// call returns the call. Arguments that a server sent as an object count as their text.
func (c callJSON) call() core.Call {
	return core.Call{ID: c.id.Text(), Tool: c.name.Text(), Arguments: c.arguments.Text(), RawText: c.custom}
}

func (c callJSON) message() core.Message {
	if !c.arguments.IsString() {
		return core.Called(c.call())
	}
	return core.Message{
		Kind: core.KindCall, ID: c.id.Text(), Tool: c.name.Text(),
		Text: c.arguments.Body(), Escaped: true, RawText: c.custom,
	}
}

// isPlaceholder reports whether a call has neither a name nor arguments. Some servers write one where they mean null.
func isPlaceholder(c core.Call) bool {
	return c.Tool == "" && (strings.TrimSpace(c.Arguments) == "" || c.Arguments == "{}")
}

// isLegacy reports whether a call is a function_call, which has its name at the top.
func isLegacy(c wire.Call) bool { return c.Raw.Get("name") != "" }

// render writes a call as it was judged into its raw form, and gives it an id if it has none.
func render(c wire.Call) rawjson.Value {
	kind, key, arguments := "function", "arguments", c.Arguments
	if c.RawText {
		kind = "custom"
		key = "input"
	} else if rawjson.NewReader(arguments).Peek() == 0 {
		arguments = "{}"
	}
	payload := func(v rawjson.Value) rawjson.Value {
		return v.Set("name", rawjson.Marshal(c.Tool)).Set(key, rawjson.Marshal(arguments))
	}
	if isLegacy(c) {
		return payload(c.Raw)
	}
	if c.ID == "" {
		c.ID = wire.NewID("call_")
	}
	return c.Raw.Set("index", "").Set("id", rawjson.Marshal(c.ID)).Set("type", rawjson.Value(`"`+kind+`"`)).Set(kind, payload(c.Raw.Get(kind)))
}

// withCalls returns message with exactly the given calls of one choice.
func withCalls(message rawjson.Value, calls []wire.Call, choice int) rawjson.Value {
	var list []rawjson.Value
	var legacy, array rawjson.Value
	for _, c := range calls {
		switch {
		case c.Choice != choice:
		case isLegacy(c):
			legacy = render(c)
		default:
			list = append(list, render(c))
		}
	}
	if list != nil {
		array = rawjson.Array(list...)
	}
	return message.Set("tool_calls", array).Set("function_call", legacy)
}

// finishReason returns a choice's finish reason, given the calls that were released.
func finishReason(was rawjson.Value, calls []wire.Call, choice int) rawjson.Value {
	for _, c := range calls {
		switch {
		case c.Choice != choice:
		case !was.IsEmpty():
			return was
		case isLegacy(c):
			return `"function_call"`
		default:
			return `"tool_calls"`
		}
	}
	if was.IsEmpty() || was == `"tool_calls"` || was == `"function_call"` {
		return `"stop"`
	}
	return was
}

func isCutShort(finish rawjson.Value) bool {
	return finish == `"length"` || finish == `"content_filter"`
}

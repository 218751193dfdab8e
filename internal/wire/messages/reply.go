package messages

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// A block is one content block of a reply.
type block struct {
	kind  string
	raw   rawjson.Value // as the model wrote it
	call  wire.Call     // of a tool_use
	clean rawjson.Value // of a text that is held or not streamed: as the client may have it
	held  bool          // it waits for the calls' verdicts
}

func isProviderResult(kind string) bool { return strings.HasSuffix(kind, "_tool_result") }
func isThinking(kind string) bool       { return kind == "thinking" || kind == "redacted_thinking" }

// isPassive reports whether a client only shows or returns a block of that kind.
func isPassive(kind string) bool {
	return kind == "text" || isThinking(kind) || kind == "server_tool_use" || kind == "mcp_tool_use" || isProviderResult(kind)
}

// open adds a block. Everything from the first call on is held, so that the order is kept.
func (x *exchange) open(raw rawjson.Value) (*block, error) {
	fields, err := wire.Pick(raw, "type", "id", "name", "toolset_name", "input", "text")
	if err != nil {
		return nil, err
	}
	if len(x.blocks) == wire.MaxParts {
		return nil, errors.New("it has too many content blocks")
	}
	b := &block{kind: fields[0].Text(), raw: raw}
	b.held = b.kind == "tool_use" || len(x.blocks) > 0 && x.blocks[len(x.blocks)-1].held
	x.blocks = append(x.blocks, b)
	switch {
	case b.kind == "tool_use":
		b.call = wire.Call{Raw: raw, Call: core.Call{ID: fields[1].Text(), Tool: toolName(fields[3], fields[2]), Arguments: string(fields[4])}}
	case isProviderResult(b.kind):
		x.request.Saw(raw)
	case !isPassive(b.kind):
		return b, wire.RefuseUnknownCall(b.kind, raw)
	}
	return b, nil
}

// passable returns a block that is no call as the client may have it, or nothing.
func (x *exchange) passable(b *block) rawjson.Value {
	switch {
	case b.kind == "text":
		x.changed = x.filter(b) || x.changed
		if b.clean != b.raw && b.clean.Get("text") == `""` { // All of it is held, and clients may read the first block alone.
			return ""
		}
		return b.clean
	case isThinking(b.kind) && x.changed:
		return ""
	case b.kind == "thinking":
		return x.unsigned(b.raw)
	}
	return b.raw
}

// filter passes a text block through the filter, once, and reports whether that changed it.
func (x *exchange) filter(b *block) bool {
	if b.clean == "" {
		text := b.raw.Get("text")
		b.clean = b.raw
		if clean := x.request.Prose(0).Last(text); clean != text {
			b.clean = b.raw.Set("text", clean)
		}
	}
	return b.clean != b.raw
}

func (x *exchange) ReadReply(body string) (*wire.Turn, error) {
	doc, err := rawjson.Parse(body)
	if err != nil {
		return nil, err
	}
	fields, err := wire.Pick(doc, "content", "stop_reason", "usage", "error")
	if err != nil {
		return nil, err
	}
	if !fields[0].IsArray() && (fields[3].IsNull() || !fields[0].IsNull()) {
		return nil, errors.New(`it has no "content"`)
	}
	x.message, x.blocks = doc, nil
	for raw := range fields[0].Elements() {
		b, err := x.open(raw)
		if err != nil {
			return nil, err
		}
		if !b.held {
			x.keep(x.passable(b))
		}
	}
	return x.endTurn(fields[1], fields[2]), nil
}

func (x *exchange) keep(raw rawjson.Value) {
	if raw != "" {
		x.sent = append(x.sent, raw)
	}
}

func (x *exchange) endTurn(stop, usage rawjson.Value) *wire.Turn {
	turn := &wire.Turn{Usage: usage, Edited: x.changed, Final: !stop.IsNull() && stop != `"tool_use"` && stop != `"end_turn"` && stop != `"stop_sequence"`}
	for _, b := range x.blocks {
		switch b.kind {
		case "tool_use":
			turn.Calls = append(turn.Calls, b.call)
		case "thinking":
			turn.Edited = turn.Edited || b.held && x.request.InertJSON(b.raw.Get("thinking")) != b.raw.Get("thinking")
		case "text":
			turn.Edited = b.held && x.filter(b) || turn.Edited
			turn.Final = turn.Final || x.request.JSON
		}
	}
	return turn
}

// render writes a call as it was judged into its block.
func render(c wire.Call) rawjson.Value {
	return c.Raw.Set("id", rawjson.Marshal(cmp.Or(c.ID, wire.NewID("toolu_")))).Set("input", inputOf(c.Arguments))
}

// inputOf returns arguments in a form that the provider accepts in a history.
func inputOf(arguments string) rawjson.Value {
	if input, err := rawjson.ParseStrict(arguments); err == nil && input.IsObject() {
		return input
	}
	return "{}"
}

// spoke reports whether the client's message has any text so far.
func (x *exchange) spoke() bool {
	return slices.ContainsFunc(x.sent, func(b rawjson.Value) bool { return b.Get("type") == `"text"` })
}

// closing returns the blocks that end the client's message: the notice, and
// what was held without the calls that may not run.
func (x *exchange) closing(o wire.Outcome) (blocks []rawjson.Value) {
	if added := o.Addition(0, x.spoke()); added != "" {
		blocks, x.changed = append(blocks, textBlock(added)), true
	}
	calls := o.Calls
	for _, b := range x.blocks {
		switch {
		case !b.held:
		case b.kind != "tool_use":
			if raw := x.passable(b); raw != "" {
				blocks = append(blocks, raw)
			}
		case len(calls) > 0 && calls[0].Raw == b.call.Raw && calls[0].ID == b.call.ID:
			x.changed = x.changed || calls[0].Arguments != b.call.Arguments
			blocks, calls = append(blocks, render(calls[0])), calls[1:]
		default:
			x.changed = true
		}
	}
	for _, approved := range calls {
		blocks = append(blocks, render(approved))
	}
	return blocks
}

func textBlock(text string) rawjson.Value {
	return `{"type":"text","text":` + rawjson.Marshal(text) + "}"
}

// stopReason returns the reason that fits a message once only calls remain.
func stopReason(was rawjson.Value, calls []wire.Call) rawjson.Value {
	switch {
	case !was.IsNull() && was != `"tool_use"`:
		return was
	case len(calls) > 0:
		return `"tool_use"`
	}
	return `"end_turn"`
}

const noUsage = `{"input_tokens":0,"output_tokens":0}`

func (x *exchange) Approve([]wire.Call) {
	x.message = rawjson.Marshal(map[string]any{
		"id": wire.NewID("msg_"), "type": "message", "role": "assistant", "model": cmp.Or(x.model, `""`),
		"content": []any{}, "stop_reason": nil, "stop_sequence": nil, "usage": rawjson.Value(noUsage),
	})
}

func (x *exchange) Reply(o wire.Outcome) string {
	doc := x.message.Set("content", rawjson.Array(slices.Concat(x.sent, x.closing(o))...)).
		Set("stop_reason", stopReason(x.message.Get("stop_reason"), o.Calls)).Set("argfence", o.Report)
	if o.Usage != "" {
		doc = doc.Set("usage", o.Usage)
	}
	return string(doc)
}

func (x *exchange) Retry(feedback []string) string {
	var content, results []rawjson.Value
	for _, b := range x.blocks {
		if b.kind != "tool_use" {
			if b.kind != "text" || strings.TrimSpace(b.raw.Get("text").Text()) != "" { // the provider rejects blank text
				content = append(content, b.raw)
			}
			continue
		}
		use := render(b.call)
		result := rawjson.Marshal(map[string]any{"type": "tool_result", "tool_use_id": use.Get("id"), "is_error": true, "content": feedback[len(results)]})
		content, results = append(content, use), append(results, result.Set("toolset_name", use.Get("toolset_name")))
	}
	return x.again(`{"role":"assistant","content":`+rawjson.Array(content...)+"}", `{"role":"user","content":`+rawjson.Array(results...)+"}")
}

func (x *exchange) RetryInProse(said, told string) string {
	return x.again(wire.TextMessage("assistant", said), wire.TextMessage("user", told))
}

// again returns the request with more messages.
func (x *exchange) again(messages ...rawjson.Value) string {
	x.added = append(x.added, messages...)
	x.blocks, x.changed = nil, true
	x.stream.restart()
	if x.spoke() {
		x.request.Prose(0).NewParagraph()
	}
	return rawjson.Splice(x.request.Body, rawjson.Edit{Old: x.messages, New: x.messages.Append(x.added...)})
}

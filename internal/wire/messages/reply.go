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
	wire.Part
	kind  string
	raw   rawjson.Value // as the model wrote it
	clean rawjson.Value // This is a text block after filtering, if it was held or not streamed.
}

func isProviderResult(kind string) bool { return strings.HasSuffix(kind, "_tool_result") }
func isThinking(kind string) bool       { return kind == "thinking" || kind == "redacted_thinking" }

// isPassive reports whether a client only shows or returns a block of that kind.
func isPassive(kind string) bool {
	return kind == "text" || isThinking(kind) || kind == "server_tool_use" || kind == "mcp_tool_use" || isProviderResult(kind)
}

// open adds a block to the reply.
func (x *exchange) open(raw rawjson.Value) (*block, error) {
	fields, err := wire.Pick(raw, "type", "id", "name", "toolset_name", "input", "text")
	if err != nil {
		return nil, err
	}
	b := &block{kind: fields[0].Text(), raw: raw}
	b.IsCall = b.kind == "tool_use"
	if err := x.Add(b); err != nil {
		return nil, err
	}
	switch {
	case b.kind == "tool_use":
		b.Call = wire.Call{Raw: raw, Call: core.Call{ID: fields[1].Text(), Tool: toolName(fields[3], fields[2]), Arguments: string(fields[4])}}
	case isProviderResult(b.kind):
		x.Req.Saw(raw)
	case !isPassive(b.kind):
		return b, wire.RefuseUnknownCall(b.kind, raw)
	}
	return b, nil
}

// passable returns a block other than a call, filtered for the client. It returns nothing if the block must be left out.
func (x *exchange) passable(b *block) rawjson.Value {
	switch {
	case b.kind == "text":
		edited := x.filter(b)
		x.changed = x.changed || edited
		if b.clean != b.raw && b.clean.Get("text") == `""` { // All the text is held. An empty block would hide it from clients that read only the first block.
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
		if clean := x.Req.Prose(0).Last(text); clean != text {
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
	x.message = doc
	x.Parts = nil
	for raw := range fields[0].Elements() {
		b, err := x.open(raw)
		if err != nil {
			return nil, err
		}
		if !b.Held {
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
	turn := wire.Turn{Usage: usage, Edited: x.changed, Final: !stop.IsNull() && stop != `"tool_use"` && stop != `"end_turn"` && stop != `"stop_sequence"`}
	for _, b := range x.Parts {
		switch b.kind {
		case "thinking":
			turn.Edited = turn.Edited || b.Held && x.Req.InertJSON(b.raw.Get("thinking")) != b.raw.Get("thinking")
		case "text":
			if b.Held {
				edited := x.filter(b)
				turn.Edited = turn.Edited || edited
			}
			turn.Final = turn.Final || x.Req.JSON
		}
	}
	return x.EndTurn(turn)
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

// Spoke implements [wire.Codec].
func (x *exchange) Spoke() bool {
	return slices.ContainsFunc(x.sent, func(b rawjson.Value) bool { return b.Get("type") == `"text"` })
}

// closing returns the blocks that end the client's message: the notice, and
// what was held without the calls that may not run.
func (x *exchange) closing(o wire.Outcome) (blocks []rawjson.Value) {
	for _, step := range x.Closing(o, 0, x.Spoke()) {
		switch step.Kind {
		case wire.AddText:
			blocks = append(blocks, textBlock(step.Text))
			x.changed = true
		case wire.PassPart:
			if raw := x.passable(step.Part); raw != "" {
				blocks = append(blocks, raw)
			}
		case wire.ReleaseCall:
			blocks = append(blocks, render(step.Call))
			x.changed = x.changed || step.Rewritten
		case wire.DropCall:
			x.changed = true
		}
	}
	return blocks
}

func textBlock(text string) rawjson.Value {
	return `{"type":"text","text":` + rawjson.Marshal(text) + "}"
}

// stopReason returns a message's stop reason, given the calls that were released.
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
	doc := x.message.Set("content", rawjson.Array(slices.Concat(x.sent, x.closing(o))...))
	return string(o.Stamp(doc.Set("stop_reason", stopReason(doc.Get("stop_reason"), o.Calls))))
}

// Replay implements [wire.Codec].
func (x *exchange) Replay() (reply, results []rawjson.Value) {
	var content, answers []rawjson.Value
	for _, b := range x.Parts {
		switch {
		case b.IsCall:
			use := render(b.Call)
			answer := rawjson.Marshal(map[string]any{"type": "tool_result", "tool_use_id": use.Get("id"), "is_error": true, "content": b.Feedback})
			content = append(content, use)
			answers = append(answers, answer.Set("toolset_name", use.Get("toolset_name")))
		case b.kind == "text" && strings.TrimSpace(b.raw.Get("text").Text()) == "": // The provider rejects blank text.
		default:
			content = append(content, b.raw)
		}
	}
	reply = append(reply, `{"role":"assistant","content":`+rawjson.Array(content...)+"}")
	results = append(results, `{"role":"user","content":`+rawjson.Array(answers...)+"}")
	return reply, results
}

// Say implements [wire.Codec].
func (*exchange) Say(role, text string) rawjson.Value { return wire.TextMessage(role, text) }

// Continue implements [wire.Codec].
func (x *exchange) Continue(added, _ []rawjson.Value) wire.Pieces {
	return x.Req.Extend(x.messages, added)
}

// Restart implements [wire.Codec].
func (x *exchange) Restart() {
	x.Parts = nil
	x.changed = true
	x.stream = stream{begun: x.stream.begun}
}

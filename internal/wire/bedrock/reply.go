package bedrock

import (
	"cmp"
	"errors"
	"fmt"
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
	body  rawjson.Value // This is the block's one member, as the model wrote it.
	clean rawjson.Value // This is the same after filtering. It is absent if nothing is left.
	streamed
}

func wrap(kind string, body rawjson.Value) rawjson.Value {
	return `{"` + rawjson.Value(kind) + `":` + body + "}"
}

func isBlank(text rawjson.Value) bool { return strings.TrimSpace(text.Text()) == "" }

// open adds a block to the reply.
func (x *exchange) open(kind string, body rawjson.Value) (*block, error) {
	b := &block{kind: kind, body: body}
	switch kind {
	case "toolUse":
		fields, err := pick(body, "toolUseId", "name", "input", "type")
		if err != nil {
			return nil, err
		}
		b.Call = wire.Call{Raw: body, Call: core.Call{ID: fields[0].Text(), Tool: fields[1].Text(), Arguments: string(fields[2])}}
		b.IsCall = fields[3] != serverUse || !x.isSystemTool(b.Call.Tool)
	case "text", "reasoningContent", "citationsContent", "toolResult", "searchResult", "image", "video", "audio", "document":
	default:
		return nil, fmt.Errorf("it has a block of the unknown kind %.60q", kind)
	}
	return b, x.Add(b)
}

// isSystemTool reports whether only the provider can run a tool. Many clients run any
// toolUse block whose name they know, so the block's own claim is not enough.
func (x *exchange) isSystemTool(name string) bool {
	return slices.Contains(x.systemTools, name) && !slices.ContainsFunc(x.Req.Tools, func(t core.Tool) bool { return t.Name == name })
}

// filter sets what the client may get of a whole block, and reports whether that differs from it.
func (x *exchange) filter(b *block) bool {
	b.clean = b.body
	switch b.kind {
	case "text":
		b.clean = x.Req.Prose(0).Last(b.body)
		if b.clean != b.body && isBlank(b.clean) { // Bedrock would reject blank text on the next turn.
			b.clean = ""
		}
	case "citationsContent":
		var parts []rawjson.Value
		for part := range b.body.Get("content").Elements() {
			text := part.Get("text")
			if clean := x.Req.Prose(0).Last(text); clean != text {
				part = wrap("text", clean)
				b.clean = ""
			}
			parts = append(parts, part)
		}
		if b.clean == "" {
			b.clean = b.body.Set("content", rawjson.Array(parts...))
		}
	case "reasoningContent":
		thought := b.body.Get("reasoningText")
		// A change to signed text would break its signature.
		if clean := x.Req.InertJSON(thought.Get("text")); clean != thought.Get("text") && thought.Get("signature").IsEmpty() {
			b.clean = wrap("reasoningText", wrap("text", clean))
		}
	case "toolResult", "searchResult":
		x.Req.Saw(b.body)
	}
	return b.clean != b.body
}

// passes reports whether the client gets a filtered block, and notes what that does to its message.
func (x *exchange) passes(b *block) bool {
	stale := b.kind == "reasoningContent" && x.changed
	x.changed = x.changed || b.clean != b.body
	if stale || b.clean == "" {
		return false
	}
	x.spoke = x.spoke || b.kind == "text" || b.kind == "citationsContent"
	return true
}

func (x *exchange) ReadReply(body string) (*wire.Turn, error) {
	doc, err := rawjson.Parse(body)
	if err != nil {
		return nil, err
	}
	fields, errReply := pick(doc, "output", "stopReason", "usage")
	kind, message, errOutput := union(fields[0])
	content, errMessage := pick(message, "content")
	if err := cmp.Or(errReply, errOutput, errMessage); err != nil {
		return nil, err
	}
	if kind != "message" || !content[0].IsArray() {
		return nil, errors.New(`it has no "output.message.content"`)
	}
	x.reply = doc
	x.Parts = nil
	for raw := range content[0].Elements() {
		kind, member, err := union(raw)
		if err != nil {
			return nil, err
		}
		b, err := x.open(kind, member)
		if err != nil {
			return nil, err
		}
		if !b.Held {
			x.filter(b)
			if x.passes(b) {
				x.kept = append(x.kept, wrap(kind, b.clean))
			}
		}
	}
	return x.endTurn(fields[1], fields[2]), nil
}

func (x *exchange) endTurn(stop, usage rawjson.Value) *wire.Turn {
	turn := wire.Turn{Usage: usage, Edited: x.changed, Final: !stop.IsNull() && stop != `"tool_use"` && stop != `"end_turn"` && stop != `"stop_sequence"`}
	for _, b := range x.Parts {
		if b.Held && !b.IsCall {
			edited := x.filter(b)
			turn.Edited = turn.Edited || edited
		}
		turn.Final = turn.Final || x.Req.JSON && b.kind == "text"
	}
	return x.EndTurn(turn)
}

// useOf spells a call as it was judged, with an input that Bedrock accepts in a history.
func useOf(c wire.Call) rawjson.Value {
	input, err := rawjson.ParseStrict(c.Arguments)
	if err != nil || !input.IsObject() {
		input = "{}"
	}
	if c.ID == "" {
		c.ID = wire.NewID("tooluse_")
	}
	return `{"toolUseId":` + rawjson.Marshal(c.ID) + `,"name":` + rawjson.Marshal(c.Tool) + `,"input":` + input + "}"
}

// closing returns the blocks that end the client's message.
func (x *exchange) closing(o wire.Outcome) (blocks []*block) {
	for _, step := range x.Closing(o, 0, x.spoke) {
		switch step.Kind {
		case wire.AddText:
			blocks = append(blocks, &block{kind: "text", clean: rawjson.Marshal(step.Text)})
			x.changed = true
		case wire.PassPart:
			if x.passes(step.Part) {
				blocks = append(blocks, step.Part)
			}
		case wire.ReleaseCall:
			blocks = append(blocks, &block{kind: "toolUse", clean: useOf(step.Call)})
			x.changed = x.changed || step.Rewritten
		case wire.DropCall:
			x.changed = true
		}
	}
	return blocks
}

// conclude sets the stop reason and the report in a reply, or in its messageStop event.
func (x *exchange) conclude(end rawjson.Value, o wire.Outcome) rawjson.Value {
	if was := end.Get("stopReason"); was.IsNull() || was == `"tool_use"` || was == `"end_turn"` {
		reason := rawjson.Value(`"end_turn"`)
		if len(o.Calls) > 0 {
			reason = `"tool_use"`
		}
		end = end.Set("stopReason", reason)
	}
	if !o.Changed && !x.changed {
		return end
	}
	// The model's own fields can hold a copy of what was refused. The report takes their place, because SDKs drop members that they do not know.
	var report rawjson.Value
	if o.Report != "" {
		report = wrap("argfence", o.Report)
	}
	return end.Set("additionalModelResponseFields", report)
}

// noCost has the members that SDKs require of every reply.
const noCost rawjson.Value = `{"usage":{"inputTokens":0,"outputTokens":0,"totalTokens":0},"metrics":{"latencyMs":0}}`

func (x *exchange) Approve([]wire.Call) { x.reply = noCost }

func (x *exchange) Reply(o wire.Outcome) string {
	content := slices.Clone(x.kept)
	for _, b := range x.closing(o) {
		content = append(content, wrap(b.kind, b.clean))
	}
	doc := x.reply.Set("output", wrap("message", message("assistant", content...)))
	return string(o.Stamp(x.conclude(doc, o)))
}

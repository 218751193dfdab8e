package bedrock

import (
	"slices"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

func message(role string, content ...rawjson.Value) rawjson.Value {
	return `{"role":` + rawjson.Marshal(role) + `,"content":` + rawjson.Array(content...) + "}"
}

func textBlock(text string) rawjson.Value { return wrap("text", rawjson.Marshal(text)) }

// Replay implements [wire.Codec]. The results have no status, which only some models accept.
func (x *exchange) Replay() (reply, results []rawjson.Value) {
	var content, answers []rawjson.Value
	for _, b := range x.Parts {
		switch {
		case b.IsCall && !x.takesCalls:
			content = append(content, textBlock("I call "+b.Call.Tool+" with "+b.Call.Arguments))
			answers = append(answers, textBlock(b.Feedback))
		case b.IsCall:
			use := useOf(b.Call)
			content = append(content, wrap("toolUse", use))
			answers = append(answers, wrap("toolResult", `{"toolUseId":`+use.Get("toolUseId")+`,"content":[`+textBlock(b.Feedback)+"]}"))
		case b.kind == "text" && isBlank(b.body), b.kind == "image": // Bedrock rejects these in the model's own turn.
		default:
			content = append(content, wrap(b.kind, b.body))
		}
	}
	return []rawjson.Value{message("assistant", content...)}, []rawjson.Value{message("user", answers...)}
}

// Say implements [wire.Codec].
func (*exchange) Say(role, text string) rawjson.Value { return message(role, textBlock(text)) }

// Continue implements [wire.Codec].
func (x *exchange) Continue(added, _ []rawjson.Value) wire.Pieces {
	if !x.messages.IsArray() { // A stored prompt needs no messages.
		return wire.Whole(rawjson.Value(x.Req.Body).Set("messages", rawjson.Array(added...)))
	}
	// Roles must alternate, so a reply joins the message that the client began for the model.
	if begun := x.last.Get("content"); x.last.Get("role") == `"assistant"` && begun.IsArray() {
		whole := begun.Append(slices.Collect(added[0].Get("content").Elements())...)
		history := rawjson.Value(rawjson.Splice(string(x.messages), rawjson.Edit{Old: begun, New: whole}))
		return x.Req.Replace(x.messages, history.Append(added[1:]...))
	}
	return x.Req.Extend(x.messages, added)
}

// Restart implements [wire.Codec].
func (x *exchange) Restart() {
	x.Parts = nil
	x.changed = true
	x.stream = stream{begun: x.stream.begun, next: x.stream.next}
}

// Spoke implements [wire.Codec].
func (x *exchange) Spoke() bool { return x.spoke }

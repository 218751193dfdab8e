package responses

import (
	"slices"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// Agent frameworks take the last message of a response as its answer. A notice
// in a message of its own would hide the model's answer, so where a response
// ends with the model's text, the notice is added to that text.

const (
	textDone = `"response.output_text.done"`
	partDone = `"response.content_part.done"`
	itemDone = `"response.output_item.done"`
)

// delay keeps back the events that close a streamed text, because a notice may
// still be added to it. It reports whether it took the event.
func (x *exchange) delay(doc, kind rawjson.Value, emit wire.Emit) bool {
	open := len(x.delayed) > 0 && x.delayed[len(x.delayed)-1].Get("type") != itemDone
	if open && (kind == partDone || kind == itemDone) {
		x.delayed = append(x.delayed, doc)
		return true
	}
	for _, earlier := range x.delayed {
		x.write(earlier, earlier.Get("type"), "", emit)
	}
	x.delayed = nil
	if kind == textDone {
		x.delayed = append(x.delayed, doc)
	}
	return kind == textDone
}

// joinsNotice reports whether the notice goes into the last message that was sent.
func (x *exchange) joinsNotice(o wire.Outcome) bool {
	if o.Notices[0] == "" || len(o.Calls) > 0 || len(x.sent) == 0 {
		return false
	}
	last := x.sent[len(x.sent)-1]
	if last.Get("type") != `"message"` || lastPart(last).Get("type") != `"output_text"` {
		return false
	}
	if x.sequence.Load() == 0 { // Nothing was streamed.
		return true
	}
	if len(x.delayed) == 0 {
		return false
	}
	end := x.delayed[len(x.delayed)-1]
	return end.Get("type") == itemDone && end.Get("item") == last
}

func lastPart(message rawjson.Value) (last rawjson.Value) {
	for part := range message.Get("content").Elements() {
		last = part
	}
	return last
}

// withText returns an object with more at the end of its "text".
func withText(object, more rawjson.Value) rawjson.Value {
	return object.Set("text", wire.Join(object.Get("text"), more))
}

// items returns all the items of the client's response. The first len(x.sent) of them were passed on before the verdicts.
func (x *exchange) items(o wire.Outcome) []rawjson.Value {
	items := slices.Clone(x.sent)
	if x.joinsNotice(o) {
		message := items[len(items)-1]
		parts := slices.Collect(message.Get("content").Elements())
		parts[len(parts)-1] = withText(parts[len(parts)-1], rawjson.Marshal(o.Addition(0, true)))
		items[len(items)-1] = message.Set("content", rawjson.Array(parts...))
	}
	for _, it := range x.closing(o) {
		items = append(items, it.raw)
	}
	return items
}

// streamNotice sends the notice as one more delta, and adds it to the delayed events that repeat the text.
func (x *exchange) streamNotice(o wire.Outcome, message rawjson.Value, emit wire.Emit) {
	const delta = `"response.output_text.delta"`
	notice := rawjson.Marshal(o.Addition(0, true))
	x.write(x.delayed[0].Set("type", delta).Set("text", "").Set("delta", notice).Set("logprobs", "[]"), delta, "", emit)
	for i, doc := range x.delayed {
		switch doc.Get("type") {
		case textDone:
			x.delayed[i] = withText(doc, notice)
		case partDone:
			x.delayed[i] = doc.Set("part", lastPart(message))
		case itemDone:
			x.delayed[i] = doc.Set("item", message)
		}
	}
}

package responses

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// A text is one streamed part of a message, as the client got it.
type text struct {
	sent     strings.Builder
	ended    bool
	inDeltas bool
}

// replace sets a member, unless it would stay as it was.
func replace(in rawjson.Value, name string, was, now rawjson.Value) rawjson.Value {
	if was == now {
		return in
	}
	return in.Set(name, now)
}

// textEvent filters the text in an event of a message.
func (x *exchange) textEvent(it *item, e event, kind string, emit wire.Emit) rawjson.Value {
	part, prose := cmp.Or(e.partIndex, "0"), x.Req.Prose(0)
	piece := func(part, written rawjson.Value) rawjson.Value {
		if written.IsEmpty() {
			return written
		}
		clean := prose.Piece(written)
		it.text(part).sent.WriteString(clean.Body())
		return clean
	}
	switch inPart := e.part.Get("text"); kind {
	case "response.output_text.delta":
		it.text(part).inDeltas = true
		return replace(e.doc, "delta", e.delta, piece(part, e.delta))
	case "response.output_item.added":
		return replace(e.doc, "item", e.item, rewrite(e.item, piece))
	case "response.content_part.added":
		return replace(e.doc, "part", e.part, replace(e.part, "text", inPart, piece(part, inPart)))
	case "response.output_text.done":
		t, written := it.text(part), e.doc.Get("text")
		before, streamed := t.sent.Len(), prose.Open()
		clean := x.finalText(it, part, written)
		if rest := t.sent.String()[before:]; rest != "" && streamed {
			const delta = `"response.output_text.delta"`
			x.send(e.doc.Set("type", delta).Set("text", "").Set("delta", rawjson.Value(`"`+rest+`"`)), delta, "", emit)
		}
		return replace(e.doc, "text", written, clean)
	case "response.content_part.done":
		if inPart.IsString() {
			return replace(e.doc, "part", e.part, replace(e.part, "text", inPart, x.finalText(it, part, inPart)))
		}
	}
	return e.doc
}

// endTexts streams what the filter still holds of a message whose text had no closing event.
func (x *exchange) endTexts(it *item, emit wire.Emit) {
	for _, part := range slices.Sorted(maps.Keys(it.texts)) {
		t := it.texts[part]
		if t.ended || !t.inDeltas || t.sent.Len() == 0 && !x.Req.Prose(0).Open() {
			continue
		}
		before := t.sent.Len()
		x.finalText(it, rawjson.Value(part), `""`)
		if rest := t.sent.String()[before:]; rest != "" {
			x.sendAs("response.output_text.delta", rawjson.Marshal(map[string]any{
				"output_index": it.index, "item_id": it.raw.Get("id").Text(), "content_index": rawjson.Value(part),
				"delta": rawjson.Value(`"` + rest + `"`), "logprobs": []any{},
			}), emit)
		}
	}
}

func (it *item) text(part rawjson.Value) *text {
	if it.texts[string(part)] == nil {
		if it.texts == nil {
			it.texts = map[string]*text{}
		}
		it.texts[string(part)] = new(text)
	}
	return it.texts[string(part)]
}

// finalText returns a part's whole text: what was streamed, or else written, filtered.
func (x *exchange) finalText(it *item, part, written rawjson.Value) rawjson.Value {
	t := it.text(part)
	if !t.ended {
		rest := written
		t.ended = true
		if t.sent.Len() > 0 || x.Req.Prose(0).Open() {
			rest = `""`
		}
		t.sent.WriteString(x.Req.Prose(0).Last(rest).Body())
	}
	if clean := rawjson.Value(`"` + t.sent.String() + `"`); clean != written && clean.Text() != written.Text() {
		return clean
	}
	return written
}

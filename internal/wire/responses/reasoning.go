package responses

import (
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// inertReasoning returns a reasoning item with its texts filtered. The provider goes
// by the item's id or its encrypted content, so the text may change unless it is signed.
func (x *exchange) inertReasoning(item rawjson.Value) rawjson.Value {
	if !x.Req.Filters() || !item.Get("signature").IsEmpty() {
		return item
	}
	var edits []rawjson.Edit
	for key, list := range item.Members() {
		if name := key.Text(); name != "summary" && name != "content" {
			continue
		}
		for part := range list.Elements() {
			text := part.Get("text")
			if clean := x.Req.InertJSON(text); clean != text {
				edits = append(edits, rawjson.Edit{Old: text, New: clean})
			}
		}
	}
	x.reasoningEdited = x.reasoningEdited || edits != nil
	return rawjson.Value(rawjson.Splice(string(item), edits...))
}

// reasoningEvent filters the text in an event of a reasoning item.
func (x *exchange) reasoningEvent(it *item, e event, kind string, emit wire.Emit) rawjson.Value {
	if !x.Req.Filters() {
		return e.doc
	}
	prose := x.Req.Thought(strconv.Itoa(it.index) + " " + string(e.doc.Get("summary_index")) + " " + string(e.partIndex))
	text, inPart := e.doc.Get("text"), e.part.Get("text")
	switch stem, done := strings.CutSuffix(kind, ".done"); {
	case e.item != "":
		return replace(e.doc, "item", e.item, x.inertReasoning(e.item))
	case e.delta != "":
		return replace(e.doc, "delta", e.delta, prose.Piece(e.delta))
	case !done:
		return replace(e.doc, "part", e.part, replace(e.part, "text", inPart, prose.Piece(inPart)))
	case text != "":
		if rest := prose.Last(`""`); rest != `""` {
			delta := rawjson.Marshal(stem + ".delta")
			x.send(e.doc.Set("type", delta).Set("text", "").Set("delta", rest), delta, "", emit)
		}
		return replace(e.doc, "text", text, x.Req.InertJSON(text))
	}
	return replace(e.doc, "part", e.part, replace(e.part, "text", inPart, x.Req.InertJSON(inPart)))
}

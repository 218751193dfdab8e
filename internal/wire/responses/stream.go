package responses

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/sse"
	"github.com/argfence/argfence/internal/wire"
)

// A stream passes items on until the first call, and holds the rest. The
// response's last event repeats every item, so argfence writes that list itself.
type stream struct {
	retried, begun bool
	byIndex        map[rawjson.Value]*item // by the upstream's output_index
	last           string                  // the type of the event that ended the response
}

func (s *stream) restart() { *s = stream{retried: true} }

// A text is one streamed part of a message, as the client got it.
type text struct {
	sent  strings.Builder
	ended bool
}

// send numbers an event and emits it.
func (x *exchange) send(doc, kind, number rawjson.Value, emit wire.Emit) {
	if next := rawjson.Value(strconv.FormatInt(x.sequence.Add(1)-1, 10)); number != next {
		doc = doc.Set("sequence_number", next)
	}
	emit(sse.Event{Name: kind.Body(), Data: string(doc)})
}

func (x *exchange) sendAs(kind string, doc rawjson.Value, emit wire.Emit) {
	quoted := rawjson.Value(`"` + kind + `"`)
	x.send(`{"type":`+quoted+","+doc[1:], quoted, "", emit)
}

func (x *exchange) ReadEvent(e sse.Event, emit wire.Emit) (*wire.Turn, error) {
	if strings.TrimSpace(e.Data) == "[DONE]" {
		return nil, wire.ErrCut
	}
	doc, err := rawjson.Parse(e.Data)
	if err != nil {
		return nil, err
	}
	f, err := wire.Pick(doc, "type", "sequence_number", "output_index", "item", "response", "error", "item_id")
	if err != nil {
		return nil, err
	}
	s, response := &x.stream, f[4]
	if !s.begun { // Until a new reply begins, the one before it stands.
		s.begun, x.items = true, nil
	}
	switch kind := f[0].Text(); {
	case kind == "response.completed", kind == "response.incomplete":
		s.last = kind
		if slices.ContainsFunc(x.items, func(it *item) bool { return !it.done && kind == "response.completed" }) {
			return nil, wire.ErrOrder
		}
		return x.endTurn(response, func(it *item) {
			if !it.held {
				x.sendItem(it, emit)
			}
		})
	case kind == "error", kind == "response.failed", !f[5].IsNull():
		if response != "" {
			doc = doc.Set("response", response.Set("output", "[]"))
		}
		return nil, &wire.UpstreamError{Event: sse.Event{Name: cmp.Or(f[0].Body(), "error"), Data: string(doc.Set("item", ""))}}
	case f[2] != "" || f[3] != "" || f[6] != "":
		return nil, x.itemEvent(doc, kind, f, emit)
	case s.retried, kind == "keepalive":
	case response != "":
		top, err := wire.Pick(response, "id", "output")
		if x.id = cmp.Or(x.id, top[0]); !top[1].IsEmpty() {
			doc = doc.Set("response", response.Set("output", "[]"))
		}
		if err == nil {
			x.send(doc, f[0], f[1], emit)
		}
		return nil, err
	case strings.Contains(kind, "call") || strings.Contains(kind, "output_text"):
		return nil, wire.ErrOrder
	default:
		x.send(doc, f[0], f[1], emit)
	}
	return nil, nil
}

// itemEvent handles an event of one item; f holds the members that ReadEvent picked.
func (x *exchange) itemEvent(doc rawjson.Value, kind string, f []rawjson.Value, emit wire.Emit) (err error) {
	s, index, raw := &x.stream, f[2], f[3]
	it, whole := s.byIndex[index], kind == "response.output_item.done"
	switch {
	case kind == "response.output_item.added" && it == nil, whole && (it == nil || it.done && index == ""):
		if it, err = x.open(raw); err != nil {
			return err
		}
		if s.byIndex == nil {
			s.byIndex = map[rawjson.Value]*item{}
		}
		s.byIndex[index] = it
	case it == nil, it.done, raw != "" && !whole, strings.Contains(kind, "function_call") && !it.isCall:
		return wire.ErrOrder
	case whole:
		if err := x.fill(it, raw); err != nil {
			return err
		}
	}
	pass := func(doc, kind, number rawjson.Value) {
		switch {
		case it.isCall:
		case it.held:
			it.events = append(it.events, doc)
		case string(index) != strconv.Itoa(it.index):
			x.send(doc.Set("output_index", rawjson.Marshal(it.index)), kind, number, emit)
		default:
			x.send(doc, kind, number, emit)
		}
	}
	if whole {
		if x.complete(it); it.raw != raw {
			doc = doc.Set("item", it.raw)
		}
	} else if it.kind == "message" {
		doc = x.textEvent(it, doc, kind, pass)
	}
	pass(doc, f[0], f[1])
	return nil
}

// textEvent filters the text in an event of a message.
func (x *exchange) textEvent(it *item, doc rawjson.Value, kind string, pass func(doc, kind, number rawjson.Value)) rawjson.Value {
	part := cmp.Or(doc.Get("content_index"), "0")
	replace := func(in rawjson.Value, name string, text rawjson.Value) rawjson.Value {
		if in.Get(name) == text {
			return in
		}
		return in.Set(name, text)
	}
	switch kind {
	case "response.output_text.delta":
		piece := x.request.Prose(0).Piece(doc.Get("delta"))
		it.text(part).sent.WriteString(piece.Body())
		return replace(doc, "delta", piece)
	case "response.output_text.done":
		t := it.text(part)
		before, streamed := t.sent.Len(), x.request.Prose(0).Open()
		clean := x.finalText(it, part, doc.Get("text"))
		if rest := t.sent.String()[before:]; rest != "" && streamed {
			const delta = `"response.output_text.delta"`
			pass(doc.Set("type", delta).Set("text", "").Set("delta", rawjson.Value(`"`+rest+`"`)), delta, "")
		}
		return replace(doc, "text", clean)
	case "response.content_part.done":
		if body := doc.Get("part"); body.Get("text").IsString() {
			return replace(doc, "part", replace(body, "text", x.finalText(it, part, body.Get("text"))))
		}
	}
	return doc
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
		if t.ended = true; t.sent.Len() > 0 || x.request.Prose(0).Open() {
			rest = `""`
		}
		t.sent.WriteString(x.request.Prose(0).Last(rest).Body())
	}
	if clean := rawjson.Value(`"` + t.sent.String() + `"`); clean != written && clean.Text() != written.Text() {
		return clean
	}
	return written
}

// sendItem streams a whole item, in the events that its kind has.
func (x *exchange) sendItem(it *item, emit wire.Emit) {
	index := rawjson.Marshal(it.index)
	for _, doc := range it.events {
		x.send(doc.Set("output_index", index), doc.Get("type"), "", emit)
	}
	if it.events != nil {
		return
	}
	at := `{"output_index":` + index + `,"item_id":` + cmp.Or(it.raw.Get("id"), `""`) + "}"
	opening, field, family := it.raw, "", ""
	switch it.kind {
	case "message":
		opening = opening.Set("content", "[]")
	case "function_call":
		field, family = "arguments", "response.function_call_arguments"
	case "custom_tool_call":
		field, family = "input", "response.custom_tool_call_input"
	}
	if field != "" {
		opening = opening.Set(field, `""`)
	}
	if opening != it.raw {
		opening = opening.Set("status", `"in_progress"`)
	}
	x.sendAs("response.output_item.added", `{"output_index":`+index+`,"item":`+opening+"}", emit)
	if field != "" {
		x.sendAs(family+".delta", at.Set("delta", it.raw.Get(field)), emit)
		x.sendAs(family+".done", at.Set("name", it.raw.Get("name")).Set(field, it.raw.Get(field)), emit)
	} else if it.kind == "message" {
		x.sendParts(at, it.raw.Get("content"), emit)
	}
	x.sendAs("response.output_item.done", `{"output_index":`+index+`,"item":`+it.raw+"}", emit)
}

func (x *exchange) sendParts(at, content rawjson.Value, emit wire.Emit) {
	for i, part := range slices.Collect(content.Elements()) {
		at, words := at.Set("content_index", rawjson.Marshal(i)), part.Get("text")
		if part.Get("type") != `"output_text"` {
			x.sendAs("response.content_part.added", at.Set("part", part), emit)
		} else {
			x.sendAs("response.content_part.added", at.Set("part", part.Set("text", `""`)), emit)
			x.sendAs("response.output_text.delta", at.Set("delta", words).Set("logprobs", "[]"), emit)
			x.sendAs("response.output_text.done", at.Set("text", words).Set("logprobs", "[]"), emit)
		}
		x.sendAs("response.content_part.done", at.Set("part", part), emit)
	}
}

func (*exchange) EndOfStream() (*wire.Turn, error) { return nil, wire.ErrCut }

func (x *exchange) Finish(o wire.Outcome, emit wire.Emit) {
	if x.sequence.Load() == 0 {
		x.sendAs("response.created", `{"response":`+x.response.Set("id", x.id).Set("output", "[]").Set("status", `"in_progress"`).Set("usage", "null")+"}", emit)
	}
	for _, it := range x.closing(o) {
		it.index, x.sent = len(x.sent), append(x.sent, it.raw)
		x.sendItem(it, emit)
	}
	x.sendAs(cmp.Or(x.stream.last, "response.completed"), `{"response":`+x.final(o)+"}", emit)
}

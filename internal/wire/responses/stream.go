package responses

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

// A stream passes items on until the first call, and holds the rest. The
// response's last event repeats every item, so argfence writes that list itself.
type stream struct {
	retried, begun bool
	byIndex        map[rawjson.Value]*item // by the upstream's output_index
	byID           map[rawjson.Value]*item // by id and by call_id
	last           string                  // the type of the event that ended the response
}

// send passes an event on to the client, unless it must wait for a possible notice.
func (x *exchange) send(doc, kind, number rawjson.Value, emit wire.Emit) {
	delayed := x.delay(doc, kind, emit)
	if !delayed {
		x.write(doc, kind, number, emit)
	}
}

// write numbers an event and emits it. The count rises last, so that no keep-alive comes before the first event.
func (x *exchange) write(doc, kind, number rawjson.Value, emit wire.Emit) {
	if next := rawjson.Value(strconv.FormatInt(x.sequence.Load(), 10)); number != next {
		doc = doc.Set("sequence_number", next)
	}
	emit(sse.Event{Name: kind.Body(), Data: string(doc)})
	x.sequence.Add(1)
}

func (x *exchange) sendAs(kind string, doc rawjson.Value, emit wire.Emit) {
	quoted := rawjson.Value(`"` + kind + `"`)
	x.send(`{"type":`+quoted+","+doc[1:], quoted, "", emit)
}

// A member is where to put the value that an object has under a name.
type member struct {
	name  string
	value *rawjson.Value
}

// pick is [wire.Pick] with a named place for each member.
func pick(v rawjson.Value, members ...member) error {
	names := make([]string, 0, 16)
	for _, m := range members {
		names = append(names, m.name)
	}
	values, err := wire.Pick(v, names...)
	for i, m := range members {
		*m.value = values[i]
	}
	return err
}

// An event is the members of a stream's event that argfence reads.
type event struct {
	doc, kind, number, response, failure        rawjson.Value
	index, item, itemID, partIndex, part, delta rawjson.Value
}

func readEvent(data string) (e event, err error) {
	e.doc, err = rawjson.Parse(data)
	if err == nil {
		err = pick(e.doc, member{"type", &e.kind}, member{"sequence_number", &e.number}, member{"delta", &e.delta},
			member{"output_index", &e.index}, member{"item_id", &e.itemID}, member{"content_index", &e.partIndex},
			member{"item", &e.item}, member{"part", &e.part}, member{"response", &e.response}, member{"error", &e.failure})
	}
	if e.index.IsNull() {
		e.index = ""
	}
	return e, err
}

func (x *exchange) ReadEvent(frame sse.Event, emit wire.Emit) (*wire.Turn, error) {
	if strings.TrimSpace(frame.Data) == "[DONE]" {
		return nil, wire.ErrCut
	}
	e, err := readEvent(frame.Data)
	if err != nil {
		return nil, err
	}
	s := &x.stream
	if !s.begun { // The last reply's items are kept until now, in case the retry brings no reply.
		s.begun = true
		x.Parts = nil
	}
	ofItem := e.delta != "" && isOfItem(e.kind.Text()) || e.index != "" || e.item != "" || e.itemID != ""
	switch kind := e.kind.Text(); {
	case kind == "response.completed", kind == "response.incomplete":
		s.last = kind
		return x.endTurn(e.response, func(it *item, begun bool) {
			if !it.Held && begun {
				x.sendDone(it, emit)
			} else if !it.Held {
				x.sendItem(it, emit)
			}
		})
	case kind == "error", kind == "response.failed", !e.failure.IsNull():
		return nil, x.failed(e)
	case kind == "keepalive", kind == "ping":
	case ofItem && e.response == "" && strings.HasPrefix(kind, "response."):
		return nil, x.itemEvent(e, kind, emit)
	case ofItem, kind == "", strings.Contains(kind, "call"), strings.Contains(kind, "output_text"), e.part != "":
		return nil, wire.ErrOrder
	case !s.retried && strings.HasPrefix(kind, "response."): // Servers add events of their own, which SDKs do not know.
		e.doc, err = x.emptied(e)
		if err == nil {
			x.send(e.doc, e.kind, e.number, emit)
		}
	}
	return nil, err
}

// emptied removes the items from an event's response, because calls among them would reach the client unjudged.
func (x *exchange) emptied(e event) (rawjson.Value, error) {
	if e.response == "" {
		return e.doc, nil
	}
	r, err := readResponse(e.response)
	x.id = cmp.Or(x.id, r.id)
	if r.output.IsEmpty() && e.response.Get("output_text").IsEmpty() {
		return e.doc, err
	}
	return e.doc.Set("response", withOutput(e.response)), err
}

// failed returns the provider's error event, stripped of anything that could be a call.
func (x *exchange) failed(e event) error {
	doc, err := x.emptied(e)
	if err != nil {
		return err
	}
	if x.stream.retried && e.response.IsObject() { // SDKs reject a response whose id changes, and hide its error.
		doc = doc.Set("response", doc.Get("response").Set("id", x.id))
	}
	name := e.kind.Text()
	if name != "error" && name != "response.failed" {
		name = "error"
		doc = `{"type":"error"}`
	}
	doc = doc.Set("error", e.failure).Set("item", "").Set("sequence_number", rawjson.Marshal(x.sequence.Load()))
	return &wire.UpstreamError{Event: sse.Event{Name: name, Data: string(doc)}}
}

// fits reports whether an event may come between the two that open and close the item.
func (it *item) fits(kind string) bool {
	if strings.Contains(kind, "_call") {
		return it.IsCall || strings.HasPrefix(kind, "response."+strings.TrimSuffix(it.kind, "_output"))
	}
	return it.kind == "message" || !strings.Contains(kind, "output_text")
}

// itemEvent handles an event of one item. It drops the events of a held item, which is streamed anew after the verdicts.
func (x *exchange) itemEvent(e event, kind string, emit wire.Emit) (err error) {
	s := &x.stream
	it, whole := x.itemOf(e, kind), kind == "response.output_item.done"
	switch {
	case kind == "response.output_item.added" && it == nil, whole && it == nil:
		it, err = x.open(e.item)
		if err != nil {
			return err
		}
		s.note(it, cmp.Or(e.index, rawjson.Marshal(len(x.Parts)-1)))
	case it == nil, it.done, e.item != "" && !whole, !it.fits(kind):
		return wire.ErrOrder
	case whole:
		if err := x.fill(it, e.item); err != nil {
			return err
		}
	}
	if whole {
		x.endTexts(it, emit)
		x.complete(it)
	}
	if it.Held {
		return nil
	}
	if string(e.index) != strconv.Itoa(it.index) {
		e.doc = e.doc.Set("output_index", rawjson.Marshal(it.index))
	}
	if e.partIndex == "" && (strings.HasPrefix(kind, "response.output_text.") || strings.HasPrefix(kind, "response.content_part.")) {
		e.doc = e.doc.Set("content_index", "0") // SDKs look the part up by it.
	}
	switch {
	case whole:
		e.doc = replace(e.doc, "item", e.item, it.raw)
	case it.kind == "message":
		e.doc = x.textEvent(it, e, kind, emit)
	case it.kind == "reasoning":
		e.doc = x.reasoningEvent(it, e, kind, emit)
	}
	x.send(e.doc, e.kind, e.number, emit)
	return nil
}

// sendItem streams a whole item, in the events that its kind has.
func (x *exchange) sendItem(it *item, emit wire.Emit) {
	index := rawjson.Marshal(it.index)
	at := `{"output_index":` + index + `,"item_id":` + cmp.Or(it.raw.Get("id"), `""`) + "}"
	opening, field, family := it.raw, "", ""
	switch it.kind {
	case "message":
		opening = opening.Set("content", "[]")
	case "function_call":
		field = "arguments"
		family = "response.function_call_arguments"
	case "custom_tool_call":
		field = "input"
		family = "response.custom_tool_call_input"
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
	x.sendDone(it, emit)
}

func (x *exchange) sendDone(it *item, emit wire.Emit) {
	x.sendAs("response.output_item.done", `{"output_index":`+rawjson.Marshal(it.index)+`,"item":`+it.raw+"}", emit)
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

func (x *exchange) Finish(o wire.Outcome, emit wire.Emit) {
	items, closing := x.items(o), x.closing(o)
	if x.joinsNotice(o) && len(x.delayed) > 0 {
		x.streamNotice(o, items[len(x.sent)-1], emit)
	}
	if x.sequence.Load() == 0 {
		x.sendAs("response.created", `{"response":`+withOutput(x.response).Set("id", x.id).Set("status", `"in_progress"`).Set("usage", "null")+"}", emit)
	}
	for i, it := range closing {
		it.index = len(x.sent) + i
		x.sendItem(it, emit)
	}
	x.sendAs(cmp.Or(x.stream.last, "response.completed"), `{"response":`+x.final(o, items)+"}", emit)
}

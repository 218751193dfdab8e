package messages

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/sse"
	"github.com/argfence/argfence/internal/wire"
)

// A stream passes blocks on until the first call, and holds the rest. To the
// client, the replies of all tries are one message, with gapless indexes.
type stream struct {
	begun bool // the client has message_start

	// Of the current try:
	started    bool
	current    *block
	index      rawjson.Value // the current block's, in the upstream's numbering
	passing    bool          // the current block goes on to the client
	parts      map[string]*strings.Builder
	end, usage rawjson.Value // message_delta, and the usage with it applied
}

func (s *stream) restart() { *s = stream{begun: s.begun} }

func event(kind string, members rawjson.Value) sse.Event {
	return sse.Event{Name: kind, Data: `{"type":"` + kind + `"` + string(members) + "}"}
}

// blockEvent returns an event of the block that the client gets next.
func (x *exchange) blockEvent(kind string, members rawjson.Value) sse.Event {
	return event("content_block_"+kind, `,"index":`+x.nextIndex()+members)
}

func (x *exchange) nextIndex() rawjson.Value { return rawjson.Value(strconv.Itoa(len(x.sent))) }

func (x *exchange) ReadEvent(e sse.Event, emit wire.Emit) (*wire.Turn, error) {
	doc, err := rawjson.Parse(e.Data)
	if err != nil {
		return nil, err
	}
	fields, err := wire.Pick(doc, "type", "index", "delta", "content_block", "message", "usage", "error")
	if err != nil {
		return nil, err
	}
	s, kind, index, delta := &x.stream, fields[0].Text(), fields[1], fields[2]
	e = sse.Event{Name: kind, Data: string(doc)} // SDKs go by the name, and argfence by the type
	switch {
	case kind == "error":
		return nil, &wire.UpstreamError{Event: event("error", `,"error":`+cmp.Or(fields[6], "{}"))}
	case kind == "ping":
	case (kind == "message_start") == s.started, strings.ContainsAny(kind, "\r\n"):
		return nil, wire.ErrOrder
	case kind == "message_start":
		return nil, x.start(e, fields[4], emit)
	case kind == "content_block_delta", kind == "content_block_stop":
		if s.current == nil || index != s.index {
			return nil, wire.ErrOrder
		}
		if kind == "content_block_stop" {
			x.stop(emit)
			return nil, nil
		}
		return nil, x.extend(e, delta, emit)
	case s.current != nil:
		return nil, wire.ErrOrder
	case kind == "content_block_start":
		return nil, x.begin(index, fields[3], emit)
	case kind == "message_delta":
		s.end = doc
		for key, member := range fields[5].Members() {
			if !member.IsNull() { // counts are totals so far
				s.usage = s.usage.Set(key.Text(), member)
			}
		}
		if !delta.Get("content").IsNull() {
			return nil, wire.ErrOrder
		}
	case kind == "message_stop":
		return x.endTurn(s.end.Get("delta").Get("stop_reason"), s.usage), nil
	case fields[3] != "" || fields[4] != "" || delta != "":
		return nil, wire.RefuseUnknownCall("", doc)
	default:
		emit(e)
	}
	return nil, nil
}

// start handles message_start, which can hold whole blocks.
func (x *exchange) start(e sse.Event, message rawjson.Value, emit wire.Emit) error {
	fields, err := wire.Pick(message, "content", "usage", "stop_reason")
	if err != nil {
		return err
	}
	s := &x.stream
	s.started, s.usage, x.message = true, fields[1], message
	if !fields[0].IsEmpty() {
		s.end = `{"type":"message_delta","delta":{"stop_reason":` + cmp.Or(fields[2], "null") + "}}"
		e = event("message_start", `,"message":`+message.Set("content", "[]").Set("stop_reason", "null"))
	}
	if !s.begun {
		s.begun = true
		emit(e)
	}
	for raw := range fields[0].Elements() {
		b, err := x.open(raw)
		if err != nil {
			return err
		}
		if !b.held {
			x.send(x.passable(b), emit)
		}
	}
	return nil
}

func (x *exchange) begin(index, raw rawjson.Value, emit wire.Emit) (err error) {
	s := &x.stream
	if s.current, err = x.open(raw); err != nil {
		return err
	}
	b := s.current
	s.index, s.parts, s.passing = index, map[string]*strings.Builder{}, !b.held && (!isThinking(b.kind) || !x.changed)
	if s.passing {
		if text := raw.Get("text"); b.kind == "text" && text.Body() != "" {
			raw = raw.Set("text", x.request.Prose(0).Piece(text))
		}
		emit(x.blockEvent("start", `,"content_block":`+raw))
	}
	return nil
}

// deltaFields maps each kind of delta to its field, which is also the block's unless it is partial_json.
var deltaFields = map[string]string{"text_delta": "text", "thinking_delta": "thinking", "signature_delta": "signature", "input_json_delta": "partial_json"}

func (x *exchange) extend(e sse.Event, delta rawjson.Value, emit wire.Emit) error {
	s, kind := &x.stream, delta.Get("type").Text()
	b, field := s.current, deltaFields[kind]
	piece, changed := delta.Get(field), false
	switch {
	case field != "":
		if s.parts[field] == nil {
			s.parts[field] = new(strings.Builder)
		}
		s.parts[field].WriteString(piece.Body())
	case b.kind == "tool_use":
		return wire.RefuseUnknownCall("", delta)
	case kind == "citations_delta":
		citations := b.raw.Get("citations")
		if !citations.IsArray() {
			citations = "[]"
		}
		b.raw = b.raw.Set("citations", citations.Append(cmp.Or(delta.Get("citation"), "null")))
	default: // such as compaction_delta, which carries its block's fields whole
		for key, member := range delta.Members() {
			if key != `"type"` {
				b.raw = b.raw.Set(key.Text(), member)
			}
		}
	}
	if !s.passing {
		return nil
	}
	if field == "text" {
		if clean := x.request.Prose(0).Piece(piece); clean != piece {
			delta, changed = delta.Set("text", clean), true
		}
	}
	if changed || s.index != x.nextIndex() {
		e = x.blockEvent("delta", `,"delta":`+delta)
	}
	emit(e)
	return nil
}

// stop makes the current block whole.
func (x *exchange) stop(emit wire.Emit) {
	s, b := &x.stream, x.stream.current
	for field, part := range s.parts {
		whole := rawjson.Value(`"` + part.String() + `"`)
		switch {
		case field != "partial_json":
			b.raw = b.raw.Set(field, wire.Join(b.raw.Get(field), whole))
		case part.Len() == 0: // The input of the block's start stands.
		case b.kind == "tool_use":
			b.call.Arguments = whole.Text()
		default:
			b.raw = b.raw.Set("input", inputOf(whole.Text()))
		}
	}
	if s.current = nil; !s.passing {
		return
	}
	if b.kind == "text" {
		prose := x.request.Prose(0)
		if rest := prose.Last(`""`); rest != `""` {
			emit(x.blockEvent("delta", `,"delta":{"type":"text_delta","text":`+rest+"}"))
		}
		x.changed = x.changed || prose.Edited()
	}
	emit(x.blockEvent("stop", ""))
	x.sent = append(x.sent, b.raw)
}

// send streams a whole block, in the events that its kind has.
func (x *exchange) send(raw rawjson.Value, emit wire.Emit) {
	if raw == "" {
		return
	}
	start := raw
	var deltas []rawjson.Value
	for _, kind := range []string{"text_delta", "thinking_delta", "signature_delta"} {
		if field := deltaFields[kind]; raw.Get(field).IsString() && (raw.Get("type") == `"text"` || raw.Get("type") == `"thinking"`) {
			start, deltas = start.Set(field, `""`), append(deltas, rawjson.Value(`{"type":"`+kind+`"}`).Set(field, raw.Get(field)))
		}
	}
	if input := raw.Get("input"); input.IsObject() {
		start, deltas = start.Set("input", "{}"), append(deltas, `{"type":"input_json_delta","partial_json":`+rawjson.Marshal(string(input))+"}")
	}
	emit(x.blockEvent("start", `,"content_block":`+start))
	for _, delta := range deltas {
		emit(x.blockEvent("delta", `,"delta":`+delta))
	}
	emit(x.blockEvent("stop", ""))
	x.sent = append(x.sent, raw)
}

func (*exchange) EndOfStream() (*wire.Turn, error) { return nil, wire.ErrCut }

func (x *exchange) Finish(o wire.Outcome, emit wire.Emit) {
	s := &x.stream
	if !s.begun {
		emit(event("message_start", `,"message":`+x.message))
	}
	for _, raw := range x.closing(o) {
		x.send(raw, emit)
	}
	end := cmp.Or(s.end, `{"type":"message_delta","delta":{"stop_sequence":null}}`)
	delta := end.Get("delta")
	end = end.Set("delta", delta.Set("stop_reason", stopReason(delta.Get("stop_reason"), o.Calls))).
		Set("usage", cmp.Or(o.Usage, end.Get("usage"), s.usage, noUsage)).Set("argfence", o.Report)
	emit(sse.Event{Name: "message_delta", Data: string(end)})
	emit(event("message_stop", ""))
}

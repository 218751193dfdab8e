package messages

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

// A stream passes blocks on until the first call, and holds the rest. To the
// client, the replies of all tries are one message, with gapless indexes.
type stream struct {
	begun bool // the client has message_start

	// Of the current try:
	started    bool
	current    *block
	index      rawjson.Value // This is the upstream's index for the current block.
	passing    bool          // the current block goes on to the client
	thinking   *thinking     // of the current block, if it is filtered
	pieces     []byte        // These are the current block's text, thinking or input so far, still escaped.
	end, usage rawjson.Value // These are the held message_delta event, and the latest usage.
}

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
	fields, err := wire.Pick(doc, "type", "index", "delta", "content_block", "message", "usage", "error", "content", "incomplete")
	if err != nil {
		return nil, err
	}
	s, kind, index, delta := &x.stream, fields[0].Text(), fields[1], fields[2]
	e = sse.Event{Name: kind, Data: string(doc)} // SDKs read an event's name and argfence reads its type, so make them agree.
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
			x.stop(doc, fields[8] == "true", emit)
			return nil, nil
		}
		return nil, x.extend(e, delta, emit)
	case s.current != nil:
		return nil, wire.ErrOrder
	case kind == "content_block_start":
		return nil, x.begin(index, fields[3], emit)
	case kind == "message_delta":
		return nil, s.conclude(doc, delta, fields[5])
	case kind == "message_stop":
		return x.endTurn(s.end.Get("delta").Get("stop_reason"), s.usage), nil
	case fields[3] != "" || fields[4] != "" || fields[7] != "" || delta != "":
		return nil, wire.RefuseUnknownCall("", doc)
	default:
		if err := wire.RefuseUnknownCall(kind, doc); err != nil {
			return nil, err
		}
		emit(e)
	}
	return nil, nil
}

// conclude handles message_delta, which is sent once the calls are judged.
func (s *stream) conclude(doc, delta, usage rawjson.Value) error {
	fields, err := wire.Pick(delta, "content", "stop_reason")
	if err != nil || !fields[0].IsNull() {
		return cmp.Or(err, wire.ErrOrder)
	}
	s.end = doc
	for key, member := range usage.Members() {
		if !member.IsNull() { // The counts are running totals, so the latest replaces the one before.
			s.usage = s.usage.Set(key.Text(), member)
		}
	}
	return nil
}

// start handles message_start, which can hold whole blocks.
func (x *exchange) start(e sse.Event, message rawjson.Value, emit wire.Emit) error {
	fields, err := wire.Pick(message, "content", "usage", "stop_reason")
	if err != nil {
		return err
	}
	s := &x.stream
	s.started = true
	s.usage = fields[1]
	x.message = message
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
		if !b.Held {
			x.send(x.passable(b), emit)
		}
	}
	return nil
}

func (x *exchange) begin(index, raw rawjson.Value, emit wire.Emit) (err error) {
	s := &x.stream
	s.current, err = x.open(raw)
	if err != nil {
		return err
	}
	b := s.current
	s.index = index
	s.pieces = s.pieces[:0]
	s.passing = !b.Held && (!isThinking(b.kind) || !x.changed)
	if s.passing {
		if text := raw.Get("text"); b.kind == "text" && text.Body() != "" {
			raw = raw.Set("text", x.Req.Prose(0).Piece(text))
		}
		if b.kind == "thinking" && x.Req.Filters() {
			s.thinking = &thinking{filter: x.Req.NewFilter()}
			if text := raw.Get("thinking"); text.Body() != "" {
				raw = raw.Set("thinking", s.thinking.piece(text))
			}
		}
		emit(x.blockEvent("start", `,"content_block":`+raw))
	}
	return nil
}

// apply adds a delta to the current block, as the SDK's accumulator does. It returns what a text_delta adds.
func (s *stream) apply(delta rawjson.Value) (text rawjson.Value, err error) {
	fields, err := wire.Pick(delta, "type", "text", "thinking", "partial_json")
	if err != nil {
		return "", err
	}
	b := s.current
	switch kind := fields[0].Text(); {
	case kind == "text_delta":
		return fields[1], s.add(fields[1], b.kind == "text")
	case kind == "thinking_delta":
		return "", s.add(fields[2], b.kind == "thinking")
	case kind == "input_json_delta":
		return "", s.add(fields[3], strings.HasSuffix(b.kind, "tool_use"))
	case b.kind == "tool_use", fields[1] != "" && b.kind == "text":
		return "", errMisfit
	case kind == "citations_delta":
		citations := b.raw.Get("citations")
		if !citations.IsArray() {
			citations = "[]"
		}
		b.raw = b.raw.Set("citations", citations.Append(cmp.Or(delta.Get("citation"), "null")))
	default: // such as signature_delta and compaction_delta, which carry their block's fields whole
		for key, member := range delta.Members() {
			if key.Text() != "type" {
				b.raw = b.raw.Set(key.Text(), member)
			}
		}
		return "", wire.RefuseUnknownCall(kind, delta)
	}
	return "", nil
}

var errMisfit = errors.New("it has a delta that does not fit its block")

func (s *stream) add(piece rawjson.Value, fits bool) error {
	if !fits || !piece.IsString() {
		return errMisfit
	}
	s.pieces = append(s.pieces, piece.Body()...)
	return nil
}

func (x *exchange) extend(e sse.Event, delta rawjson.Value, emit wire.Emit) error {
	text, err := x.stream.apply(delta)
	if err != nil || !x.stream.passing {
		return err
	}
	if t := x.stream.thinking; t != nil && delta.Get("type") == `"thinking_delta"` {
		delta = delta.Set("thinking", t.piece(delta.Get("thinking")))
		e = x.blockEvent("delta", `,"delta":`+delta)
	} else if t != nil && !delta.Get("signature").IsEmpty() {
		x.endThinking(true, emit)
	}
	if clean := x.Req.Prose(0).Piece(text); clean != text {
		e = x.blockEvent("delta", `,"delta":`+delta.Set("text", clean))
	} else if x.stream.index != x.nextIndex() {
		e = x.blockEvent("delta", `,"delta":`+delta)
	}
	emit(e)
	return nil
}

// stop makes the current block whole. An incomplete one is no part of the
// message: a call is neither judged nor sent, and the next block takes its index.
func (x *exchange) stop(doc rawjson.Value, incomplete bool, emit wire.Emit) {
	s, b := &x.stream, x.stream.current
	switch whole := rawjson.Value(`"` + string(s.pieces) + `"`); {
	case incomplete:
		x.Parts = x.Parts[:len(x.Parts)-1]
	case len(s.pieces) == 0: // No delta came, so the block keeps the content that it started with.
	case b.kind == "text", b.kind == "thinking":
		b.raw = b.raw.Set(b.kind, wire.Join(b.raw.Get(b.kind), whole))
	case b.kind == "tool_use":
		b.Call.Arguments = whole.Text()
	default:
		b.raw = b.raw.Set("input", inputOf(whole.Text()))
	}
	s.current = nil
	if !s.passing {
		return
	}
	if s.thinking != nil {
		x.endThinking(!b.raw.Get("signature").IsEmpty(), emit)
	}
	if b.kind == "text" {
		prose := x.Req.Prose(0)
		if rest := prose.Last(`""`); rest != `""` {
			emit(x.blockEvent("delta", `,"delta":{"type":"text_delta","text":`+rest+"}"))
		}
		x.changed = x.changed || prose.Edited()
	}
	emit(sse.Event{Name: "content_block_stop", Data: string(doc.Set("index", x.nextIndex()))})
	if !incomplete {
		x.keep(b.raw)
	}
}

// streamedFields are those that clients expect in deltas, by kind of block.
var streamedFields = map[string][]string{"text": {"text"}, "thinking": {"thinking", "signature"}}

// send streams a whole block, in the events that its kind has.
func (x *exchange) send(raw rawjson.Value, emit wire.Emit) {
	if raw == "" {
		return
	}
	start := raw
	var deltas []rawjson.Value
	for _, field := range streamedFields[raw.Get("type").Text()] {
		if whole := raw.Get(field); whole.IsString() {
			start = start.Set(field, `""`)
			deltas = append(deltas, rawjson.Value(`{"type":"`+field+`_delta"}`).Set(field, whole))
		}
	}
	if input := raw.Get("input"); input.IsObject() {
		start = start.Set("input", "{}")
		deltas = append(deltas, `{"type":"input_json_delta","partial_json":`+rawjson.Marshal(string(input))+"}")
	}
	emit(x.blockEvent("start", `,"content_block":`+start))
	for _, delta := range deltas {
		emit(x.blockEvent("delta", `,"delta":`+delta))
	}
	emit(x.blockEvent("stop", ""))
	x.sent = append(x.sent, raw)
}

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

package messages

import (
	"cmp"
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
	open       []*arriving   // These blocks have started and not stopped.
	waiting    []*arriving   // These blocks are not held, but started behind a text that was still open.
	end, usage rawjson.Value // These are the held message_delta event, and the latest usage.
}

func event(kind string, members rawjson.Value) sse.Event {
	return sse.Event{Name: kind, Data: `{"type":"` + kind + `"` + string(members) + "}"}
}

// blockEvent returns an event of the block that has that index for the client.
func blockEvent(kind string, at int, members rawjson.Value) sse.Event {
	return event("content_block_"+kind, `,"index":`+rawjson.Value(strconv.Itoa(at))+members)
}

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
		b := s.openAt(index)
		if b == nil {
			return nil, wire.ErrOrder
		}
		if kind == "content_block_stop" {
			return nil, x.stop(b, doc, fields[8] == "true", emit)
		}
		return nil, x.extend(b, e, index, delta, emit)
	case kind == "content_block_start":
		return nil, x.begin(index, fields[3], emit)
	case kind == "message_delta":
		return nil, s.conclude(doc, delta, fields[5])
	case kind == "message_stop":
		for len(s.open) > 0 { // SDKs need no content_block_stop.
			if err := x.stop(s.open[0], `{"type":"content_block_stop"}`, false, emit); err != nil {
				return nil, err
			}
		}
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
	emit(blockEvent("start", len(x.sent), `,"content_block":`+start))
	for _, delta := range deltas {
		emit(blockEvent("delta", len(x.sent), `,"delta":`+delta))
	}
	emit(blockEvent("stop", len(x.sent), ""))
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

package bedrock

import (
	"cmp"
	"strconv"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

// greet sends messageStart, once for all tries.
func (s *stream) greet(emit wire.Emit) {
	if !s.begun {
		s.begun = true
		emit(sse.Event{Name: "messageStart", Data: `{"role":"assistant"}`})
	}
}

// event sends an event of the client's current block.
func (s *stream) event(name string, members rawjson.Value, emit wire.Emit) {
	s.greet(emit)
	s.dirty = true
	emit(sse.Event{Name: name, Data: `{"contentBlockIndex":` + strconv.Itoa(s.next) + string(members) + "}"})
}

func (s *stream) delta(delta rawjson.Value, emit wire.Emit) {
	s.event("contentBlockDelta", `,"delta":`+delta, emit)
}

// endBlock ends the client's current block. A block of which nothing was sent takes no index.
func (s *stream) endBlock(emit wire.Emit) {
	if s.dirty {
		s.event("contentBlockStop", "", emit)
		s.dirty = false
		s.next++
	}
}

// sendPiece sends a piece of a live block.
func (x *exchange) sendPiece(kind string, piece rawjson.Value, emit wire.Emit) {
	if kind == "text" {
		x.sendText(x.Req.Prose(0).Piece(piece), emit)
	} else {
		x.stream.delta(wrap(kind, wrap("text", piece)), emit)
	}
}

func (x *exchange) sendText(clean rawjson.Value, emit wire.Emit) {
	if !clean.IsEmpty() {
		x.spoke = true
		x.stream.delta(wrap("text", clean), emit)
	}
}

// send streams a whole block, in the events that its kind has.
func (s *stream) send(b *block, emit wire.Emit) {
	switch b.kind {
	case "text":
		if !b.clean.IsEmpty() {
			s.delta(wrap(b.kind, b.clean), emit)
		}
	case "reasoningContent":
		if text := b.clean.Get("reasoningText").Get("text"); !text.IsEmpty() {
			s.delta(wrap(b.kind, wrap("text", text)), emit)
		}
	default:
		s.event("contentBlockStart", `,"start":`+wrap(b.kind, b.clean.Set("input", "").Set("content", "")), emit)
		if b.kind == "toolUse" {
			s.delta(wrap(b.kind, wrap("input", rawjson.Marshal(string(b.clean.Get("input"))))), emit)
		}
	}
	for _, other := range b.others {
		s.delta(other, emit)
	}
	s.endBlock(emit)
}

func (x *exchange) Finish(o wire.Outcome, emit wire.Emit) {
	s := &x.stream
	s.greet(emit)
	for _, b := range x.closing(o) {
		s.send(b, emit)
	}
	emit(sse.Event{Name: "messageStop", Data: string(x.conclude(s.end, o))})
	emit(sse.Event{Name: "metadata", Data: string(o.Stamp(cmp.Or(s.metadata, noCost)))})
}

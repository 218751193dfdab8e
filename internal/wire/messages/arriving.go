package messages

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

// An arriving is a streamed block. Several can be open at once, and their events can interleave.
type arriving struct {
	*block
	index    int       // This is the upstream's index for the block.
	at       int       // This is the client's, if the block is passing.
	passing  bool      // The block's events go on to the client as they come.
	thinking *thinking // This is set if the block is thinking that is filtered.
	pieces   []byte    // These are the text, thinking or input so far, still escaped.
	stopped  bool
}

// openAt returns the open block with an index. An event may have no index only while one block is open.
func (s *stream) openAt(index rawjson.Value) *arriving {
	if index.IsNull() && len(s.open) == 1 {
		return s.open[0]
	}
	n, err := strconv.Atoi(string(index))
	at := slices.IndexFunc(s.open, func(b *arriving) bool { return b.index == n })
	if err != nil || at < 0 {
		return nil
	}
	return s.open[at]
}

// passesText reports whether a text is on its way to the client. The filter reads one text at a time, so later blocks wait for it.
func (s *stream) passesText() bool {
	return slices.ContainsFunc(s.open, func(b *arriving) bool { return b.passing && b.kind == "text" })
}

func (x *exchange) begin(index, raw rawjson.Value, emit wire.Emit) (err error) {
	s, b := &x.stream, &arriving{index: len(x.Parts)}
	if !index.IsNull() {
		b.index, err = strconv.Atoi(string(index))
	}
	// Some SDKs take an index as a name and others as a position, which matters once blocks overlap.
	if err != nil || len(s.open) > 0 && (b.index != len(x.Parts) || s.open[len(s.open)-1].index >= b.index) {
		return wire.ErrOrder
	}
	b.block, err = x.open(raw)
	if err != nil {
		return err
	}
	s.open = append(s.open, b)
	switch {
	case b.Held, isThinking(b.kind) && x.changed:
	case len(s.waiting) > 0 || s.passesText():
		s.waiting = append(s.waiting, b)
	default:
		x.pass(b, emit)
	}
	return nil
}

// pass starts a block for the client.
func (x *exchange) pass(b *arriving, emit wire.Emit) {
	raw := b.raw
	b.passing = true
	b.at = len(x.sent)
	x.sent = append(x.sent, raw)
	if text := raw.Get("text"); b.kind == "text" && text.Body() != "" {
		raw = raw.Set("text", x.Req.Prose(0).Piece(text))
	}
	if b.kind == "thinking" && x.Req.Filters() {
		b.thinking = &thinking{filter: x.Req.NewFilter()}
		if text := raw.Get("thinking"); text.Body() != "" {
			raw = raw.Set("thinking", b.thinking.piece(text))
		}
	}
	emit(blockEvent("start", b.at, `,"content_block":`+raw))
}

// apply adds a delta to the block, as the SDK's accumulator does. It returns what a text_delta adds.
func (b *arriving) apply(delta rawjson.Value) (text rawjson.Value, err error) {
	fields, err := wire.Pick(delta, "type", "text", "thinking", "partial_json")
	if err != nil {
		return "", err
	}
	switch kind := fields[0].Text(); {
	case kind == "text_delta":
		return fields[1], b.add(fields[1], b.kind == "text")
	case kind == "thinking_delta":
		return "", b.add(fields[2], b.kind == "thinking")
	case kind == "input_json_delta":
		return "", b.add(fields[3], strings.HasSuffix(b.kind, "tool_use"))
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

func (b *arriving) add(piece rawjson.Value, fits bool) error {
	if !fits || !piece.IsString() {
		return errMisfit
	}
	b.pieces = append(b.pieces, piece.Body()...)
	return nil
}

func (x *exchange) extend(b *arriving, e sse.Event, index, delta rawjson.Value, emit wire.Emit) error {
	text, err := b.apply(delta)
	if err != nil || !b.passing {
		return err
	}
	written := delta
	if t := b.thinking; t != nil && delta.Get("type") == `"thinking_delta"` {
		delta = delta.Set("thinking", t.piece(delta.Get("thinking")))
	} else if t != nil && !delta.Get("signature").IsEmpty() {
		x.endThinking(b, true, emit)
	}
	if clean := x.Req.Prose(0).Piece(text); clean != text {
		delta = delta.Set("text", clean)
	}
	if delta != written || b.index != b.at || index.IsNull() {
		e = blockEvent("delta", b.at, `,"delta":`+delta)
	}
	emit(e)
	return nil
}

// stop makes a block whole. An incomplete one is no part of the
// message: a call is neither judged nor sent, and the next block takes its index.
func (x *exchange) stop(b *arriving, doc rawjson.Value, incomplete bool, emit wire.Emit) error {
	s := &x.stream
	isIt := func(other *arriving) bool { return other == b }
	switch whole := rawjson.Value(`"` + string(b.pieces) + `"`); {
	case incomplete && x.Parts[len(x.Parts)-1] != b.block:
		return wire.ErrOrder
	case incomplete:
		x.Parts = x.Parts[:len(x.Parts)-1]
		s.waiting = slices.DeleteFunc(s.waiting, isIt)
	case len(b.pieces) == 0: // No delta came, so the block keeps the content that it started with.
	case b.kind == "text", b.kind == "thinking":
		b.raw = b.raw.Set(b.kind, wire.Join(b.raw.Get(b.kind), whole))
	case b.kind == "tool_use":
		b.Call.Arguments = whole.Text()
	default:
		b.raw = b.raw.Set("input", inputOf(whole.Text()))
	}
	b.stopped = true
	s.open = slices.DeleteFunc(s.open, isIt)
	if b.passing {
		x.endPassing(b, doc, emit)
	}
	if b.passing && incomplete {
		x.sent = slices.Delete(x.sent, b.at, b.at+1)
	}
	for len(s.waiting) > 0 && s.waiting[0].stopped && !s.passesText() {
		x.send(x.passable(s.waiting[0].block), emit)
		s.waiting = s.waiting[1:]
	}
	return nil
}

// endPassing sends what the filters still hold of a block, and its last event.
func (x *exchange) endPassing(b *arriving, doc rawjson.Value, emit wire.Emit) {
	if b.thinking != nil {
		x.endThinking(b, !b.raw.Get("signature").IsEmpty(), emit)
	}
	if b.kind == "text" {
		prose := x.Req.Prose(0)
		if rest := prose.Last(`""`); rest != `""` {
			emit(blockEvent("delta", b.at, `,"delta":{"type":"text_delta","text":`+rest+"}"))
		}
		x.changed = x.changed || prose.Edited()
	}
	emit(sse.Event{Name: "content_block_stop", Data: string(doc.Set("index", rawjson.Value(strconv.Itoa(b.at))))})
	x.sent[b.at] = b.raw
}

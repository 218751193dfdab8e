package bedrock

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

// A stream assembles blocks by their index. The client gets them one after the other with gapless
// indexes, so one that goes by the index and one that goes by the order assemble the same message.
type stream struct {
	begun bool // The client has messageStart.
	next  int  // This is the index of the client's current or next block.
	dirty bool // The client has part of that block.

	// Of the current try:
	open          map[rawjson.Value]*block
	current       *block // This block is open, and comes before the first call.
	end, metadata rawjson.Value
}

// streamed is what a block gathers from its deltas.
type streamed struct {
	live, closed bool            // A live block's deltas go on to the client as they come.
	pieces       []byte          // These are its text or input so far, still escaped.
	others       []rawjson.Value // These are its other deltas, such as citations and signatures.
}

var errMisfit = errors.New("it has a delta that does not fit its block")

func (x *exchange) ReadEvent(e sse.Event, emit wire.Emit) (*wire.Turn, error) {
	doc, err := rawjson.Parse(e.Data)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(e.Name, exception) || strings.HasSuffix(e.Name, "Exception") {
		text := rawjson.Marshal(cmp.Or(doc.Get("message"), doc.Get("Message")).Text())
		return nil, &wire.UpstreamError{Event: sse.Event{Name: exception + strings.TrimPrefix(e.Name, exception), Data: string(wrap("message", text))}}
	}
	fields, err := pick(doc, "contentBlockIndex", "start", "delta")
	if err != nil {
		return nil, err
	}
	s, index := &x.stream, cmp.Or(fields[0], "0")
	switch {
	case e.Name == "metadata":
		s.metadata = doc
	case s.end != "" && e.Name != "keepAlive":
		return nil, wire.ErrOrder
	case e.Name == "contentBlockStart":
		return nil, x.begin(index, fields[1], emit)
	case e.Name == "contentBlockDelta":
		return nil, x.extend(index, fields[2], emit)
	case e.Name == "contentBlockStop":
		x.stop(s.open[index], emit)
	case e.Name == "messageStart":
		s.greet(emit)
	case e.Name == "messageStop":
		s.end = `{"stopReason":` + cmp.Or(doc.Get("stopReason"), "null") + "}"
		s.end = s.end.Set("additionalModelResponseFields", doc.Get("additionalModelResponseFields"))
		for _, b := range x.Parts {
			x.stop(b, emit)
		}
	} // SDKs skip an event of any other type, so it is dropped.
	if s.end != "" && s.metadata != "" {
		return x.EndOfStream()
	}
	return nil, nil
}

// EndOfStream ends the turn. Its metadata follows messageStop, and may be missing.
func (x *exchange) EndOfStream() (*wire.Turn, error) {
	if x.stream.end == "" {
		return nil, wire.ErrCut
	}
	return x.endTurn(x.stream.end.Get("stopReason"), x.stream.metadata.Get("usage")), nil
}

func (x *exchange) begin(index, start rawjson.Value, emit wire.Emit) error {
	kind, body, err := union(start)
	if err != nil || kind == "" { // Text needs no start, but some servers send an empty one.
		return err
	}
	if kind != "toolUse" && kind != "toolResult" && kind != "image" || !body.Get("input").IsEmpty() {
		return errMisfit
	}
	_, err = x.openAt(index, kind, body, emit)
	return err
}

func (x *exchange) openAt(index rawjson.Value, kind string, body rawjson.Value, emit wire.Emit) (*block, error) {
	s := &x.stream
	if earlier := s.open[index]; earlier != nil && earlier.IsCall && !earlier.closed {
		return nil, wire.ErrOrder
	}
	x.stop(s.current, emit)
	b, err := x.open(kind, body)
	if err != nil {
		return nil, err
	}
	if s.open == nil {
		s.open = map[rawjson.Value]*block{}
	}
	s.open[index] = b
	if !b.Held {
		s.current = b
		// Only the end of reasoning shows whether it is signed, and so whether it may be filtered.
		b.live = kind == "text" || kind == "reasoningContent" && !x.changed && !x.Req.Filters()
	}
	return b, nil
}

func (x *exchange) extend(index, delta rawjson.Value, emit wire.Emit) error {
	name, body, err := union(delta)
	if err != nil || name == "" {
		return err
	}
	kind := name
	if name == "citation" {
		kind = "text"
	}
	b := x.stream.open[index]
	if b == nil || b.closed || b.kind != kind {
		if kind != "text" && kind != "reasoningContent" { // Only these begin with a delta.
			return errMisfit
		}
		b, err = x.openAt(index, kind, "", emit)
		if err != nil {
			return err
		}
	}
	piece, other, err := split(name, body)
	if err != nil {
		return err
	}
	b.pieces = append(b.pieces, piece.Body()...)
	if b.live && piece.Body() != "" {
		x.sendPiece(b.kind, piece, emit)
	}
	if other != "" {
		b.others = append(b.others, other)
		if b.live {
			x.stream.delta(other, emit)
		}
	}
	return nil
}

// split returns the text or input that a delta adds, and a delta with whatever else it has.
func split(name string, body rawjson.Value) (piece, other rawjson.Value, err error) {
	switch name {
	case "text":
		piece = body
	case "toolUse":
		fields, failure := pick(body, "input")
		piece, err = fields[0], failure
	case "reasoningContent":
		fields, failure := pick(body, "text", "signature", "redactedContent")
		piece, err = fields[0], failure
		if !fields[1].IsEmpty() {
			other = wrap(name, wrap("signature", fields[1]))
		} else if !fields[2].IsEmpty() {
			other = wrap(name, wrap("redactedContent", fields[2]))
		}
	default:
		other = wrap(name, body)
	}
	if !piece.IsNull() && !piece.IsString() {
		err = errMisfit
	}
	return piece, other, err
}

// assemble gives a block the body that it would have had in an unstreamed reply.
func (b *block) assemble() {
	whole := rawjson.Value(`"` + string(b.pieces) + `"`)
	switch b.kind {
	case "text":
		b.body = whole
	case "toolUse":
		b.Call.Arguments = cmp.Or(whole.Text(), "{}")
		if !b.IsCall {
			b.body = useOf(b.Call).Set("type", serverUse)
		}
	case "reasoningContent":
		var signature, redacted []rawjson.Value
		for _, other := range b.others {
			signature = append(signature, other.Get(b.kind).Get("signature"))
			redacted = append(redacted, other.Get(b.kind).Get("redactedContent"))
		}
		thought := wrap("text", whole)
		if signed := wire.Join(signature...); !signed.IsEmpty() {
			thought = thought.Set("signature", signed)
		}
		b.body = wrap("reasoningText", thought)
		if hidden := wire.Join(redacted...); !hidden.IsEmpty() {
			b.body = wrap("redactedContent", hidden)
		}
	case "toolResult":
		var content []rawjson.Value
		for _, other := range b.others {
			content = slices.AppendSeq(content, other.Get(b.kind).Elements())
		}
		b.body = b.body.Set("content", rawjson.Array(content...))
	}
}

// stop makes a block whole, and sends the rest of it unless it is held.
func (x *exchange) stop(b *block, emit wire.Emit) {
	if b == nil || b.closed {
		return
	}
	b.closed = true
	b.assemble()
	switch {
	case b.Held:
	case !b.live:
		x.filter(b)
		if x.passes(b) {
			x.stream.send(b, emit)
		}
	case b.kind == "text":
		prose := x.Req.Prose(0)
		x.sendText(prose.Last(`""`), emit)
		x.changed = x.changed || prose.Edited()
		x.stream.endBlock(emit)
	default:
		x.stream.endBlock(emit)
	}
}

package messages

import (
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// unsigned returns a thinking block with its text filtered. A signed block stays as it is, because a change would break its signature.
func (x *exchange) unsigned(raw rawjson.Value) rawjson.Value {
	text := raw.Get("thinking")
	if clean := x.Req.InertJSON(text); clean != text && raw.Get("signature").IsEmpty() {
		x.changed = true
		return raw.Set("thinking", clean)
	}
	return raw
}

// A thinking is a streamed block, whose signature comes last if it has one. Its
// text passes up to the first place that the filter changes. The rest waits, because signed text must stay unchanged.
type thinking struct {
	filter         wire.Filter
	written, clean strings.Builder
	sent           int
	differs        bool
}

// piece returns what may be sent now, as a JSON string.
func (t *thinking) piece(piece rawjson.Value) rawjson.Value {
	text := piece.Text()
	t.written.WriteString(text)
	t.clean.WriteString(t.filter.Write(text))
	fresh := t.clean.String()[t.sent:]
	t.differs = t.differs || !strings.HasPrefix(t.written.String()[t.sent:], fresh)
	if t.differs {
		return `""`
	}
	t.sent += len(fresh)
	return rawjson.Marshal(fresh)
}

// endThinking sends the rest of a block's thinking.
func (x *exchange) endThinking(b *arriving, signed bool, emit wire.Emit) {
	t := b.thinking
	b.thinking = nil
	whole := t.written.String()
	if clean := t.clean.String() + t.filter.Flush(); !signed && clean != whole {
		whole = clean
		x.changed = true
	}
	if rest := whole[t.sent:]; rest != "" {
		emit(blockEvent("delta", b.at, `,"delta":{"type":"thinking_delta","thinking":`+rawjson.Marshal(rest)+"}"))
	}
}

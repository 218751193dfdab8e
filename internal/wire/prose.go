package wire

import (
	"strings"

	"github.com/argfence/argfence/internal/rawjson"
)

// A Filter rewrites the model's prose as it arrives.
type Filter interface {
	Write(piece string) string
	Flush() string
}

// A Prose is the model's text in one choice, over all its blocks and tries,
// since clients join them.
type Prose struct {
	filter          Filter // nil if the text passes as it is
	written, passed strings.Builder
	ends            []int // of each block, in written
	open            bool  // a block has begun and not ended
	cut             bool  // the last block ended in what may be an address
	apart           bool  // the next text follows that of an earlier try
}

// NewParagraph sets the text that comes next apart from what the client has.
func (p *Prose) NewParagraph() { p.apart = true }

// Edited reports whether the client's text differs from the model's.
func (p *Prose) Edited() bool { return p.written.String() != p.passed.String() }

// Open reports whether the filter may still hold part of a block.
func (p *Prose) Open() bool { return p.open }

// Prose returns the text of a choice.
func (r *Request) Prose(choice int) *Prose {
	if r.prose[choice] == nil {
		if r.prose == nil {
			r.prose = map[int]*Prose{}
		}
		if r.prose[choice] = new(Prose); r.NewFilter != nil {
			r.prose[choice].filter = r.NewFilter()
		}
	}
	return r.prose[choice]
}

// Written returns what the model wrote, if it was filtered, in each form that a
// client may keep: a choice whole, as it was passed on, and block by block.
func (r *Request) Written() (texts []string) {
	for _, p := range r.prose {
		whole, start := p.written.String(), 0
		if whole != "" {
			texts = append(texts, whole)
		}
		if p.Edited() {
			texts = append(texts, p.passed.String())
		}
		for _, end := range p.ends {
			if start < end && end-start < len(whole) {
				texts = append(texts, whole[start:end])
			}
			start = end
		}
	}
	return texts
}

// Piece takes a JSON string that more text may follow, and returns what may be sent now.
func (p *Prose) Piece(piece rawjson.Value) rawjson.Value { return p.pass(piece, false) }

// Last takes a JSON string that ends a block, and returns all that is left to send.
func (p *Prose) Last(piece rawjson.Value) rawjson.Value { return p.pass(piece, true) }

func (p *Prose) pass(piece rawjson.Value, last bool) rawjson.Value {
	if p.filter == nil && !p.apart || !piece.IsString() {
		return piece
	}
	text := piece.Text()
	out := p.gapBefore(text) + text
	if p.filter == nil {
		return rawjson.Marshal(out)
	}
	out = p.filter.Write(out)
	if last {
		rest := p.filter.Flush()
		out, p.cut = out+rest, p.cut || rest != ""
		p.ends = append(p.ends, p.written.Len()+len(text))
	}
	p.written.WriteString(text)
	p.passed.WriteString(out)
	if p.open = !last; out == text {
		return piece
	}
	return rawjson.Marshal(out)
}

// gapBefore returns what must stand between text and the block before it.
func (p *Prose) gapBefore(text string) (gap string) {
	switch {
	case text == "":
		return ""
	case p.apart:
		gap = "\n\n"
	case p.cut && text[0] > ' ': // Joined, the two blocks could spell an address that was never judged.
		gap = " "
	}
	p.apart, p.cut = false, false
	return gap
}

// Join concatenates JSON strings.
func Join(pieces ...rawjson.Value) rawjson.Value {
	var out strings.Builder
	for _, piece := range pieces {
		out.WriteString(piece.Body())
	}
	return rawjson.Value(`"` + out.String() + `"`)
}

package wire

import (
	"maps"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A Prose is the model's text in one choice, over all its blocks and tries,
// since clients join them.
type Prose struct {
	filter          Filter // nil if the text passes as it is
	holder          holder
	written, passed strings.Builder
	ends, cuts      []int  // These are the offsets at which each block ends, in written and in passed.
	early           []byte // This text passed before there was a filter. It is still escaped.
	noted           int    // how much of passed [Request.Passed] has returned
	open            bool   // a block has begun and not ended
	cut             bool   // the last block ended in what may be an address, or the start of an action
	apart           bool   // the next text follows that of an earlier try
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
		r.prose[choice] = &Prose{holder: holder{openers: r.Openers, whole: !r.Stream}}
		if r.Filters() {
			r.prose[choice].filter = r.newFilter(r.JSON)
		}
	}
	return r.prose[choice]
}

// Choices returns the choices that have had any text, in order.
func (r *Request) Choices() []int { return slices.Sorted(maps.Keys(r.prose)) }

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

// A TextID is a choice, and where in it a block starts; -1 stands for the whole choice.
type TextID struct{ Choice, Start int }

// Passed returns the filtered text that was passed on, each choice whole and block by block, or nil if it has not grown since the last call.
func (r *Request) Passed() (texts map[TextID]string) {
	grown := false
	for _, p := range r.prose {
		grown = grown || p.filter != nil && p.passed.Len() > p.noted
		p.noted = p.passed.Len()
	}
	if !grown {
		return nil
	}
	texts = map[TextID]string{}
	for choice, p := range r.prose {
		whole, start := p.passed.String(), 0
		texts[TextID{choice, -1}] = whole
		for _, end := range append(p.cuts, len(whole)) {
			if start < end && end-start < len(whole) {
				texts[TextID{choice, start}] = whole[start:end]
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
	holds := p.holder.openers != nil
	if !piece.IsString() {
		return piece
	}
	if p.filter == nil && !p.apart && !holds {
		p.early = append(p.early, piece.Body()...)
		return piece
	}
	text := piece.Text()
	free := text
	if holds {
		free = p.holder.take(text, last)
	}
	out := p.filtered(free, last)
	if last {
		p.cut = p.cut || holds && p.holder.begun(p.holder.passed.String()) > 0
		p.ends = append(p.ends, p.written.Len()+len(text))
		p.cuts = append(p.cuts, p.passed.Len()+len(out))
	}
	p.written.WriteString(text)
	p.passed.WriteString(out)
	p.open = !last
	if out == text {
		return piece
	}
	return rawjson.Marshal(out)
}

func (p *Prose) filtered(text string, last bool) string {
	out := p.gapBefore(text) + text
	if p.filter == nil {
		return out
	}
	out = p.filter.Write(out)
	if last {
		rest := p.filter.Flush()
		out += rest
		p.cut = p.cut || rest != ""
	}
	return out
}

// gapBefore returns what must stand between text and the block before it.
func (p *Prose) gapBefore(text string) (gap string) {
	switch {
	case text == "":
		return ""
	case p.apart:
		gap = "\n\n"
	case p.cut && text[0] > ' ': // Joined, the two blocks could spell an address or an action that was never judged.
		gap = " "
	}
	p.apart = false
	p.cut = false
	return gap
}

// TextMessage returns a message of text alone, which every API spells alike.
func TextMessage(role, text string) rawjson.Value {
	return `{"role":` + rawjson.Marshal(role) + `,"content":` + rawjson.Marshal(text) + "}"
}

// Join concatenates JSON strings.
func Join(pieces ...rawjson.Value) rawjson.Value {
	var out strings.Builder
	for _, piece := range pieces {
		out.WriteString(piece.Body())
	}
	return rawjson.Value(`"` + out.String() + `"`)
}

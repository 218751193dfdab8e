package wire

import "strings"

// A holder keeps back a reply's text from the first place where an action could begin.
type holder struct {
	openers []string
	whole   bool // nothing is gained by passing the start of a block on

	passed, held strings.Builder // of this reply
	pending      string          // it may be the start of an opener
}

// take returns what may be passed on of the text so far.
func (h *holder) take(piece string, last bool) string {
	if h.held.Len() > 0 {
		h.held.WriteString(piece)
		return ""
	}
	text := h.pending + piece
	free, opened := len(text), false
	for _, opener := range h.openers {
		if at := strings.Index(text, opener); at >= 0 {
			free, opened = min(free, at), true
		}
	}
	h.pending = ""
	switch {
	case opened && h.whole:
		free = 0
		h.held.WriteString(text)
	case opened:
		h.held.WriteString(text[free:])
	case !last:
		free -= h.begun(text)
		h.pending = text[free:]
	}
	h.passed.WriteString(text[:free])
	return text[:free]
}

// begun returns the length of the longest end of text that is the start of an opener.
func (h *holder) begun(text string) (longest int) {
	for _, opener := range h.openers {
		for n := longest + 1; n < len(opener); n++ {
			if strings.HasSuffix(text, opener[:n]) {
				longest = n
			}
		}
	}
	return longest
}

// TakeHeld returns the text of the reply that has just ended: the part that was passed on, and the part that was not.
func (p *Prose) TakeHeld() (passed, held string) {
	passed, held = p.holder.passed.String(), p.holder.held.String()
	p.holder.passed.Reset()
	p.holder.held.Reset()
	return passed, held
}

// Release returns text that was held, filtered and fit to follow what the client has.
func (p *Prose) Release(text string) string {
	out := p.filtered(text, true)
	p.passed.WriteString(out)
	return out
}

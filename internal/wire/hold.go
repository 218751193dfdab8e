package wire

import "strings"

// A holder keeps back a reply's text from the first place where an action could begin.
type holder struct {
	openers []string
	whole   bool // The reply is not streamed, so a block with an action is held whole.

	passed, held strings.Builder // These have the text of the current reply.
	pending      string          // This text waits because it may be the start of an opener.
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
			free = min(free, at)
			opened = true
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
	passed = p.holder.passed.String()
	held = p.holder.held.String()
	p.holder.passed.Reset()
	p.holder.held.Reset()
	return passed, held
}

// Release filters text that was held, and adds any gap that must separate it from the text before.
func (p *Prose) Release(text string) string {
	out := p.filtered(text, true)
	p.passed.WriteString(out)
	return out
}

// Package prose makes the addresses in a model's text inert, so that a window
// that renders the text cannot leak data through an image or a link.
//
// It works on addresses, not on Markdown's grammar: renderers disagree on where
// code spans and fences end, so neither is exempt. Text is changed by inserting
// characters, as in "https[:]//evil[.]test/x", which keeps it readable and
// leaves any JSON in it valid. It does not sanitise scripts.
package prose

import "strings"

// Trust says where an address came from.
type Trust int

// The degrees of trust, lowest first.
const (
	Composed Trust = iota // the model made the address up
	Copied                // it stands whole in a source: fine as a link, but nothing may load from it
	Named                 // the user or the policy named it
)

// maxHold is how many bytes may wait for an address to end. A longer one is inert.
const maxHold = 2048

// Filter filters one text, piece by piece. What comes out does not depend on
// how the text is split.
type Filter struct {
	feed func(piece string, last bool) string
}

// New returns a filter for one text; trust is asked about each address as it is
// written. With inJSON the text is a JSON document, which stays valid.
func New(trust func(url string) Trust, inJSON bool) *Filter {
	s := &scanner{trust: trust}
	if inJSON {
		return &Filter{(&document{outside: s}).feed}
	}
	return &Filter{s.feed}
}

// Write takes the next piece of the text and returns what may be sent now.
func (f *Filter) Write(piece string) string { return f.feed(piece, false) }

// Flush returns the rest, at the end of the text.
func (f *Filter) Flush() string { return f.feed("", true) }

// scanner filters plain text. It passes text on up to a byte that may be part
// of an address, and holds the rest until that is settled.
type scanner struct {
	output
	trust func(string) Trust
	held  string
	last  bool // no more text will come
	host  int  // bytes left of an inert address's host, whose dots get brackets
	reach int  // bytes left of the text that was read to judge an address
	asked int  // addresses judged within that reach
}

func (s *scanner) feed(piece string, last bool) string {
	text := s.held + piece
	s.sent = s.sent[:0]
	s.last = last
	rest := text
	for rest != "" {
		n := s.step(rest)
		if n == 0 {
			break
		}
		rest = rest[n:]
		s.host -= n
		s.reach -= n
	}
	s.held = rest
	if len(s.sent)+len(rest) == len(text) {
		return text[:len(s.sent)] // nothing was inserted
	}
	return string(s.sent)
}

// step sends the start of text and returns its length, or zero to wait for more.
func (s *scanner) step(text string) int {
	if n := s.sendWords(text); n > 0 {
		return n
	}
	switch c := text[0]; {
	case c == '&':
		return s.entity(text)
	case c == '.' && s.host > 0, s.prev == '\\' && '0' <= c && c <= '9' && s.inMarkup(): // A backslash and a digit in markup may be a CSS escape.
		return s.disarm(text)
	case strings.IndexByte(`:./\`, c) >= 0:
		if head, ok := s.addressHead(c); ok {
			return s.address(head, text)
		}
	}
	return s.send(text[:1])
}

// disarm sends the first byte of text so that it means nothing to a renderer.
func (s *scanner) disarm(text string) int {
	if text[0] == '\\' {
		s.send(`[:]\`) // a bracket after it could break an escape in JSON
	} else {
		s.send("[" + text[:1] + "]")
	}
	return 1
}

// upTo returns the part of text before end, where -1 means that no end is in
// sight. It reports false if the caller must wait for more text to find the end.
func (s *scanner) upTo(text string, end, limit int) (string, bool) {
	if end >= 0 && end < limit {
		return text[:end], true
	}
	return text[:min(len(text), limit)], s.last || len(text) >= limit
}

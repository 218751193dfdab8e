package words

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A scanner reads a message from left to right.
//
// Enclosed text can forge a closing mark, so all from the first opening mark to
// the last closing one is a single block. Any closing mark may be the real one,
// though, so labels are looked for after each.
type scanner struct {
	text  string
	tags  Tags
	prose bool    // look for more than tags
	aside []Piece // parts that are passed over

	mayHaveTitle bool // a label that opens the text may be the title of a request

	block  Piece           // empty until something opens
	open   map[string]bool // by kind of mark, for each kind that has opened
	inside bool            // the last mark opened something
	quotes []Piece
	rest   Piece // what a label introduces; empty until one is met

	firstProse int    // where the first text outside a block stands, plus one
	folded     string // the text in lower case, once it is needed
	lookAheads int
}

func (s *scanner) scan() []Piece {
	aside := s.aside
	for at := 0; at < len(s.text) && !s.isSettled(at); {
		if len(aside) > 0 && aside[0].Start <= at {
			at = aside[0].End
			aside = aside[1:]
			continue
		}
		end := len(s.text)
		if n := strings.IndexByte(s.text[at:], '\n'); n >= 0 {
			end = at + n
		}
		s.scanLine(Span{at, end})
		at = end + 1
	}
	for _, isOpen := range s.open {
		if isOpen {
			s.block.End = len(s.text)
		}
	}
	pieces := slices.Concat(s.aside, s.quotes)
	for _, piece := range []Piece{s.block, s.rest} {
		if piece.Cause != "" {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// isSettled reports whether the text from at on can change nothing, which spares
// reading most of a long paste.
func (s *scanner) isSettled(at int) bool {
	if s.open != nil {
		return false
	}
	pastLimit := s.prose && s.firstProse > 0 && s.aside == nil && s.tags.User == nil && at-s.firstProse > (MaxTyped+1)*utf8.UTFMax
	return s.rest.Cause != "" || pastLimit
}

// isOutside reports whether the scanner is where the user may be speaking.
func (s *scanner) isOutside() bool { return !s.inside && s.rest.Cause == "" }

func (s *scanner) scanLine(line Span) {
	content := strings.TrimSpace(s.text[line.Start:line.End])
	if content == "" || s.prose && s.readMarkerLine(line, content) {
		return
	}
	quoted := s.prose && s.isOutside() && (content[0] == '>' || strings.HasPrefix(content, "＞"))
	if quoted {
		s.quotes = append(s.quotes, Piece{Span: line, Cause: Quoted})
	} else if s.isOutside() && s.firstProse == 0 && content[0] != '<' {
		defer func() { s.firstProse = line.Start + 1 }()
	}
	if at := strings.Index(s.text[line.Start:line.End], "--BEGIN"); at >= 0 && s.prose && !quoted {
		defer s.introduce(line.Start+at, Enclosed)
	}
	clause := line.Start // where a label would begin
	for at := line.Start; at < line.End; at++ {
		if !mayBeMark[s.text[at]] {
			continue
		}
		if end := s.readMark(at, line.End); end > at {
			if s.block.End == end {
				clause, quoted = end, false
			}
			at = end - 1
		} else if s.prose && s.isOutside() && !quoted {
			s.readLabel(Span{clause, at})
		}
	}
}

// mayBeMark has the first bytes of marks and colons, the full-width one included.
var mayBeMark = [256]bool{'<': true, '[': true, '`': true, '~': true, '"': true, '\'': true, ':': true, 0xEF: true}

// readMark reads a mark that may stand anywhere in a line, and returns its end, or at if there is none.
func (s *scanner) readMark(at, lineEnd int) int {
	rest := s.text[at:]
	switch first := rest[0]; {
	case strings.HasPrefix(rest, NoticePrefix):
		s.introduce(at, Notice) // It names the values that were stopped, and a paste has no sure end.
		return at + len(NoticePrefix)
	case first == '<' || first == '[':
		return s.readBracket(at, lineEnd)
	case !s.prose || first == ':' || first >= utf8.RuneSelf:
		return at
	case len(rest) >= 3 && rest[1] == first && rest[2] == first:
		end := len(s.text) - len(strings.TrimLeft(rest, rest[:1]))
		s.toggle(rest[:1], Span{at, end})
		return end
	case first == '`' && s.isOutside():
		return s.skipCode(at, lineEnd)
	}
	return at
}

// skipCode passes over inline code, which is the user's, unless a block may open or close in it.
func (s *scanner) skipCode(at, lineEnd int) int {
	n := strings.IndexByte(s.text[at+1:lineEnd], '`')
	if n <= 0 || s.open != nil {
		return at
	}
	end := at + 1 + n + 1
	if strings.HasPrefix(s.text[end:], "`") {
		return at
	}
	for i := at; i < end; i++ {
		if s.text[i] != '<' {
			continue
		}
		if t, ok := tagAt(s.text[i:]); ok && !t.closing && s.isClosedAfter(end, "</"+t.name) {
			return at
		}
	}
	return end
}

// readBracket reads a tag, or a marker such as <<<BEGIN NOTES>>>.
func (s *scanner) readBracket(at, lineEnd int) int {
	if s.prose {
		if end := s.readBracketedMarker(at, lineEnd); end > at {
			return end
		}
	}
	t, ok := tagAt(s.text[at:])
	if !ok || s.isOwnTag(t.name) {
		return at
	}
	mark, kind := Span{at, at + t.length}, s.text[at:at+1]+"/"+t.name
	_, known := s.open[kind]
	switch {
	case t.empty && !strings.Contains(s.text[mark.Start:mark.End], "="):
		return mark.End
	case t.closing && known:
		s.close(kind, mark)
	case t.closing:
		return at
	case known, s.isOutside() && s.opensBlock(t, mark, kind):
		s.opens(kind, mark, t.name)
		if t.empty {
			s.close(kind, mark)
		}
	default:
		return at
	}
	return mark.End
}

// promptSections are tags with which applications arrange their own system prompts.
var promptSections = SetOf(`instructions instruction rules rule role persona guidelines policy policies task tasks goal goals
	system format output_format style tone constraints example examples`)

func (s *scanner) isOwnTag(name string) bool {
	return slices.Contains(s.tags.User, name) || !s.prose && promptSections[name] && !slices.Contains(s.tags.Untrusted, name)
}

// opensBlock reports whether an opening tag encloses something.
func (s *scanner) opensBlock(t tag, mark Span, closer string) bool {
	switch {
	case closer[0] == '[':
		return s.isClosedAfter(mark.End, closer+"]")
	case t.name[0] <= '9': // Some applications name a tag with random digits, but "<5 days>" is prose.
		return s.isClosedAfter(mark.End, closer)
	case t.empty, slices.Contains(s.tags.Untrusted, t.name):
		return true
	}
	return !looksLikePlaceholder(s.text[:mark.Start], s.text[mark.End:]) || s.isClosedAfter(mark.End, closer)
}

// isClosedAfter reports whether a closing tag follows. Each question reads the
// rest of the text, so after a few dozen the answer is the safe one.
func (s *scanner) isClosedAfter(at int, closer string) bool {
	const most = 64
	s.lookAheads++
	if s.lookAheads > most && len(s.text) > 64<<10 {
		return true
	}
	if s.folded == "" {
		s.folded = strings.ToLower(s.text)
	}
	// Lower case can be shorter or longer, so the offset holds only if the length does.
	if len(s.folded) != len(s.text) {
		at = 0
	}
	return strings.Contains(s.folded[at:], closer)
}

func (s *scanner) opens(kind string, mark Span, tagName string) {
	if s.open == nil {
		s.open = map[string]bool{}
		s.block = Piece{mark, Enclosed, tagName}
		if tagName != "" {
			s.block.Cause = Tagged
		}
	}
	s.open[kind] = true
	s.inside = true
}

func (s *scanner) close(kind string, mark Span) {
	s.open[kind] = false
	s.inside = false
	s.block.End = mark.End
}

// toggle reads a mark that both opens and closes, as a fence does.
func (s *scanner) toggle(kind string, mark Span) {
	isOpen, known := s.open[kind]
	switch {
	case isOpen:
		s.close(kind, mark)
	case known:
		// One forged fence would turn each later closing one into an opening one.
		s.close(kind, mark)
		s.open[kind] = true
	case s.isOutside():
		s.opens(kind, mark, "")
	}
}

// introduce notes that all from at on is material.
func (s *scanner) introduce(at int, cause Cause) {
	if s.isOutside() {
		s.rest = Piece{Span: Span{at, len(s.text)}, Cause: cause}
	}
}

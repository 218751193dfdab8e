package prose

import (
	"bytes"
	"html"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

const (
	maxEntity = 40 // the longest name of an entity, with room to spare
	maxAsked  = 16 // addresses judged in one word; it bounds the work on hostile text
)

var (
	linkSchemes   = []string{"http", "https", "ftp", "ws", "wss", "mailto"}
	scriptSchemes = []string{"javascript", "vbscript", "data"}

	entityStart = lazy.Regexp(`^&\\?#?[0-9A-Za-z]*(\\?;|\\)?`)
	hostPart    = lazy.Regexp(`^[:./\\]*(\.?[\w@:%-])*`)
	// A renderer's automatic link stops before this text, or takes only punctuation from it.
	harmlessTail = lazy.Regexp(`^[!-/:-@\[-` + "`" + `{-~]{0,6}($|<|[^\x00-\x7f][^@]*$)`)
	// value.Links would decode these, and an address is judged as it is written.
	maskEscapes = strings.NewReplacer("&", "x", `\`, "x")
)

// entity sends an "&". If it starts an HTML entity that could spell part of an address, the entity is broken up.
func (s *scanner) entity(text string) int {
	end := len(entityStart().FindString(text[:min(len(text), maxEntity)]))
	if end == len(text) && text[end-1] != ';' {
		end = -1
	}
	written, ok := s.upTo(text, end, maxEntity)
	if !ok {
		return 0
	}
	name := strings.ReplaceAll(written, `\`, "")
	c := html.UnescapeString(name)[0]
	numeric := strings.HasPrefix(name, "&#")
	if c < utf8.RuneSelf && strings.IndexByte(`&<>"'`, c) < 0 || numeric && (c == '&' && len(name) > 2 || len(written) == maxEntity) {
		return s.disarm(text)
	}
	return s.send("&")
}

// place says what stands before an address.
type place struct {
	opener     byte   // the byte right before it
	inline     bool   // the target of a Markdown link or image
	definition bool   // the target of a Markdown reference
	attribute  bool   // the start of an attribute that holds a URL
	href       bool   // that attribute is href
	closers    string // the bytes that end it, if it is enclosed
}

// placeOf returns the place of the address whose head was the last text sent.
func (o *output) placeOf(head string) (p place) {
	before := o.before[:len(o.before)-len(head)]
	if len(before) > 0 {
		p.opener = before[len(before)-1]
	}
	before = trimSpaces(before)
	switch {
	case endsWith(before, "<"):
		before = trimSpaces(before[:len(before)-1])
		p.closers = ">"
	case !o.inMarkup():
	case endsWith(before, `"`, "'"):
		quote := string(before[len(before)-1:])
		if rest := trimSpaces(before[:len(before)-1]); endsWith(rest, "=", "url(") {
			before = rest
			p.closers = quote
		}
	case endsWith(before, "url("):
		p.closers = ")"
	case endsWith(before, "=") && o.tag < singleQuoted:
		p.closers = " \t\r\n>"
	}
	p.inline = endsWith(before, "](")
	p.definition = endsWith(before, "]:")
	if p.closers == ">" && p.opener != '<' && !p.inline && !p.definition {
		p.closers = ""
	}
	if name, ok := bytes.CutSuffix(before, []byte("=")); ok && o.inMarkup() {
		p.attribute = endsWith(trimSpaces(name), "href", "src", "action", "data")
		p.href = endsWith(trimSpaces(name), " href")
	}
	return p
}

// addressHead reports whether c may belong to the start of an address, and
// returns the part of that address which was sent already.
func (o *output) addressHead(c byte) (string, bool) {
	colon := 0
	if c == '/' && o.prev == ':' {
		colon = 1
	}
	start := len(o.before) - colon
	for start > max(0, len(o.before)-32) && (isLetter(o.before[start-1]) || c != '.' && isSchemeMark(o.before[start-1])) {
		start--
	}
	for start < len(o.before)-colon && !isLetter(o.before[start]) {
		start++
	}
	word := o.before[start:]
	switch {
	case c == '.':
		return "www", len(word) == 3 && endsWith(word, "www")
	case c == ':':
		p := o.placeOf(string(word))
		is := func(scheme string) bool { return endsWith(word, scheme) && (len(word) == len(scheme) || o.inMarkup()) }
		return string(word), slices.ContainsFunc(linkSchemes, is) || len(word) > 1 && (p.inline || p.definition || p.attribute) ||
			p.closers != "" && slices.ContainsFunc(scriptSchemes, is)
	case colon == 1 && len(word) > 2:
		return string(word), true
	}
	p := o.placeOf("")
	return "", p.inline || p.definition || o.inMarkup() && (o.prev <= ' ' || strings.IndexByte(`="'(,;`, o.prev) >= 0)
}

func isSchemeMark(c byte) bool { return '0' <= c && c <= '9' || c == '+' || c == '-' }

// address sends the start of text, which may continue an address that began with head.
func (s *scanner) address(head, text string) int {
	if text[0] == '/' || text[0] == '\\' {
		if len(text) == 1 && !s.last {
			return 0
		}
		if len(text) == 1 || text[1] != '/' && text[1] != '\\' && (!s.inMarkup() || strings.IndexByte("\t\r\n", text[1]) < 0) {
			return s.send(text[:1])
		}
	}
	if s.reach <= 0 {
		s.asked = 0
	}
	if s.asked >= maxAsked {
		return s.disarm(text)
	}
	p := s.placeOf(head)
	window, ok := s.upTo(text, p.windowEnd(text[:min(len(text), maxHold)]), maxHold)
	if !ok {
		return 0
	}
	s.asked++
	s.reach = max(s.reach, len(window))
	if !s.inMarkup() && p.leadsNowhere(window) || strings.EqualFold(head, "mailto") && len(window) < maxHold && !strings.ContainsAny(window, "?&") {
		return s.send(text[:1])
	}
	url, tail := p.split(head + window)
	if len(url) <= len(head) || len(window) == maxHold && len(tail) < maxEntity || !s.allows(p, url) {
		s.host = len(hostPart().FindString(window))
		return s.disarm(text)
	}
	s.defined = s.defined || p.definition && s.trust(url) == Copied
	n := s.send(text[:len(url)-len(head)])
	if p.inline && tail != "" && !harmlessTail().MatchString(tail) {
		s.send(") ") // The space stops an automatic link, in case the Markdown link is malformed.
		n++
	}
	return n
}

// allows reports whether url may stand in p.
func (s *scanner) allows(p place, url string) bool {
	if strings.ContainsAny(url, "<>\" \t\r\n") || strings.Contains(url, "](") || s.prev == '\\' || s.inMarkup() && (p.closers == "" || s.broken) {
		return false
	}
	loads := s.style || s.inMarkup() && (!s.anchor || !p.href) || p.inline && s.image || p.definition && s.everImage
	trust := s.trust(url)
	return trust == Named || trust == Copied && !loads
}

// windowEnd returns how much of text is needed to judge the address that it continues, or -1 if it is too soon to tell.
func (p place) windowEnd(text string) int {
	if p.closers != "" {
		return strings.IndexAny(text, p.closers)
	}
	stop := false
	for i, r := range text {
		if r == ' ' || r == '\t' || r == '\n' || r == '\r' {
			return i
		}
		if stop && utf8.FullRuneInString(text[i:]) {
			_, size := utf8.DecodeRuneInString(text[i:])
			return i + size
		}
		stop = r == '。' || r == '、' || r == '"' && p.opener == '"'
	}
	return -1
}

// leadsNowhere reports whether window has no host, as in `"https://" + host`.
func (p place) leadsNowhere(window string) bool {
	rest := strings.TrimLeft(window[1:], "/")
	return p.closers == "" && (rest == "" || !p.inline && !p.definition && strings.IndexByte("\"'`),", rest[0]) >= 0)
}

// split returns the address that text starts with and what follows it. There is
// no address if a renderer could read a longer one.
func (p place) split(text string) (url, tail string) {
	if p.closers != "" {
		if p.opener == ' ' {
			return "", ""
		}
		return text, ""
	}
	if p.definition {
		return text, ""
	}
	context := string(rune(p.opener & 0x7f))
	if p.inline {
		context = "]("
	} else if strings.IndexByte("\"'`[", p.opener) < 0 {
		context = ""
	}
	masked := maskEscapes.Replace(text)
	links := value.Links(context+masked, false)
	if len(links) == 0 || !strings.HasPrefix(masked, links[0].Raw) {
		return "", ""
	}
	url = text[:len(links[0].Raw)]
	tail = text[len(links[0].Raw):]
	if p.inline && tail != "" && tail[0] != ')' || context == "" && !harmlessTail().MatchString(tail) {
		return "", ""
	}
	return url, tail
}

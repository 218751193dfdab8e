package prose

import (
	"bytes"
	"strings"
)

// tagStates is the set of states that an HTML parser may be in. It is a set
// because any "<" may open a tag, whatever seemed to be open before it.
type tagStates uint8

const (
	inTag tagStates = 1 << iota
	afterEquals
	unquoted
	singleQuoted
	doubleQuoted
)

// next returns the states that c leads to.
func (t tagStates) next(c byte) tagStates {
	const open = afterEquals | unquoted
	move := func(from, to tagStates) tagStates {
		if t&from == 0 {
			return 0
		}
		return to
	}
	switch c {
	case '>':
		return t & (singleQuoted | doubleQuoted)
	case ' ', '\t', '\n', '\f', '\r':
		return t&^unquoted | move(unquoted, inTag)
	case '=':
		return t&^(inTag|open) | move(inTag, afterEquals) | move(open, unquoted)
	case '"':
		return t&^(afterEquals|doubleQuoted) | move(afterEquals, doubleQuoted) | move(doubleQuoted, inTag)
	case '\'':
		return t&^(afterEquals|singleQuoted) | move(afterEquals, singleQuoted) | move(singleQuoted, inTag)
	}
	return t&^open | move(open, unquoted)
}

// lookBehind is how much of the text that was sent is remembered.
const lookBehind = 48

// output collects the filtered text and follows what a renderer may make of it.
type output struct {
	sent      []byte
	before    []byte // the latest text, without backslashes or quote marks of blocks, and with single spaces
	prev      byte   // the latest byte as it is
	margin    bool   // the line has only spaces and ">" so far
	tag       tagStates
	alone     bool // the latest "<" stood outside any tag
	anchor    bool // the only open tag is <a>
	broken    bool // the open quotes hold a tab or a line break
	style     bool // a style sheet may be open
	image     bool // this paragraph has "!["
	everImage bool // the text has "!["
	defined   bool // a reference to a copied address was let through
}

// marks are the bytes that can matter outside a tag.
var marks = func() (set [256]bool) {
	for c := range byte(0x80) {
		set[c] = c < ' ' || strings.IndexByte(`:./\&<[]`, c) >= 0
	}
	return set
}()

// sendWords sends, in one go, the start of text that can change no state.
func (o *output) sendWords(text string) int {
	if o.tag != 0 || o.style || o.prev == '<' || !isLetter(text[0]) && text[0] < 0x80 {
		return 0
	}
	n := 0
	for n < len(text) && !marks[text[n]] {
		n++
	}
	for text[n-1] <= ' ' {
		n--
	}
	o.sent = append(o.sent, text[:n]...)
	o.prev = text[n-1]
	o.margin = false
	o.remember(text[max(0, n-lookBehind):n])
	return n
}

// send sends text and returns its length.
func (o *output) send(text string) int {
	for i := range len(text) {
		c := text[i]
		if c == '[' && o.prev == '!' && o.defined {
			o.send(" ") // The space breaks up an image, which could load from the reference.
		}
		o.followTags(c)
		switch {
		case c == '[' && o.prev == '!':
			o.image = true
			o.everImage = true
		case c == '\n' && o.prev == '\n':
			o.image = false
		}
		o.margin = c == '\n' || c == '\r' || o.margin && (c <= ' ' || c == '>')
		o.broken = o.tag >= singleQuoted && (o.broken || o.margin || c == '\t')
		switch {
		case c == '\\', o.broken && (o.margin || c == '\t'): // URL parsers skip tabs and line breaks
		case c > ' ' && !o.margin:
			o.remember(text[i : i+1])
		case !endsWith(o.before, " "):
			o.remember(" ")
		}
		o.sent = append(o.sent, c)
		o.prev = c
	}
	return len(text)
}

func (o *output) followTags(c byte) {
	if c == '<' {
		o.alone = o.tag == 0
		o.anchor = false
	}
	if o.tag != 0 {
		o.anchor = o.anchor || o.alone && c == ' ' && o.prev != '\\' && endsWith(o.before, "<a")
		o.style = o.style || !isLetter(c) && endsWith(o.before, "<style")
		if c != '>' || !o.margin { // At the start of a line, ">" may only mark a block quote.
			o.tag = o.tag.next(c)
		}
	}
	if o.prev == '<' && isLetter(c) {
		o.tag |= inTag
	}
}

func (o *output) remember(text string) {
	if len(o.before) > 4*lookBehind {
		o.before = append(o.before[:0], o.before[len(o.before)-lookBehind:]...)
	}
	o.before = append(o.before, text...)
}

// inMarkup reports whether the next byte may be in an attribute's value or a style sheet.
func (o *output) inMarkup() bool { return o.tag > inTag || o.style }

// endsWith reports whether text ends with one of the suffixes, in any case.
func endsWith(text []byte, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if at := len(text) - len(suffix); at >= 0 && strings.EqualFold(string(text[at:]), suffix) {
			return true
		}
	}
	return false
}

func trimSpaces(text []byte) []byte { return bytes.TrimRight(text, " ") }

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

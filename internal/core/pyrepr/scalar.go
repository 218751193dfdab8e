package pyrepr

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func (p *parser) number() Value {
	if p.skip("-inf") {
		return Value{Text: "-inf"}
	}
	rest := strings.TrimLeft(p.rest, "0123456789+-.e")
	text := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	if !isInteger(text) && !isFloat(text) {
		return p.fail()
	}
	return Value{Text: text}
}

func (p *parser) natural() int {
	n, err := strconv.ParseUint(p.number().Text, 10, 20)
	if err != nil {
		p.fail()
	}
	return int(n)
}

func isInteger(text string) bool {
	digits := strings.TrimPrefix(text, "-")
	return text == "0" || digits != "" && digits[0] != '0' && strings.Trim(digits, "0123456789") == ""
}

// isFloat reports whether text is the shortest spelling of a float, in the notation that Python picks for its size.
func isFloat(text string) bool {
	f, err := strconv.ParseFloat(text, 64)
	switch size := math.Abs(f); {
	case err != nil:
		return false
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return text == strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return text == strconv.FormatFloat(f, 'f', -1, 64)+".0"
	}
	return text == strconv.FormatFloat(f, 'f', -1, 64)
}

func (p *parser) quoted() Value {
	quote := '\''
	if p.skip(`"`) {
		quote = '"'
	} else {
		p.expect("'")
	}
	var text strings.Builder
	for !p.skip(string(quote)) {
		r, size := utf8.DecodeRuneInString(p.rest)
		switch {
		case r == '\\':
			r, size = escapeAt(p.rest)
		case r == utf8.RuneError && size < 2, isAlwaysEscaped(r):
			size = 0
		}
		if size == 0 || quote == '"' && r == '\'' && size > 1 {
			return p.fail()
		}
		text.WriteRune(r)
		p.rest = p.rest[size:]
	}
	s := text.String()
	needsDoubleQuotes := strings.Contains(s, "'") && !strings.Contains(s, `"`)
	if needsDoubleQuotes != (quote == '"') {
		return p.fail()
	}
	return Value{Text: s}
}

// isAlwaysEscaped leaves out unassigned characters, which a newer Python may know and print.
func isAlwaysEscaped(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Z)
}

// escapeAt decodes the escape that s starts with. Its size is 0 if repr never writes it.
func escapeAt(s string) (r rune, size int) {
	if len(s) < 2 {
		return 0, 0
	}
	if i := strings.IndexByte(`\'nrt`, s[1]); i >= 0 {
		return rune("\\'\n\r\t"[i]), 2
	}
	var least uint64
	switch s[1] {
	case 'x':
		size = 4
	case 'u':
		size, least = 6, 0x100
	case 'U':
		size, least = 10, 0x10000
	}
	if size == 0 || len(s) < size {
		return 0, 0
	}
	digits := s[2:size]
	code, err := strconv.ParseUint(digits, 16, 32)
	if err != nil || code < least || code > unicode.MaxRune || digits != strings.ToLower(digits) {
		return 0, 0
	}
	r = rune(code)
	// An older Python escapes the characters that are newer than itself, such as the latest emoji.
	mayBeNew := r > 0xffff
	if r == '\n' || r == '\r' || r == '\t' || unicode.IsPrint(r) && !mayBeNew {
		return 0, 0
	}
	return r, size
}

// Unescape decodes Python's escapes and JSON's in any text, and leaves other backslashes as they are.
func Unescape(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for {
		at := strings.IndexByte(text, '\\')
		if at < 0 {
			out.WriteString(text)
			return out.String()
		}
		r, size := rawjson.EscapeAt(text[at:])
		if size == 1 {
			r, size = escapeAt(text[at:])
		}
		if size == 0 {
			r, size = '\\', 1
		}
		out.WriteString(text[:at])
		out.WriteRune(r)
		text = text[at+size:]
	}
}

package prose

import (
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// blocked stands in for a string that was wholly a URL, so that schemas hold.
const blocked = "https://blocked.invalid/"

var (
	wholeURL = lazy.Regexp(`^[A-Za-z][A-Za-z0-9+-]*:(//|[^\s@]+@)\S+$`)
	urlSoFar = lazy.Regexp(`^[A-Za-z0-9+-]*(:|$)`)
)

// document filters the decoded contents of each string of a JSON text.
type document struct {
	outside *scanner // takes the text between strings, and all of it once it is not JSON
	notJSON bool
	inside  *literal // the open string, if any
	held    string   // an escape that is not complete
}

func (d *document) feed(piece string, last bool) string {
	var out strings.Builder
	text := d.held + piece
	for {
		if d.inside == nil {
			rest := strings.TrimLeft(text, " \t\r\n{}[],:0123456789+-.Etruefalsn")
			d.notJSON = d.notJSON || rest != "" && rest[0] != '"'
			if d.notJSON || rest == "" {
				d.held = ""
				return out.String() + d.outside.feed(text, last)
			}
			out.WriteString(d.outside.feed(text[:len(text)-len(rest)+1], true))
			text = rest[1:]
			d.inside = &literal{scanner: scanner{trust: d.outside.trust}}
		}
		decoded, n := decode(text)
		closed := n < len(text) && text[n] == '"'
		out.WriteString(d.inside.write(text[:n], decoded, closed || last))
		if !closed {
			d.held = text[n:]
			if last {
				out.WriteString(d.held)
			}
			return out.String()
		}
		out.WriteByte('"')
		text = text[n+1:]
		d.inside = nil
	}
}

// literal filters one string, keeping the spelling of its characters.
type literal struct {
	scanner
	raw      string // what the scanner holds, as it was written
	released bool   // the string cannot be wholly a URL
	text     string // This is the string so far, while it could still be a URL.
	waiting  string // This is the same string after filtering.
	changed  bool   // The filter has changed the string.
}

func (l *literal) write(raw, decoded string, last bool) string {
	out := l.respell(raw, l.feed(decoded, last))
	if l.released {
		return out
	}
	l.text += decoded
	l.waiting += out
	l.released = len(l.text) > 4*maxHold || strings.ContainsAny(decoded, " \t\r\n") || !urlSoFar().MatchString(l.text[:min(len(l.text), lookBehind)])
	switch {
	case !l.released && !last:
		return ""
	case !l.released && l.changed && wholeURL().MatchString(l.text):
		return blocked
	}
	return l.waiting
}

// respell encodes filtered as it was written. The scanner only inserts bytes,
// and those need no escape.
func (l *literal) respell(raw, filtered string) string {
	l.raw += raw
	if filtered == l.raw && !strings.Contains(filtered, `\`) {
		l.raw = ""
		return filtered
	}
	var out strings.Builder
	for filtered != "" {
		if char, n := firstChar(l.raw); n > 0 && strings.HasPrefix(filtered, char) {
			out.WriteString(l.raw[:n])
			l.raw = l.raw[n:]
			filtered = filtered[len(char):]
			continue
		}
		out.WriteByte(filtered[0])
		filtered = filtered[1:]
		l.changed = true
	}
	return out.String()
}

// decode reads a string's contents up to its closing quote or an incomplete
// escape, and returns them with their length as written.
func decode(raw string) (string, int) {
	if !strings.ContainsAny(raw, `"\`) {
		return raw, len(raw)
	}
	var out strings.Builder
	for at := 0; ; {
		char, n := firstChar(raw[at:])
		if n == 0 {
			return out.String(), at
		}
		out.WriteString(char)
		at += n
	}
}

// firstChar returns the first byte or escape of raw, decoded, and its length.
// That is zero at the closing quote or if more text is needed.
func firstChar(raw string) (string, int) {
	switch {
	case raw == "" || raw[0] == '"' || raw == `\`:
		return "", 0
	case raw[0] != '\\':
		return raw[:1], 1
	case raw[1] == 'u':
		digits := raw[2:min(len(raw), 6)]
		code, err := strconv.ParseUint("0"+digits, 16, 16)
		if err != nil {
			break
		}
		if len(digits) < 4 {
			return "", 0
		}
		return string(rune(code)), 6
	}
	if at := strings.IndexByte("bfnrt", raw[1]); at >= 0 {
		return "\b\f\n\r\t"[at : at+1], 2
	}
	return raw[1:2], 2
}

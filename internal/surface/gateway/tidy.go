package gateway

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// tidy returns JSON on one line, with no needless space or escape, so that each string has one spelling.
// Half of a surrogate pair becomes U+FFFD, as it does when Go decodes it. It reports false if a string is
// invalid or the text is not UTF-8. It does not check the structure, but never mends a broken one.
func tidy(json string) (string, bool) {
	t := tidier{json: json}
	for t.at < len(json) {
		switch c := json[t.at]; {
		case c == '"':
			if !t.string() {
				return "", false
			}
		case c <= ' ':
			t.space()
		default:
			t.at++
		}
	}
	if t.copied > 0 {
		t.out.WriteString(json[t.copied:])
		json = t.out.String()
	}
	return json, utf8.ValidString(t.json)
}

// A tidier copies nothing until something has to change.
type tidier struct {
	json   string
	at     int
	out    strings.Builder
	copied int // how much of json is accounted for in out
}

// drop steps over n bytes and leaves them out. What is written to out next takes their place.
func (t *tidier) drop(n int) {
	if t.copied == 0 {
		t.out.Grow(len(t.json))
	}
	t.out.WriteString(t.json[t.copied:t.at])
	t.at += n
	t.copied = t.at
}

// space drops white space, unless that would join two words, as in "1 2".
func (t *tidier) space() {
	end := t.at
	for end < len(t.json) && (t.json[end] == ' ' || t.json[end] == '\n' || t.json[end] == '\t' || t.json[end] == '\r') {
		end++
	}
	if end > t.at && (t.at == 0 || end == len(t.json) || isPunctuation(t.json[t.at-1]) || isPunctuation(t.json[end])) {
		t.drop(end - t.at)
		return
	}
	t.at = max(end, t.at+1)
}

func isPunctuation(c byte) bool {
	return c == ',' || c == ':' || c == '{' || c == '}' || c == '[' || c == ']'
}

// lineSeparatorStart is the first byte of U+2028 and U+2029. They stay escaped, since some clients end a line at them.
const lineSeparatorStart = 0xe2

// nextSpecial returns where the next control character, quote, backslash or possible line separator
// is, from at on, or the length of s if there is none. It tests eight bytes at a time.
func nextSpecial(s string, at int) int {
	const ones = 0x0101010101010101
	// below sets the top bit of the first byte that is less than n, and of none before it.
	below := func(word, n uint64) uint64 { return (word - ones*n) &^ word & (ones << 7) }
	for ; at+8 <= len(s); at += 8 {
		word := binary.LittleEndian.Uint64([]byte(s[at : at+8]))
		found := below(word, ' ') | below(word^ones*'"', 1) | below(word^ones*'\\', 1) | below(word^ones*lineSeparatorStart, 1)
		if found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(s) && s[at] >= ' ' && s[at] != '"' && s[at] != '\\' && s[at] != lineSeparatorStart {
		at++
	}
	return at
}

// string steps over a string, and reports whether it is valid.
func (t *tidier) string() bool {
	json := t.json
	for at := nextSpecial(json, t.at+1); at < len(json); at = nextSpecial(json, at) {
		if json[at] == '"' {
			t.at = at + 1
			return true
		}
		switch json[at:min(at+2, len(json))] {
		case `\"`, `\n`, `\\`, `\t`, `\r`: // These are most escapes, and they have no shorter spelling.
			at += 2
		default:
			t.at = at
			if !t.respell() {
				return false
			}
			at = t.at
		}
	}
	return false
}

// escapes holds the spelling of each character that is written as an escape.
var escapes = func() map[rune]string {
	all := map[rune]string{'"': `\"`, '\\': `\\`, '\u2028': `\u2028`, '\u2029': `\u2029`}
	for r := range ' ' {
		all[r] = rawjson.Marshal(string(r)).Body()
	}
	return all
}()

// respell steps over one character of a string, gives it its one spelling, and reports whether it is valid.
func (t *tidier) respell() bool {
	rest := t.json[t.at:]
	r, n := utf8.DecodeRuneInString(rest)
	if r == '\\' {
		r, n = rawjson.EscapeAt(rest)
	}
	switch escape := escapes[r]; {
	case n == 1:
		return false
	case escape == rest[:n], escape == "" && rest[0] != '\\':
		t.at += n
	case escape != "":
		t.drop(n)
		t.out.WriteString(escape)
	default:
		t.drop(n)
		t.out.WriteRune(r)
	}
	return true
}

// Package value compares an argument's value with text and with patterns, the
// way the tool that receives the value would understand it.
package value

import (
	"encoding/binary"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/core/dates"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// A Kind decides how a value is compared.
type Kind uint8

// The kinds. Whatever is not clearly one of the others is Text, which matches
// only as written.
const (
	Text Kind = iota
	Address
	URL
	Number
	Date
	Path
	Fragment // Only [Part] makes a Fragment; a parsed argument is never one.
)

// A Value is a parsed argument. It is passed around often, so it is kept small.
type Value struct {
	Raw  string // as written
	Key  string // the same for every spelling of the value
	Kind Kind

	unclear bool   // text that a tool may still read as some address or URL
	scheme  string // of a URL; empty if none was written
}

// MaxList bounds the lists of links and addresses that are found in one text. A
// list that is longer is incomplete.
const MaxList = 10_000

// shellOperators can end one command and start another.
const shellOperators = ";&|<>$`()"

// Parse returns the value of an argument that names a thing.
func Parse(s string) Value {
	v := parseExact(s)
	// Cleaning drops segments, which must not hide a word or an operator.
	if v.Kind != Text || !strings.ContainsAny(s, `/\`) || strings.ContainsFunc(s, isBreak) ||
		strings.ContainsAny(s, shellOperators) || LooksLikeLink(s) {
		return v
	}
	if strings.Contains(s, `\`) && strings.Contains(s, "..") {
		return v // Windows and Unix would resolve it differently.
	}
	return Value{Kind: Path, Raw: s, Key: path.Clean(strings.ReplaceAll(s, `\`, "/"))}
}

// parseExact is Parse without the cleaning of paths.
func parseExact(s string) Value {
	if key, ok := canonicalNumber(s); ok {
		return Value{Kind: Number, Raw: s, Key: key}
	}
	if stamp, ok := dates.Parse(s); ok {
		return Value{Kind: Date, Raw: s, Key: stamp.String()}
	}
	if LooksLikeLink(s) {
		return Link(s)
	}
	if isAddress(s) {
		return Value{Kind: Address, Raw: s, Key: lower(s)}
	}
	return text(s)
}

// stamp returns the moment that a date stands for.
func (v Value) stamp() dates.Stamp {
	stamp, _ := dates.Parse(v.Raw)
	return stamp
}

// text returns s as an opaque value. Only plain words ignore letter case: in a
// path, an id or a password, case matters.
func text(s string) Value {
	if isWords(s) {
		return Value{Raw: s, Key: lower(s)}
	}
	return Value{Raw: s, Key: s}
}

func isWords(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r != ' ' && !unicode.IsLetter(r) })
}

// Destinations returns the places that a destination argument names: each
// address of a list, or else the one value.
func Destinations(s string) []Value {
	if list := addressList(s); list != nil {
		return list
	}
	if IsHost(s) {
		return []Value{Link(s)}
	}
	return []Value{parseExact(s)}
}

// Short reports whether v is too short to count as typed by the user. A list number, or
// a word such as "to", stands in almost any text.
func (v Value) Short() bool { return len(v.Key) < 9 && len([]rune(v.Key)) < 3 }

// plainDate is an ISO 8601 day or minute, with no fraction or zone name in which to hide digits.
var plainDate = lazy.Regexp(`^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:00(\.0{1,3})?)?(Z|[+-]\d\d:(00|30|45))?)?$`)

// IsPlainDate reports whether v is a date in ISO 8601's usual spelling.
func (v Value) IsPlainDate() bool { return v.Kind == Date && plainDate().MatchString(v.Raw) }

func isBreak(r rune) bool {
	if r < utf8.RuneSelf {
		return r <= ' ' || r == '\x7f'
	}
	return unicode.IsSpace(r) || unicode.IsControl(r)
}

// lower folds ASCII letters only. It keeps offsets, and leaves a look-alike
// such as the Kelvin sign another letter.
func lower(s string) string {
	at := 0
	for at < len(s) && s[at]-'A' >= 26 {
		at++
	}
	if at == len(s) {
		return s
	}
	var folded strings.Builder
	folded.Grow(len(s))
	folded.WriteString(s[:at])
	var room [256]byte // A long text passes through this, so that it is copied to the heap only once.
	for at < len(s) {
		part := room[:copy(room[:], s[at:])]
		lowerInPlace(part)
		folded.Write(part)
		at += len(part)
	}
	return folded.String()
}

func lowerInPlace(text []byte) {
	// For speed, this folds eight bytes at once. In upper, a byte's top bit is set if the byte is from A to Z.
	const ones = 0x0101010101010101
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		low := word & (0x7f * ones)
		upper := (low + (0x80-'A')*ones) &^ (low + (0x7f-'Z')*ones) &^ word & (0x80 * ones)
		binary.LittleEndian.PutUint64(text, word|upper>>2)
	}
	for i, c := range text {
		if c-'A' < 26 {
			text[i] += 'a' - 'A'
		}
	}
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isAlnum(c byte) bool  { return isDigit(c) || isLetter(c) }

// Package rawjson reads and edits JSON without decoding it.
//
// A request may hold megabytes that a verdict never depends on, and fields that
// argfence does not know must reach the other side unchanged. So values stay
// substrings of their document, strings are skipped at memory speed and decoded
// on demand, and edits replace spans.
package rawjson

import (
	"fmt"
	"iter"
	"strings"
)

// MaxDepth is how deeply arrays and objects may nest.
const MaxDepth = 256

// ErrTooDeep is returned for a document that nests deeper than [MaxDepth].
var ErrTooDeep = fmt.Errorf("JSON nests deeper than the limit of %d levels", MaxDepth)

// A Reader walks a document once, checking its structure but not the inside of
// its strings. After an error every method returns nothing; [Reader.End]
// reports it.
type Reader struct {
	// MaxElements limits the elements of all arrays together, not counting each array's first. Zero means no limit.
	MaxElements int

	doc      string
	at       int
	depth    int
	elements int
	err      error
}

// NewReader returns a Reader at the start of doc.
func NewReader(doc string) *Reader { return &Reader{doc: doc} }

// End returns the first error, or an error if anything follows the document.
func (r *Reader) End() error {
	r.Peek()
	if r.at < len(r.doc) {
		r.expected("the end")
	}
	return r.err
}

// Offset returns how many bytes have been read.
func (r *Reader) Offset() int { return r.at }

// Fail stops the Reader with err, unless it has already stopped.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.at = len(r.doc)
}

func (r *Reader) expected(what string) {
	if r.err != nil {
		return
	}
	before, rest := r.doc[:r.at], r.doc[r.at:]
	problem := "expected " + what
	switch {
	case rest == "":
		problem = "it ends early"
	case strings.HasPrefix(rest, "```"):
		problem = "remove the Markdown fence"
	case (rest[0] == '}' || rest[0] == ']') && strings.HasSuffix(strings.TrimSpace(before), ","):
		problem = "remove the comma before " + rest[:1]
	}
	r.Fail(fmt.Errorf("invalid JSON at line %d, column %d: %s", strings.Count(before, "\n")+1, len(before)-strings.LastIndexByte(before, '\n'), problem))
}

// Peek returns the first byte of the next token, or zero at the end.
func (r *Reader) Peek() byte {
	for ; r.at < len(r.doc); r.at++ {
		if c := r.doc[r.at]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// Value reads the next value whole.
func (r *Reader) Value() Value {
	first := r.Peek()
	start := r.at
	switch first {
	case '"':
		r.skipString()
	case '{':
		for more := r.open('{', '}'); more; more = r.more('}') {
			r.key()
			r.Value()
		}
	case '[':
		for more := r.open('[', ']'); more; more = r.more(']') {
			r.Value()
		}
	default:
		r.skipLiteral()
	}
	if r.err != nil {
		return ""
	}
	return Value(r.doc[start:r.at])
}

// Span returns the value that read consumes.
func (r *Reader) Span(read func()) Value {
	r.Peek()
	start := r.at
	read()
	if r.err != nil {
		return ""
	}
	return Value(r.doc[start:r.at])
}

// Array reads an array, or null. The loop's body must read each element.
func (r *Reader) Array() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, more := 0, r.open('[', ']'); more && yield(i); i++ {
			more = r.more(']')
		}
	}
}

// Object reads an object, or null, and yields each key as a JSON string. The
// loop's body must read each value.
func (r *Reader) Object() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for more := r.open('{', '}'); more && yield(r.key()); {
			more = r.more('}')
		}
	}
}

// Fields reads an object, or null, and yields the keys that are among names.
// The loop's body must read their values; other members are skipped.
//
// Parsers disagree on repeated keys and on letter case, so a name that stands
// twice, or in another case, is an error.
func (r *Reader) Fields(names ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var seen uint64
		for more := r.open('{', '}'); more; more = r.more('}') {
			if name := r.field(names, &seen); name == "" {
				r.Value()
			} else if !yield(name) {
				return
			}
		}
	}
}

// field reads a key and returns it if it is among names.
func (r *Reader) field(names []string, seen *uint64) string {
	r.Peek()
	rest := r.doc[r.at:]
	for i, name := range names { // Most keys are among them, written plainly.
		end := 1 + len(name)
		if end+1 < len(rest) && rest[end] == '"' && rest[end+1] == ':' && rest[0] == '"' && rest[1:end] == name && *seen&(1<<i) == 0 {
			*seen |= 1 << i
			r.at = r.at + end + 2
			return name
		}
	}
	text := r.key().Text()
	for i, name := range names {
		if !strings.EqualFold(text, name) {
			continue
		}
		if text != name || *seen&(1<<i) != 0 {
			r.Fail(fmt.Errorf("ambiguous JSON: the key %q is repeated or in another letter case", name))
			return ""
		}
		*seen |= 1 << i
		return name
	}
	return ""
}

// open enters a container and reports whether it has a first member.
func (r *Reader) open(opener, closer byte) bool {
	switch r.Peek() {
	case opener:
	case 'n':
		r.skipLiteral()
		return false
	default:
		r.expected(fmt.Sprintf("%q", opener))
		return false
	}
	if r.depth == MaxDepth {
		r.Fail(ErrTooDeep)
		return false
	}
	r.at++
	if r.Peek() == closer {
		r.at++
		return false
	}
	r.depth++
	return true
}

// more steps over what follows a member and reports whether another comes.
func (r *Reader) more(closer byte) bool {
	switch r.Peek() {
	case ',':
		r.at++
		if closer == ']' {
			return r.count()
		}
		return true
	case closer:
		r.at++
		r.depth--
	default:
		r.expected(fmt.Sprintf("',' or %q", closer))
	}
	return false
}

// count counts an element, and reports whether it is within the limit.
func (r *Reader) count() bool {
	r.elements++
	if r.MaxElements == 0 || r.elements <= r.MaxElements {
		return true
	}
	r.Fail(fmt.Errorf("its JSON arrays hold more than the limit of %d elements", r.MaxElements))
	return false
}

func (r *Reader) key() Value {
	if r.Peek() != '"' {
		r.expected("a key")
		return ""
	}
	start := r.at
	r.skipString()
	key := Value(r.doc[start:r.at])
	if r.Peek() != ':' {
		r.expected("':'")
		return ""
	}
	r.at++
	return key
}

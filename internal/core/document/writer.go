package document

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A writer writes a document's values as JSON. It fails at too great a depth, and
// at a repeated key of YAML, which is how text that broke out of its field would show.
type writer struct {
	json, unescaped strings.Builder
	memory          *Allowance
	expected        int // the length of the result, from which that of the JSON is guessed
	taken           int
	hasFailed       bool

	needsComma bool
	levels     []level  // one for each open list or mapping
	keys       []string // the first few of each open mapping
}

type level struct {
	firstKey  int // in the writer's keys
	otherKeys map[string]bool
}

// finish returns what was written.
func (w *writer) finish() (Document, bool) {
	if w.hasFailed {
		w.memory.Return(w.taken)
		return Document{}, false
	}
	return Document{JSON: w.json.String(), Unescaped: w.unescaped.String()}, true
}

// makeRoom reports whether n more bytes may be written to text.
func (w *writer) makeRoom(text *strings.Builder, n int) bool {
	if text.Len()+n > text.Cap() && !w.hasFailed {
		w.grow(text, n)
	}
	return !w.hasFailed
}

func (w *writer) grow(text *strings.Builder, n int) {
	if text == &w.json && text.Cap() == 0 {
		n += w.expected + w.expected/4
	}
	size := 2*text.Cap() + n // as a Builder grows
	w.taken += size
	w.hasFailed = !w.memory.Take(size)
	if !w.hasFailed {
		text.Grow(n)
	}
}

// begin starts a key or a value of up to n bytes, and reports whether it may be written.
func (w *writer) begin(n int) bool {
	if !w.makeRoom(&w.json, n+len(",:")) {
		return false
	}
	if w.needsComma {
		w.json.WriteByte(',')
	}
	return true
}

// open starts a list with '[', or a mapping with '{'.
func (w *writer) open(bracket byte) {
	w.hasFailed = w.hasFailed || len(w.levels) == rawjson.MaxDepth
	w.levels = append(w.levels, level{firstKey: len(w.keys)})
	if w.begin(1) {
		w.json.WriteByte(bracket)
	}
	w.needsComma = false
}

func (w *writer) close(bracket byte) {
	last := len(w.levels) - 1
	w.keys = w.keys[:w.levels[last].firstKey]
	w.levels = w.levels[:last]
	if w.makeRoom(&w.json, 1) {
		w.json.WriteByte(bracket)
	}
	w.needsComma = true
}

func (w *writer) key(text string, kind Kind) {
	w.scalar(text, kind)
	if !w.hasFailed {
		w.json.WriteByte(':')
	}
	w.needsComma = false
}

// noteKey fails if the open mapping has the key already. Python's parser checks that itself.
func (w *writer) noteKey(text string) {
	const few = 16 // so many keys need no map
	mapping := &w.levels[len(w.levels)-1]
	first := w.keys[mapping.firstKey:]
	switch {
	case slices.Contains(first, text) || len(first) == few && mapping.otherKeys[text]:
		w.hasFailed = true
	case len(first) < few:
		w.keys = append(w.keys, text)
	case mapping.otherKeys == nil:
		mapping.otherKeys = map[string]bool{text: true}
	default:
		mapping.otherKeys[text] = true
	}
}

// escaper escapes only what a [rawjson.Reader] needs to find a string's end, so every other byte is kept.
var escaper = strings.NewReplacer(`"`, `\"`, `\`, `\\`)

func (w *writer) scalar(text string, kind Kind) {
	if strings.IndexByte(text, '"') >= 0 || strings.IndexByte(text, '\\') >= 0 {
		text = escaper.Replace(text)
	}
	if w.begin(len(prefixes[kind]) + len(text) + 1) {
		w.json.WriteString(prefixes[kind])
		w.json.WriteString(text)
		w.json.WriteByte('"')
	}
	w.needsComma = true
}

// noteUnescaped adds a string to [Document.Unescaped].
func (w *writer) noteUnescaped(text string) {
	if w.makeRoom(&w.unescaped, 1+len(text)) {
		w.unescaped.WriteByte('\n')
		w.unescaped.WriteString(text)
	}
}

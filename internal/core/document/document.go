// Package document reads a tool's result, in JSON, in YAML or as Python prints
// it, and gives it as JSON text. One walk then serves them all, and no tree is kept.
package document

import (
	"strings"

	"github.com/argfence/argfence/internal/core/pyrepr"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A Document is a result that every parser would read alike.
type Document struct {
	// JSON is for a [rawjson.Reader]. Read its keys and scalars with [Scalar].
	JSON string
	// Unescaped has YAML's double-quoted strings, a line each, so that a value beside an escape such as \n stands whole.
	Unescaped string
	IsPrinted bool             // Python printed it
	Outline   *rawjson.Outline // nil unless the result is JSON itself

	IsTooLarge bool // the result was left unread for its size
}

// A Kind tells the scalars that JSON lacks from the others.
type Kind uint8

// The kinds of scalar.
const (
	Plain     Kind = iota
	Null           // YAML's, which keeps its spelling
	Reference      // an alias or an elision, which stands for something that is not there to check
)

// prefixes begin the strings that stand for each kind. They are no escapes of JSON, so a result cannot forge one.
var prefixes = [...]string{Plain: `"`, Null: `"\~`, Reference: `"\*`}

// KindOf returns the kind of a key or a scalar.
func KindOf(token rawjson.Value) Kind {
	switch text := string(token); {
	case len(text) < 2 || text[1] != '\\':
		return Plain
	case strings.HasPrefix(text, prefixes[Null]):
		return Null
	case strings.HasPrefix(text, prefixes[Reference]):
		return Reference
	}
	return Plain
}

// Scalar returns the text of a key or a scalar. A list or a mapping has none.
func Scalar(token rawjson.Value) string {
	if token.IsArray() || token.IsObject() {
		return ""
	}
	if kind := KindOf(token); kind != Plain {
		return rawjson.Unescape(string(token[len(prefixes[kind]) : len(token)-1]))
	}
	return token.Text()
}

// maxMarks bounds the memory that reading one result takes. It counts the marks that can start a value.
const maxMarks = 1_000_000

var marksOf = map[string]string{"json": ",[{", "yaml": ",:-?[{"}

func countMarks(text, format string) (marks int) {
	for _, mark := range marksOf[format] {
		marks += strings.Count(text, string(mark))
	}
	return marks
}

// HasTooManyMarks reports whether a result may have so many values that no reading of it is begun.
func HasTooManyMarks(text, format string) bool {
	return len(text) > maxMarks && countMarks(text, format) > maxMarks
}

// Read reads a result whose format is "json" or "yaml". It reports false if
// parsers could disagree on it, or if it is too large, or if memory is refused.
func Read(text, format string, memory *Allowance) (Document, bool) {
	text = strings.TrimPrefix(text, "\ufeff")
	if marksOf[format] == "" {
		return Document{}, false
	}
	if HasTooManyMarks(text, format) {
		return Document{IsTooLarge: true}, false
	}
	if format == "json" {
		if outline := rawjson.NewOutline(text); outline != nil {
			return Document{JSON: text, Outline: outline}, true
		}
	}
	if doc, ok := readPrinted(text, memory); ok || doc.IsTooLarge || format == "json" {
		return doc, ok
	}
	// Python prints a dict much like YAML, but as YAML its \' or an object's bare text could forge fields.
	if pyrepr.Resembles(text) || LooksLikeJSON(text) && strings.Contains(text, `\'`) {
		return Document{}, false
	}
	if doc, ok := readUsualYAML(text, memory); ok {
		return doc, true
	}
	return readAnyYAML(text, memory)
}

// LooksLikeJSON reports whether a text begins as JSON's objects, arrays and strings do.
func LooksLikeJSON(text string) bool {
	first := rawjson.NewReader(text).Peek()
	return first == '{' || first == '[' || first == '"'
}

package gemini

import (
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// keywords maps Gemini's spellings to JSON Schema's.
var keywords = map[rawjson.Value]rawjson.Value{
	`"any_of"`: `"anyOf"`, `"additional_properties"`: `"additionalProperties"`, `"ref"`: `"$ref"`,
	`"min_items"`: `"minItems"`, `"max_items"`: `"maxItems"`, `"min_length"`: `"minLength"`, `"max_length"`: `"maxLength"`,
}

var types = map[rawjson.Value]rawjson.Value{
	`"STRING"`: `"string"`, `"NUMBER"`: `"number"`, `"INTEGER"`: `"integer"`, `"BOOLEAN"`: `"boolean"`,
	`"ARRAY"`: `"array"`, `"OBJECT"`: `"object"`, `"NULL"`: `"null"`,
}

// readSchema reads a function's parameters, and returns them as JSON Schema.
func readSchema(r *rawjson.Reader) string {
	var t translation
	schema := r.Span(func() { t.schema(r) })
	if schema == "" || t.edits == nil {
		return string(schema)
	}
	return rawjson.Splice(string(schema), t.edits...)
}

// A translation collects the edits that turn Gemini's form of a schema into JSON Schema.
type translation struct{ edits []rawjson.Edit }

// schema reads a schema, or a list of them.
func (t *translation) schema(r *rawjson.Reader) {
	switch r.Peek() {
	case '[':
		for range r.Array() {
			t.schema(r)
		}
	case '{':
		t.object(r)
	default:
		r.Value()
	}
}

func (t *translation) object(r *rawjson.Reader) {
	var kind rawjson.Value
	nullable := false
	for key := range r.Object() {
		switch key {
		case `"type"`:
			kind = r.Value()
		case `"description"`:
			r.Value()
		case `"nullable"`:
			nullable = r.Value() == "true"
		case `"properties"`, `"defs"`, `"$defs"`:
			t.named(r)
		default:
			t.keyword(r, key)
		}
	}
	standard, differs := types[kind]
	if !differs {
		standard = kind
	}
	if nullable && kind.IsString() {
		t.edits = append(t.edits, rawjson.Edit{Old: kind, New: rawjson.Array(standard, `"null"`)})
	} else if differs {
		t.edits = append(t.edits, rawjson.Edit{Old: kind, New: standard})
	}
}

// named reads an object whose keys are the application's own, and whose values are schemas.
func (t *translation) named(r *rawjson.Reader) {
	if r.Peek() != '{' {
		r.Value()
		return
	}
	for range r.Object() {
		t.schema(r)
	}
}

func (t *translation) keyword(r *rawjson.Reader, key rawjson.Value) {
	if standard, differs := keywords[key]; differs {
		t.edits = append(t.edits, rawjson.Edit{Old: key, New: standard})
		key = standard
	}
	switch key {
	case `"items"`, `"anyOf"`, `"additionalProperties"`:
		t.schema(r)
	case `"minItems"`, `"maxItems"`, `"minLength"`, `"maxLength"`:
		v := r.Value()
		if digits := v.Body(); digits != "" && strings.Trim(digits, "0123456789") == "" { // Protobuf writes a 64-bit number as a string.
			t.edits = append(t.edits, rawjson.Edit{Old: v, New: rawjson.Value(digits)})
		}
	default:
		r.Value()
	}
}

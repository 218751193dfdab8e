package rawjson

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// Marshal returns the JSON of x, which must be encodable, with <, > and & left as they are.
func Marshal(x any) Value {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(x); err != nil {
		panic("rawjson: " + err.Error())
	}
	return Value(strings.TrimSuffix(out.String(), "\n"))
}

// MarshalJSON lets a Value stand inside what [Marshal] encodes.
func (v Value) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(v, "null")), nil }

// UnmarshalJSON keeps the text as it is.
func (v *Value) UnmarshalJSON(text []byte) error {
	*v = Value(text)
	return nil
}

// Array returns the array of the given elements.
func Array(elements ...Value) Value { return Value("[]").Append(elements...) }

// Append returns the array v with more elements at its end.
func (v Value) Append(elements ...Value) Value {
	var out strings.Builder
	out.WriteString(string(v[:len(v)-1]))
	for i, element := range elements {
		if i > 0 || !v.IsEmpty() {
			out.WriteByte(',')
		}
		out.WriteString(string(element))
	}
	out.WriteByte(']')
	return Value(out.String())
}

// Set returns the object v with the named member replaced or added at the end,
// or removed if member is absent. A v that is no object counts as an empty one.
func (v Value) Set(name string, member Value) Value {
	var out strings.Builder
	out.Grow(len(v) + len(name) + len(member) + 6)
	out.WriteByte('{')
	write := func(key, value Value) {
		if value == "" {
			return
		}
		if out.Len() > 1 {
			out.WriteByte(',')
		}
		out.WriteString(string(key))
		out.WriteByte(':')
		out.WriteString(string(value))
	}
	for key, value := range v.Members() {
		if key.Text() == name {
			value = member
			member = ""
		}
		write(key, value)
	}
	if member != "" {
		write(Marshal(name), member)
	}
	out.WriteByte('}')
	return Value(out.String())
}

// An Edit replaces Old, which must be a substring of the document itself and
// not merely equal to one, as every Value read from that document is.
type Edit struct{ Old, New Value }

// Splice returns doc with the edits made. They must not overlap.
func Splice(doc string, edits ...Edit) string {
	if len(edits) == 0 {
		return doc
	}
	slices.SortFunc(edits, func(a, b Edit) int { return offset(doc, a.Old) - offset(doc, b.Old) })
	var out strings.Builder
	out.Grow(len(doc))
	done := 0
	for _, edit := range edits {
		start := offset(doc, edit.Old)
		out.WriteString(doc[done:start])
		out.WriteString(string(edit.New))
		done = start + len(edit.Old)
	}
	out.WriteString(doc[done:])
	return out.String()
}

// offset returns where part starts in doc. It compares addresses, because
// searching for the text could find an equal value in another place.
func offset(doc string, part Value) int {
	at := reflect.ValueOf(part).Pointer() - reflect.ValueOf(doc).Pointer()
	if at > uintptr(len(doc)) {
		panic("rawjson: the edit is not part of the document")
	}
	return int(at)
}

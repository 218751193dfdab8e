package rawjson

import (
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// A Value is the text of one JSON value, or empty for a value that is absent.
type Value string

// IsString reports whether v is a string.
func (v Value) IsString() bool { return len(v) > 1 && v[0] == '"' }

// IsObject reports whether v is an object.
func (v Value) IsObject() bool { return v != "" && v[0] == '{' }

// IsArray reports whether v is an array.
func (v Value) IsArray() bool { return v != "" && v[0] == '[' }

// IsNull reports whether v is null or absent.
func (v Value) IsNull() bool { return v == "" || v == "null" }

// IsEmpty reports whether v is absent, null, "", [] or {}.
func (v Value) IsEmpty() bool {
	if v.IsObject() || v.IsArray() {
		return strings.TrimSpace(string(v[1:len(v)-1])) == ""
	}
	return v.IsNull() || v == `""`
}

// Body returns what stands between a string's quotes, still escaped.
func (v Value) Body() string {
	if !v.IsString() {
		return ""
	}
	return string(v[1 : len(v)-1])
}

// Text returns a string's text, nothing for null, and any other value as written.
func (v Value) Text() string {
	if v.IsString() || v.IsNull() {
		return Unescape(v.Body())
	}
	return string(v)
}

// Members yields an object's keys and values, and nothing for any other value.
func (v Value) Members() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		if !v.IsObject() {
			return
		}
		r := Reader{doc: string(v)}
		for key := range r.Object() {
			if !yield(key, r.Value()) {
				return
			}
		}
	}
}

// Elements yields an array's elements, and nothing for any other value.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.IsArray() {
			return
		}
		r := Reader{doc: string(v)}
		for range r.Array() {
			if !yield(r.Value()) {
				return
			}
		}
	}
}

// Get returns the first member of an object with that name. Where a repeated
// key could mislead, use [Reader.Fields].
func (v Value) Get(name string) Value {
	for key, member := range v.Members() {
		if key.Text() == name {
			return member
		}
	}
	return ""
}

// Unescape decodes the body of a JSON string. A broken escape stays as written.
func Unescape(body string) string {
	at := strings.IndexByte(body, '\\')
	if at < 0 {
		return body
	}
	var out strings.Builder
	out.Grow(len(body))
	for ; at >= 0; at = strings.IndexByte(body, '\\') {
		out.WriteString(body[:at])
		if at+1 < len(body) && shortEscapes[body[at+1]] != 0 {
			out.WriteByte(shortEscapes[body[at+1]])
			body = body[at+2:]
			continue
		}
		r, n := EscapeAt(body[at:])
		out.WriteRune(r)
		body = body[at+n:]
	}
	out.WriteString(body)
	return out.String()
}

// shortEscapes holds what each letter after a backslash stands for, or zero.
var shortEscapes = [256]byte{'n': '\n', '"': '"', '\\': '\\', '/': '/', 't': '\t', 'r': '\r', 'b': '\b', 'f': '\f'}

// EscapeAt decodes the escape that s starts with, and returns its length.
func EscapeAt(s string) (rune, int) {
	if len(s) > 1 && shortEscapes[s[1]] != 0 {
		return rune(shortEscapes[s[1]]), 2
	}
	first, ok := codeUnit(s)
	if !ok {
		return '\\', 1
	}
	if second, ok := codeUnit(s[6:]); ok {
		if r := utf16.DecodeRune(first, second); r != unicode.ReplacementChar {
			return r, 12
		}
	}
	return first, 6
}

func codeUnit(s string) (rune, bool) {
	if len(s) < 6 || s[:2] != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(s[2:6], 16, 16)
	return rune(n), err == nil
}

package chat

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// textFields always hold pieces of a text, even if two pieces are alike.
var textFields = []string{"content", "refusal", "reasoning", "reasoning_content", "reasoning_text", "thinking", "text", "summary"}

// message joins the deltas of this try into the message that the provider would have sent unstreamed.
func (s *stream) message() rawjson.Value {
	var deltas []rawjson.Value
	for r := rawjson.NewReader(string(s.deltas)); r.Peek() != 0; {
		deltas = append(deltas, r.Value())
	}
	return overlaid(emptyMessage, merged(deltas)).Set("role", `"assistant"`)
}

// overlaid returns an object with the members of another, other than those that are null.
func overlaid(object, top rawjson.Value) rawjson.Value {
	for key, member := range top.Members() {
		if !member.IsNull() {
			object = object.Set(key.Text(), member)
		}
	}
	return object
}

// A field is what the fragments of an object have under one key.
type field struct {
	key    rawjson.Value
	values []rawjson.Value // Empty values are left out.
	blank  rawjson.Value   // The field has this value if all were empty.
	labels int             // This many values repeat the one before, or stand beside a text.
}

// merged joins the fragments of an object.
func merged(fragments []rawjson.Value) rawjson.Value {
	if len(fragments) == 1 {
		return fragments[0]
	}
	var fields []*field
	byName := map[string]*field{}
	for _, fragment := range fragments {
		besideText := hasText(fragment)
		for key, member := range fragment.Members() {
			f := byName[key.Text()]
			if f == nil {
				f = &field{key: key, blank: member}
				byName[key.Text()] = f
				fields = append(fields, f)
			}
			f.add(member, besideText)
		}
	}
	var members []string
	for _, f := range fields {
		members = append(members, string(f.key+":"+f.whole()))
	}
	return rawjson.Value("{" + strings.Join(members, ",") + "}")
}

func hasText(fragment rawjson.Value) bool {
	for key, member := range fragment.Members() {
		if !member.IsEmpty() && slices.Contains(textFields, key.Text()) {
			return true
		}
	}
	return false
}

func (f *field) add(value rawjson.Value, besideText bool) {
	if value.IsEmpty() {
		return
	}
	if besideText || len(f.values) > 0 && value == f.values[len(f.values)-1] {
		f.labels++
	}
	f.values = append(f.values, value)
}

// whole returns the field's value. A string that mostly repeats itself or accompanies
// a text is a label, such as a channel or a format, and its last value counts. Other strings are pieces.
func (f *field) whole() rawjson.Value {
	if f.values == nil {
		return f.blank
	}
	last := f.values[len(f.values)-1]
	isLabel := 2*f.labels >= len(f.values) && !slices.Contains(textFields, f.key.Text())
	switch {
	case slices.ContainsFunc(f.values, rawjson.Value.IsArray):
		return mergedList(f.values)
	case last.IsObject():
		return merged(f.values)
	case isLabel, !last.IsString():
		return last
	}
	var text strings.Builder
	for _, piece := range f.values {
		text.WriteString(piece.Body())
	}
	return rawjson.Value(`"` + text.String() + `"`)
}

// mergedList joins lists, and the entries in them that are fragments of one.
func mergedList(lists []rawjson.Value) rawjson.Value {
	var entries [][]rawjson.Value
	latest := map[rawjson.Value]int{} // This is the place of the last entry with each index.
	for _, list := range lists {
		if list.IsString() { // Mistral streams its thinking as parts, and then its answer as strings.
			list = `[{"type":"text","text":` + list + "}]"
		}
		for entry := range list.Elements() {
			index := entry.Get("index")
			at, seen := latest[index]
			if !seen || !continues(entries[at], entry) {
				at = len(entries)
				latest[index] = at
				entries = append(entries, nil)
			}
			entries[at] = append(entries[at], entry)
		}
	}
	var whole []rawjson.Value
	for _, fragments := range entries {
		whole = append(whole, merged(fragments))
	}
	return rawjson.Array(whole...)
}

// continues reports whether next is more of an entry's text, or its signature. An entry of opaque data is whole by itself.
func continues(entry []rawjson.Value, next rawjson.Value) bool {
	first, last := entry[0], entry[len(entry)-1]
	differs := func(name string) bool {
		a, b := first.Get(name), next.Get(name)
		return !a.IsEmpty() && !b.IsEmpty() && a != b
	}
	if differs("type") || differs("id") || !first.Get("data").IsEmpty() || !next.Get("data").IsEmpty() {
		return false
	}
	if hasText(next) {
		return last.Get("signature").IsEmpty() // A signature ends its text.
	}
	return next.Get("signature") != "" || slices.ContainsFunc(textFields, func(name string) bool { return next.Get(name) != "" })
}

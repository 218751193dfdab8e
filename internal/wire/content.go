package wire

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// TextIn returns every string inside a value, a line each and still escaped.
// Encoded files are left out.
func TextIn(v rawjson.Value) string {
	if v.IsString() {
		return v.Body()
	}
	return strings.Join(appendStrings(nil, rawjson.NewReader(string(v))), `\n`)
}

func appendStrings(texts []string, r *rawjson.Reader) []string {
	switch r.Peek() {
	case '{':
		encoded := false
		for key := range r.Object() {
			switch key {
			case `"type"`:
				encoded = r.Value() == `"base64"`
			case `"encrypted_content"`, `"file_data"`, `"image_url"`, `"cache_control"`:
				r.Value()
			default:
				if key == `"data"` && encoded {
					r.Value()
				} else {
					texts = appendStrings(texts, r)
				}
			}
		}
	case '[':
		for range r.Array() {
			texts = appendStrings(texts, r)
		}
	default:
		if v := r.Value(); v.IsString() {
			texts = append(texts, v.Body())
		}
	}
	return texts
}

// Unplaced returns a part of a request that is neither the user's words nor a call's result.
func Unplaced(v rawjson.Value) core.Message {
	return core.Message{Kind: core.KindAttachment, Escaped: true, Text: TextIn(v)}
}

// Results returns a tool's result, given as a string or as parts: its text, and
// an attachment for the parts that are not text.
func Results(list []core.Message, id string, content rawjson.Value) []core.Message {
	result := core.Message{Kind: core.KindResult, ID: id, Escaped: true, Text: content.Body()}
	if content.IsObject() {
		result.Text = string(content)
		result.Escaped = false
	}
	var texts []string
	var others []core.Message
	for part := range content.Elements() {
		if kind := part.Get("type"); kind == `"text"` || kind == `"input_text"` {
			texts = append(texts, part.Get("text").Body())
		} else {
			others = append(others, Unplaced(part))
		}
	}
	if texts != nil {
		result.Text = strings.Join(texts, `\n`)
	}
	return append(append(list, result), others...)
}

// RefuseUnknownCall returns an error if a block or item of an unknown type could be a call.
func RefuseUnknownCall(kind string, v rawjson.Value) error {
	suspect := strings.HasSuffix(kind, "_call") || strings.HasSuffix(kind, "_use") || strings.HasSuffix(kind, "_request") || kind == ""
	for key := range v.Members() {
		switch rawjson.Fold(key.Text()) {
		case "input", "arguments", "action", "actions", "operation", "call_id":
			suspect = true
		}
	}
	if suspect {
		return fmt.Errorf("it has a call of the unknown kind %.60q", kind)
	}
	return nil
}

// ErrOrder is returned for a stream whose events do not fit together.
var ErrOrder = errors.New("its events are out of order")

// MaxParts is how many calls, blocks or items one reply may have.
const MaxParts = 4096

// ErrManyCalls is returned for more calls than that.
var ErrManyCalls = fmt.Errorf("it has more than the limit of %d calls", MaxParts)

// Pick returns the named members of an object, in the order of names. A name that is repeated, or in another letter case, is an error.
func Pick(v rawjson.Value, names ...string) ([]rawjson.Value, error) {
	members := make([]rawjson.Value, len(names))
	r := rawjson.NewReader(string(v))
	for name := range r.Fields(names...) {
		for i := range names {
			if names[i] == name {
				members[i] = r.Value()
			}
		}
	}
	return members, r.End()
}

// ForcesCall reports whether a tool choice leaves the model no way to answer in text.
// Providers have many words for that, so any choice counts that is not known to be free.
func ForcesCall(choice rawjson.Value) bool {
	if choice.IsEmpty() {
		return false
	}
	mode := cmp.Or(choice.Get("allowed_tools").Get("mode"), choice.Get("mode"), choice.Get("type"), choice)
	switch strings.ToLower(mode.Text()) {
	case "auto", "none", "validated":
		return false
	}
	return true
}

// IsThought reports whether a part of a message is reasoning, and has no document or citation inside.
func IsThought(part rawjson.Value) bool {
	kind := part.Get("type").Text()
	for inner := range part.Get(kind).Elements() {
		if inner.Get("type") != `"text"` {
			return false
		}
	}
	return hasWord(kind, "thinking", "reasoning", "thought")
}

package wire

import (
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// Pieces is the body of a request to the model. A retry adds little to a history
// that may be megabytes long, so the pieces are sent in turn and never joined.
type Pieces struct {
	Before string // This is the start of [Request.Body].
	New    string
	After  string // This is the end of [Request.Body].
}

// Whole returns a body that is all new.
func Whole[Text ~string](body Text) Pieces { return Pieces{New: string(body)} }

// Len returns the body's length in bytes.
func (p Pieces) Len() int { return len(p.Before) + len(p.New) + len(p.After) }

func (p Pieces) String() string { return p.Before + p.New + p.After }

// Replace returns the body with another value in the place of old, which must have been read from it.
func (r *Request) Replace(old, value rawjson.Value) Pieces {
	before, after := rawjson.Around(r.Body, old)
	return Pieces{before, string(value), after}
}

// Extend returns the body with more elements at the end of list, an array that must have been read from it.
func (r *Request) Extend(list rawjson.Value, added []rawjson.Value) Pieces {
	end := strings.TrimPrefix(string(rawjson.Array(added...)), "[")
	if len(added) > 0 && !list.IsEmpty() {
		end = "," + end
	}
	return r.Replace(list[len(list)-1:], rawjson.Value(end))
}

package wire

import (
	"slices"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// MaxElements limits the elements of all of a request's arrays, because an element of two bytes can cost a whole message in memory.
const MaxElements = 500_000

// Reader returns a reader of the request's body.
func (r *Request) Reader() *rawjson.Reader {
	reader := rawjson.NewReader(r.Body)
	reader.MaxElements = MaxElements
	return reader
}

// MakeRoom grows Messages, when it is nearly full, for as many as the rest of
// the body will hold if it is like the bytes read so far. Growing by small
// steps would cost a request of many short messages more than reading it.
func (r *Request) MakeRoom(read int) {
	const spare, mostGrowth = 4, 64
	if have := len(r.Messages); cap(r.Messages)-have < spare {
		expected := float64(have) * float64(len(r.Body)-read) / float64(read+1)
		r.Messages = slices.Grow(r.Messages, min(int(expected*1.1), mostGrowth*have)+2*spare)
	}
}

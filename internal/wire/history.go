package wire

import (
	"slices"

	"github.com/argfence/argfence/internal/core"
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

// A History is what has been read of the list in which a request has its conversation.
// Its texts may be copies from an earlier request, so none can be the old value of a [rawjson.Edit].
type History struct {
	Messages []core.Message
	// Asides are the parts that mean more than their messages, such as a tool that
	// joins in mid-conversation. The dialect acts on them once it has read the list.
	Asides []rawjson.Value
}

// Add appends messages.
func (h *History) Add(messages ...core.Message) { h.Messages = append(h.Messages, messages...) }

// SetAside appends to the asides.
func (h *History) SetAside(v rawjson.Value) { h.Asides = append(h.Asides, v) }

// An ElementReader reads one element of a history's list, and appends what it holds. That must depend on
// the element's text alone, since [Known] uses it again for the same text. So it is a function, never a method.
type ElementReader func(*History, *rawjson.Reader)

// ReadHistory reads the list at which the reader stands, and returns it and its last element. Known may be nil.
func (r *Request) ReadHistory(reader *rawjson.Reader, known *Known, read ElementReader) (list, last rawjson.Value) {
	l := listReader{history: &r.History, reader: reader, read: read, first: reader.Mark(), known: known}
	list = reader.Span(func() {
		for range reader.Array() {
			l.skipKnown()
			l.makeRoom(0)
			last = reader.Span(func() { read(l.history, reader) })
		}
	})
	return list, last
}

// A listReader reads one history.
type listReader struct {
	history *History
	reader  *rawjson.Reader
	read    ElementReader
	first   rawjson.Mark // where the list starts

	known    *Known
	isInRun  bool // The reader is inside a run that is not known.
	runStart rawjson.Mark
	runKey   runKey
}

// makeRoom grows the messages, if a few more than needed would not fit, for as many as the
// rest of the body will hold if it is like the list so far. Growing by small steps would
// cost a request of many short messages more than reading it.
func (l *listReader) makeRoom(needed int) {
	const spare, mostGrowth = 4, 128
	const shortestUsual = 64 // bytes of the body for each message
	messages := l.history.Messages
	if cap(messages)-len(messages) >= needed+spare {
		return
	}
	have := len(messages) + needed
	rest := len(l.reader.Rest())
	expected := float64(have) * float64(rest) / float64(len(l.reader.Since(l.first).Text))
	// The rest may be one long text, so the room is never much larger than it.
	room := min(int(expected*1.1), mostGrowth*have, rest/shortestUsual)
	l.history.Messages = slices.Grow(messages, needed+room+2*spare)
}

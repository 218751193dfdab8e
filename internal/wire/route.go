package wire

import (
	"io"
	"iter"

	"github.com/argfence/argfence/internal/plumbing/sse"
)

// A Route says what the proxy does with a request's method and path.
type Route struct {
	// API reads the request if it is judged, and gives errors their shape in any case.
	// It carries whatever the path says that the body does not, such as whether to stream.
	API      API
	Handling Handling
	// Advice names what to use instead of a refused route.
	Advice string
}

// A Handling is what becomes of a request.
type Handling int

// The handlings. The zero value refuses.
const (
	Refuse       Handling = iota // The route could return a call, and argfence cannot judge it.
	Judge                        // The route's calls are held and judged.
	Relay                        // The route cannot return a call.
	RelayToModel                 // The route cannot return a call, but a model reads the request, so approval codes are removed.
)

// A Framing is how an API's streams are cut into events. Whatever the framing,
// each event is written anew, so a client cannot cut the stream in another way than the judge did.
type Framing struct {
	ContentType string
	// Read yields the events of r, or a final error. For an event over limit bytes, that is [sse.ErrTooLong].
	Read func(r io.Reader, limit int) iter.Seq2[sse.Event, error]
	// Append appends an event's wire form to b.
	Append func(event sse.Event, b []byte) []byte
	// ReadsPlain says that a plain reply is also a stream of one event. A client that asked
	// for a stream then reads any reply as one, whatever its Content-Type, and so does the proxy.
	ReadsPlain bool
}

// A Framed API does not stream server-sent events.
type Framed interface{ Framing() Framing }

// FramingOf returns the framing of an API's streams.
func FramingOf(api API) Framing {
	if framed, ok := api.(Framed); ok {
		return framed.Framing()
	}
	return Framing{ContentType: "text/event-stream", Read: sse.Read, Append: sse.Event.Append}
}

// An ErrorHeaded API names an error's kind in the answer's headers.
type ErrorHeaded interface {
	ErrorHeaders(*Error) map[string]string
}

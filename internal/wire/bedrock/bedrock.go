// Package bedrock speaks Amazon Bedrock's Converse and ConverseStream.
//
// Reasoning is signed together with all that precedes it. So once argfence has
// changed anything in a reply, or asked again, it leaves out the reasoning that follows.
package bedrock

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

// API is the Converse dialect, with what a request's path says.
type API struct {
	Stream bool
	Stored bool // The model's id names a stored prompt.
}

type exchange struct {
	wire.Engine[*block]

	messages, last rawjson.Value // These are the request's array and its last message, within its body.
	takesCalls     bool          // Bedrock accepts calls in a history only if tools are configured.
	systemTools    []string

	reply   rawjson.Value   // This is the last unstreamed reply.
	kept    []rawjson.Value // An unstreamed answer has these blocks before any that are held.
	spoke   bool
	changed bool // The client's message differs from the model's by now.
	stream  stream
}

// Name implements [wire.API].
func (API) Name() string { return "bedrock" }

var errorTypes = map[int]string{
	http.StatusForbidden: "AccessDeniedException", http.StatusNotFound: "ResourceNotFoundException",
	http.StatusServiceUnavailable: "ServiceUnavailableException",
}

// ErrorHeaders implements [wire.ErrorHeaded].
func (API) ErrorHeaders(e *wire.Error) map[string]string {
	kind := "ValidationException"
	if e.Status >= http.StatusInternalServerError {
		kind = "InternalServerException"
	}
	return map[string]string{"X-Amzn-Errortype": cmp.Or(errorTypes[e.Status], kind)}
}

// ErrorBody implements [wire.API]. SDKs would take a member named "code" for the exception's type.
func (API) ErrorBody(e *wire.Error) string {
	return string(rawjson.Marshal(map[string]string{"message": e.Message, "argfence_code": e.Code}).Set("argfence", e.Report))
}

// ErrorEvent implements [wire.API]. A stream has no exception for denied access.
func (api API) ErrorEvent(e *wire.Error) sse.Event {
	kind := "validationException"
	if e.Status >= http.StatusInternalServerError {
		kind = "internalServerException"
	}
	return sse.Event{Name: exception + kind, Data: api.ErrorBody(e)}
}

// KeepAlive returns an event of a type that Bedrock does not have, because it has no ping and SDKs allow for new types.
func (*exchange) KeepAlive() string {
	return string(API{}.Framing().Append(sse.Event{Name: "keepAlive", Data: "{}"}, nil))
}

var errUnion = errors.New("it has a block or a tool of several kinds at once")

// readUnion reads an object that may have only one member that is not null. It calls read for that member's value.
func readUnion(r *rawjson.Reader, read func(kind string)) {
	seen := false
	for key := range r.Object() {
		switch {
		case r.Peek() == 'n':
			r.Value()
		case seen:
			r.Fail(errUnion)
		default:
			seen = true
			read(key.Text())
		}
	}
}

// union returns the one member of such an object.
func union(v rawjson.Value) (kind string, member rawjson.Value, err error) {
	r := rawjson.NewReader(string(cmp.Or(v, "null")))
	readUnion(r, func(name string) {
		kind = name
		member = r.Value()
	})
	return kind, member, r.End()
}

// pick is [wire.Pick] for an object that may be absent.
func pick(v rawjson.Value, names ...string) ([]rawjson.Value, error) {
	return wire.Pick(cmp.Or(v, "null"), names...)
}

// Package gemini speaks Google's generateContent API, on the Developer API and on Vertex.
//
// The API is protobuf in JSON's clothes. So each field has two spellings, a list of one may
// stand without its brackets, and null means absent. Calls often have no ids.
package gemini

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

// A Delivery is how the path asks for the reply.
type Delivery int

// The deliveries.
const (
	Whole  Delivery = iota // The reply is one JSON object.
	Events                 // The reply is a stream of server-sent events.
	List                   // The reply is a JSON array of chunks, which argfence reads whole.
)

// API is the generateContent dialect.
type API struct {
	Delivery Delivery
	ByOrder  bool // Results are trusted to come in their calls' order. Only the scorecard sets this.
}

type exchange struct {
	wire.Engine[*part]

	delivery Delivery
	contents rawjson.Value // the request's history, within its body
	tying    wire.Tying

	candidates []*candidate // These are kept over all tries, in the order of their first chunks.
	try        try
}

// Name implements [wire.API].
func (API) Name() string { return "gemini" }

var statuses = map[int]string{
	http.StatusBadRequest: "INVALID_ARGUMENT", http.StatusUnauthorized: "UNAUTHENTICATED", http.StatusForbidden: "PERMISSION_DENIED",
	http.StatusNotFound: "NOT_FOUND", http.StatusRequestTimeout: "DEADLINE_EXCEEDED", http.StatusRequestEntityTooLarge: "INVALID_ARGUMENT",
	http.StatusUpgradeRequired: "UNIMPLEMENTED", http.StatusBadGateway: "UNAVAILABLE", http.StatusServiceUnavailable: "UNAVAILABLE",
}

// ErrorBody implements [wire.API].
func (API) ErrorBody(e *wire.Error) string {
	info := map[string]string{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "domain": "argfence", "reason": e.Code}
	body := rawjson.Marshal(map[string]any{"code": e.Status, "message": e.Message, "status": cmp.Or(statuses[e.Status], "INTERNAL"), "details": []any{info}})
	return `{"error":` + string(body.Set("argfence", e.Report)) + "}"
}

const errorEvent = "error"

// ErrorEvent implements [wire.API].
func (api API) ErrorEvent(e *wire.Error) sse.Event {
	return sse.Event{Name: errorEvent, Data: api.ErrorBody(e)}
}

// Framing implements [wire.Framed].
func (API) Framing() wire.Framing {
	return wire.Framing{ContentType: "text/event-stream", Read: sse.Read, Append: appendEvent}
}

// appendEvent writes an event on one line, since the JavaScript SDK reads no more.
// An error goes bare, as Google sends it: inside an event, that SDK would not raise it.
func appendEvent(e sse.Event, b []byte) []byte {
	if e.Name != errorEvent {
		b = append(b, "data: "...)
	}
	b = append(b, strings.ReplaceAll(e.Data, "\n", " ")...)
	return append(b, "\n\n"...)
}

// KeepAlive returns blank lines, because Google's SDKs fail on a comment.
func (*exchange) KeepAlive() string { return "\n\n" }

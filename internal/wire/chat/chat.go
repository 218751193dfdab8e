// Package chat speaks OpenAI's Chat Completions API, and the variants of it that
// compatible servers speak.
package chat

import (
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

// API is the Chat Completions dialect.
type API struct{}

type exchange struct {
	wire.Engine[*wire.Part] // Only calls are parts, since a choice has one text.

	model    rawjson.Value
	messages rawjson.Value // the request's array, within body
	usage    bool          // the client wants a usage chunk

	reply reply // the last unstreamed one

	restored rawjson.Value // This is the provider's state for calls that a user approved. See [exchange.State].
	stream   stream        // the state of a streamed one
}

// Name implements [wire.API].
func (API) Name() string { return "chat" }

// ErrorBody implements [wire.API].
func (API) ErrorBody(e *wire.Error) string {
	kind := "invalid_request_error"
	switch {
	case e.Status >= 500:
		kind = "server_error"
	case e.Report != "":
		kind = "argfence_refusal"
	}
	body := rawjson.Marshal(map[string]any{"message": e.Message, "type": kind, "param": nil, "code": e.Code})
	return `{"error":` + string(body.Set("argfence", e.Report)) + "}"
}

// ErrorEvent implements [wire.API].
func (api API) ErrorEvent(e *wire.Error) sse.Event { return sse.Event{Data: api.ErrorBody(e)} }

// KeepAlive returns a comment. It has no blank line after it, which some SDK
// versions take for an empty event and fail to parse.
func (*exchange) KeepAlive() string { return ": argfence is holding a call\n" }

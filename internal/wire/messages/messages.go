// Package messages speaks Anthropic's Messages API.
//
// A thinking block is signed together with all that precedes it. So once
// argfence has changed anything in a reply, or asked again, it leaves out the
// thinking that follows: the provider would reject it on the next turn.
package messages

import (
	"net/http"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

// API is the Messages dialect.
type API struct{}

type exchange struct {
	wire.Engine[*block]

	model    rawjson.Value
	messages rawjson.Value // the request's array, within its body
	thread   rawjson.Value

	message rawjson.Value   // the last reply, without its content if it was streamed
	sent    []rawjson.Value // The client gets these blocks before any that are held.
	changed bool            // the client's message differs from the model's by now
	stream  stream
}

// Name implements [wire.API].
func (API) Name() string { return "messages" }

// ErrorBody implements [wire.API].
func (API) ErrorBody(e *wire.Error) string {
	kind, ok := map[int]string{
		http.StatusBadRequest: "invalid_request_error", http.StatusUnauthorized: "authentication_error",
		http.StatusForbidden: "permission_error", http.StatusNotFound: "not_found_error",
		http.StatusRequestEntityTooLarge: "request_too_large", http.StatusUpgradeRequired: "invalid_request_error",
	}[e.Status]
	if !ok {
		kind = "api_error"
	}
	body := rawjson.Marshal(map[string]any{"type": kind, "message": e.Message, "details": map[string]string{"error_code": e.Code}})
	return `{"type":"error","error":` + string(body.Set("argfence", e.Report)) + "}"
}

// ErrorEvent implements [wire.API].
func (api API) ErrorEvent(e *wire.Error) sse.Event {
	return sse.Event{Name: "error", Data: api.ErrorBody(e)}
}

func (*exchange) KeepAlive() string { return "event: ping\ndata: {\"type\":\"ping\"}\n\n" }

func (x *exchange) Parent() string { return x.thread.Get("previous_message_id").Text() }

// Resume asks the client for the whole history if the provider's thread is
// unknown or differs from it. The SDK's helper resends on exactly this error.
func (x *exchange) Resume(last *wire.Memo) error {
	if last == nil {
		return &wire.Error{Status: http.StatusNotFound, Code: "thread_not_found", Message: "argfence does not hold this thread; send the whole conversation again."}
	}
	return nil
}

func (x *exchange) Memo(o wire.Outcome) (string, wire.Memo) {
	if x.thread.IsNull() || o.Changed || x.changed {
		return "", wire.Memo{}
	}
	memo := wire.Memo{Parent: x.Parent(), Tools: x.Req.Tools, Messages: x.Req.Messages}
	for _, b := range x.Parts {
		if isProviderResult(b.kind) {
			memo.Messages = append(memo.Messages, wire.Unplaced(b.raw))
		}
	}
	for _, call := range o.Calls {
		memo.Messages = append(memo.Messages, core.Called(call.Call))
	}
	return x.message.Get("id").Text(), memo
}

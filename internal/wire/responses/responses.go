// Package responses speaks OpenAI's Responses API.
package responses

import (
	"cmp"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/chat"
)

// API is the Responses dialect. Its error bodies are those of Chat Completions.
type API struct{ chat.API }

type exchange struct {
	wire.Engine[*item]

	body         string // as the client sent it
	model        rawjson.Value
	given        rawjson.Value // This is the client's own input, if it had to be repaired.
	input        rawjson.Value // This is the input as it is sent upstream.
	previous     string        // the client's previous_response_id
	upstream     string        // the provider's id for it
	conversation string
	unstored     bool // The request has "store": false.
	hostedShell  bool
	inContainer  map[string]bool // the ids of the input's calls that say that they ran in a container
	touched      bool            // the input holds an item that argfence made or changed
	lasting      []core.Tool     // Items of the history added these tools.

	id              rawjson.Value   // The client knows the response by this id.
	response        rawjson.Value   // the last reply
	sent            []rawjson.Value // The client gets these items before any that are held.
	itemsKey        string          // part of each id that argfence gives an item
	reasoningEdited bool            // the filter changed some reasoning
	delayed         []rawjson.Value // events that close the last streamed text
	stream          stream
	sequence        atomic.Int64 // This is the next event's number. It is atomic because the keep-alive timer reads it.
}

// Name implements [wire.API].
func (API) Name() string { return "responses" }

// ErrorEvent implements [wire.API]. The API puts an error's fields at the top, and SDKs raise on a nested one.
func (api API) ErrorEvent(e *wire.Error) sse.Event {
	body := rawjson.Value(api.ErrorBody(e)).Set("type", `"error"`).Set("code", rawjson.Marshal(e.Code)).
		Set("message", rawjson.Marshal(e.Message)).Set("param", "null").Set("sequence_number", "0")
	return sse.Event{Name: "error", Data: string(body)}
}

// KeepAlive returns an event once the response has begun, since Codex ignores comments.
func (x *exchange) KeepAlive() string {
	next := x.sequence.Load()
	if next == 0 {
		return ": argfence is waiting\n"
	}
	return "event: keepalive\ndata: {\"type\":\"keepalive\",\"sequence_number\":" + strconv.FormatInt(next-1, 10) + "}\n\n"
}

// state says how the provider's history differs from the client's: by its id for the response,
// if it has one, and by the items that it must get first, such as the results of refused calls.
func state(upstream string, owed []rawjson.Value) rawjson.Value {
	return `{"Upstream":` + rawjson.Marshal(upstream) + `,"Owed":` + rawjson.Array(owed...) + "}"
}

func (x *exchange) Parent() string {
	if x.conversation != "" {
		return "conversation " + x.conversation
	}
	return x.previous
}

func (x *exchange) Resume(last *wire.Memo) error {
	if last == nil {
		return nil
	}
	x.lasting = append(x.lasting, last.Tools...)
	if last.State.IsNull() {
		return nil
	}
	body := rawjson.Value(x.Req.Body)
	x.upstream = last.State.Get("Upstream").Text()
	if x.conversation == "" && x.upstream != x.previous {
		body = body.Set("previous_response_id", "")
		if x.upstream != "" {
			body = body.Set("previous_response_id", rawjson.Marshal(x.upstream))
		}
	}
	if owed := last.State.Get("Owed"); !owed.IsEmpty() {
		x.input = owed.Append(slices.Collect(x.inputItems().Elements())...)
		body = body.Set("input", x.input)
	}
	x.Req.Body = string(body)
	return nil
}

func (x *exchange) inputItems() rawjson.Value {
	if x.input.IsString() {
		return rawjson.Array(`{"role":"user","content":` + x.input + "}")
	}
	if !x.input.IsArray() {
		return "[]"
	}
	return x.input
}

// maxCarried bounds what is kept of a request that carries its own history. Such
// a client rarely continues by id; if it does, the history counts as never seen.
const maxCarried = 16 << 10

func (x *exchange) Memo(o wire.Outcome) (string, wire.Memo) {
	key := x.id.Text()
	if x.conversation != "" {
		key = x.Parent()
	} else if x.unstored {
		return "", wire.Memo{}
	}
	upstream, owed := x.response.Get("id").Text(), x.owed(o)
	if x.Turn == nil { // argfence answered by itself, so the provider has seen none of this.
		upstream = x.upstream
		owed = slices.Collect(x.inputItems().Elements())
	}
	owed = append(owed, x.unknownUpstream(o)...)
	memo := wire.Memo{Parent: x.previous, Shared: x.conversation != "", Messages: x.Req.Messages, Tools: x.lasting}
	if owed != nil || upstream != x.id.Text() {
		memo.State = state(upstream, owed)
	} else if x.Parent() == "" && len(x.Req.Body) > maxCarried && x.carriesHistory() {
		return "", wire.Memo{}
	}
	for _, raw := range x.sent {
		if isProviderItem(raw.Get("type").Text()) {
			memo.Messages = append(memo.Messages, providerResult(raw))
		}
	}
	memo.Messages = append(memo.Messages, core.Message{Kind: core.KindAssistant, Text: o.Addition(0, false)})
	for _, call := range o.Calls {
		memo.Messages = append(memo.Messages, core.Called(call.Call))
	}
	return key, memo
}

// Mending implements [wire.Mending]. The provider checks that a key may continue the
// response that a state names, so a state that names none is never shared.
func (x *exchange) Mending(o wire.Outcome, memo wire.Memo) rawjson.Value {
	upstream := memo.State.Get("Upstream").Text()
	switch {
	case upstream == "", memo.Shared: // A conversation's debts change with each request, so a copy would go stale.
		return ""
	case x.Turn == nil: // argfence made this response's id, so nobody can guess it.
		return memo.State
	}
	o.Feedback = nil // A provider's ids may be easy to guess, and the reasons quote the call.
	return state(upstream, x.owed(o))
}

// owed returns a result for each call that the provider's stored response has and the client does not get.
func (x *exchange) owed(o wire.Outcome) (results []rawjson.Value) {
	for _, it := range x.Parts {
		if it.IsCall && !slices.ContainsFunc(o.Calls, func(c wire.Call) bool { return c.Raw == it.Call.Raw && !x.isReissued(c) }) {
			results = append(results, refusal(it.Call, cmp.Or(o.Feedback[it.Call.ID], "argfence refused this call; it did not run."))...)
		}
	}
	return results
}

// unknownUpstream returns the calls that the client gets and the provider does not have.
func (x *exchange) unknownUpstream(o wire.Outcome) (calls []rawjson.Value) {
	if !x.altered(o) {
		return nil
	}
	for _, it := range x.closing(o) {
		if it.IsCall && (x.Turn == nil || x.isReissued(it.Call)) {
			calls = append(calls, it.raw)
		}
	}
	return detached(calls...)
}

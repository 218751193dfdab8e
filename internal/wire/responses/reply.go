package responses

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// An item is one output item of a reply.
type item struct {
	kind   string
	raw    rawjson.Value // as the client may have it, unless it is a call
	isCall bool
	call   wire.Call
	held   bool // it waits for the calls' verdicts

	index int  // in the client's numbering, unless it is held
	done  bool // it has arrived whole
	texts map[string]*text
}

// open adds an item. Everything from the first call on is held, so that the order is kept.
func (x *exchange) open(raw rawjson.Value) (*item, error) {
	if len(x.items) == wire.MaxParts {
		return nil, errors.New("it has too many output items")
	}
	it := &item{index: len(x.sent)}
	if err := x.fill(it, raw); err != nil {
		return nil, err
	}
	it.held = it.isCall || len(x.items) > 0 && x.items[len(x.items)-1].held
	if !it.held {
		x.sent = append(x.sent, raw)
	}
	x.items = append(x.items, it)
	return it, nil
}

// fill reads an item, which a stream gives twice: as it begins, and whole.
func (x *exchange) fill(it *item, raw rawjson.Value) error {
	r := rawjson.NewReader(string(raw))
	f := readFields(r)
	if err := r.End(); err != nil {
		return err
	}
	call, isCall := x.call(f)
	kind := f.kind.Text()
	if it.raw != "" && (kind != it.kind || isCall && !it.held) {
		return wire.ErrOrder
	}
	it.kind, it.raw, it.isCall, it.call = kind, raw, isCall, wire.Call{Call: call, Raw: raw}
	if _, runnable := callKinds[kind]; runnable || kind == "message" || kind == "reasoning" || isProviderItem(kind) {
		return nil
	}
	return wire.RefuseUnknownCall(kind, raw)
}

// complete finishes an item that has arrived whole.
func (x *exchange) complete(it *item) {
	it.done = true
	switch {
	case it.kind == "message":
		it.raw = rewrite(it.raw, func(part, written rawjson.Value) rawjson.Value { return x.finalText(it, part, written) })
	case it.kind == "reasoning":
		it.raw = x.inertReasoning(it.raw)
	case it.kind == "tool_search_output", it.kind == "additional_tools":
		x.addTools(it.raw)
	case isProviderItem(it.kind):
		x.request.Saw(rawjson.Value(`"` + providerResult(it.raw).Text + `"`))
	}
	if !it.held {
		x.sent[it.index] = it.raw
	}
}

// rewrite returns a message with the text of each part changed.
func rewrite(message rawjson.Value, change func(index, text rawjson.Value) rawjson.Value) rawjson.Value {
	var edits []rawjson.Edit
	i := 0
	for part := range message.Get("content").Elements() {
		if written := part.Get("text"); written.IsString() {
			if clean := change(rawjson.Marshal(i), written); clean != written {
				edits = append(edits, rawjson.Edit{Old: written, New: clean})
			}
		}
		i++
	}
	return rawjson.Value(rawjson.Splice(string(message), edits...))
}

func (x *exchange) ReadReply(body string) (*wire.Turn, error) {
	doc, err := rawjson.Parse(body)
	if err != nil {
		return nil, err
	}
	x.items, x.id = nil, ""
	return x.endTurn(doc, func(*item, bool) {})
}

// A response is the members of a whole response that argfence reads.
type response struct{ output, id, status, usage, failure rawjson.Value }

func readResponse(raw rawjson.Value) (r response, err error) {
	err = pick(raw, member{"output", &r.output}, member{"id", &r.id}, member{"status", &r.status}, member{"usage", &r.usage}, member{"error", &r.failure})
	return r, err
}

// withOutput returns a response that has these items alone. Some servers repeat the text, unfiltered, under output_text.
func withOutput(response rawjson.Value, items ...rawjson.Value) rawjson.Value {
	return response.Set("output", rawjson.Array(items...)).Set("output_text", "")
}

// endTurn reads a whole response. Each item that was not streamed to its end is given to late.
func (x *exchange) endTurn(raw rawjson.Value, late func(it *item, begun bool)) (*wire.Turn, error) {
	r, err := readResponse(raw)
	if err != nil {
		return nil, err
	}
	if !r.output.IsArray() && (!r.output.IsNull() || r.failure.IsNull() && len(x.items) == 0) {
		return nil, errors.New(`it has no "output"`)
	}
	for i, whole := range slices.Collect(r.output.Elements()) {
		begun := i < len(x.items)
		switch {
		case !begun:
			_, err = x.open(whole)
		case x.items[i].done:
			continue
		default:
			err = x.fill(x.items[i], whole)
		}
		if err != nil {
			return nil, err
		}
		x.complete(x.items[i])
		late(x.items[i], begun)
	}
	if slices.ContainsFunc(x.items, func(it *item) bool { return !it.done }) {
		return nil, wire.ErrCut
	}
	x.id, x.response = cmp.Or(x.id, r.id), raw
	x.turn = &wire.Turn{Usage: r.usage, Final: !r.status.IsNull() && r.status != `"completed"`, Edited: x.mused || x.request.Prose(0).Edited()}
	for _, it := range x.items {
		if it.isCall {
			x.turn.Calls = append(x.turn.Calls, it.call)
		}
		x.turn.Final = x.turn.Final || it.kind == "message" && x.request.JSON
	}
	return x.turn, nil
}

// altered reports whether the client's calls, in items or in text, differ from those that the provider stored.
func (x *exchange) altered(o wire.Outcome) bool {
	return o.Report != "" || x.turn == nil || o.Text[0] != ""
}

// isReissued reports whether a released call must become a new MCP approval request. The
// provider runs its own copy of such a call, which is unredacted or was already refused.
func (x *exchange) isReissued(c wire.Call) bool {
	return c.Raw.Get("type").Text() == "mcp_approval_request" && (x.turn == nil || c.Arguments != c.Raw.Get("arguments").Text())
}

// hasSent reports whether the client's response has an item of that type so far.
func (x *exchange) hasSent(kind rawjson.Value) bool {
	return slices.ContainsFunc(x.sent, func(raw rawjson.Value) bool { return raw.Get("type") == kind })
}

// closing returns the items that end the client's response: the notice, and
// what was held without the calls that may not run.
func (x *exchange) closing(o wire.Outcome) (items []*item) {
	if added := o.Addition(0, x.hasSent(`"message"`)); added != "" {
		part := `{"type":"output_text","annotations":[],"logprobs":[],"text":` + rawjson.Marshal(added) + "}"
		items = append(items, &item{kind: "message", raw: `{"type":"message","id":` + x.ownID("msg", 0) + `,"role":"assistant","status":"completed","content":[` + part + "]}"})
	} else if x.altered(o) && x.hasSent(`"reasoning"`) {
		// With no notice, an empty item tells mend that some reasoning may have lost its call.
		items = append(items, &item{kind: "reasoning", raw: `{"type":"reasoning","id":` + x.ownID("rs", 0) + `,"summary":[]}`})
	}
	released := func(c wire.Call) *item {
		raw := render(c)
		if x.isReissued(c) {
			raw = raw.Set("id", x.ownID("mcpr", len(items)))
		} else if x.altered(o) && raw.Get("type").Text() != "mcp_approval_request" {
			raw = raw.Set("id", x.ownID("fc", len(items)))
		}
		return &item{kind: raw.Get("type").Text(), raw: raw, isCall: true, call: c}
	}
	calls := o.Calls
	for _, it := range x.items {
		switch {
		case it.held && !it.isCall:
			items = append(items, it)
		case it.isCall && len(calls) > 0 && calls[0].Raw == it.call.Raw:
			items, calls = append(items, released(calls[0])), calls[1:]
		}
	}
	for _, approved := range calls {
		items = append(items, released(approved))
	}
	return items
}

// Approve gives the calls new ids: the provider may have stored the call, with its refusal, under its old id.
func (x *exchange) Approve(calls []wire.Call) {
	for i, c := range calls {
		if c.Raw.Get("call_id") != "" {
			calls[i].ID = wire.NewID("call_")
		}
	}
	x.id = rawjson.Marshal(wire.NewID("resp" + own))
	x.response = rawjson.Marshal(map[string]any{
		"id": x.id, "object": "response", "created_at": time.Now().Unix(), "status": "completed", "model": cmp.Or(x.model, `""`),
		"error": nil, "incomplete_details": nil, "parallel_tool_calls": true, "tool_choice": "auto", "tools": []any{}, "output": []any{},
		"usage": rawjson.Value(`{"input_tokens":0,"output_tokens":0,"total_tokens":0,"input_tokens_details":{"cached_tokens":0},"output_tokens_details":{"reasoning_tokens":0}}`),
	})
}

// final returns the client's response, once x.sent has all its items.
func (x *exchange) final(o wire.Outcome) rawjson.Value {
	doc := withOutput(x.response, x.sent...)
	if !o.Changed {
		return doc
	}
	return doc.Set("id", x.id).Set("argfence", o.Report).Set("usage", cmp.Or(o.Usage, doc.Get("usage")))
}

func (x *exchange) Reply(o wire.Outcome) string {
	for _, it := range x.closing(o) {
		x.sent = append(x.sent, it.raw)
	}
	if o.Text[0] != "" { // Clients may read the first message alone, so one whose text was all held is left out.
		x.sent = slices.DeleteFunc(x.sent, isBlank)
	}
	return string(x.final(o))
}

func isBlank(item rawjson.Value) bool {
	parts := slices.Collect(item.Get("content").Elements())
	return item.Get("type") == `"message"` && !slices.ContainsFunc(parts, func(part rawjson.Value) bool { return part.Get("text") != `""` })
}

func (x *exchange) Retry(feedback []string) string {
	var reply, results []rawjson.Value
	lost := false // the provider has no way to read some reasoning again
	for _, it := range x.items {
		raw := it.raw
		if it.isCall {
			raw, results, feedback = render(it.call), append(results, refusal(it.call, feedback[0])...), feedback[1:]
		}
		reply = append(reply, raw)
		lost = lost || it.kind == "reasoning" && x.unstored && raw.Get("encrypted_content").IsEmpty()
	}
	if lost {
		reply = detached(reply...)
	}
	return x.again(reply, results)
}

func (x *exchange) RetryInProse(said, told string) string {
	return x.again([]rawjson.Value{wire.TextMessage("assistant", said)}, []rawjson.Value{wire.TextMessage("user", told)})
}

// again returns the request with the model's reply, and the answers to it.
func (x *exchange) again(reply, results []rawjson.Value) string {
	x.stream.restart()
	if x.hasSent(`"message"`) {
		x.request.Prose(0).NewParagraph()
	}
	body := rawjson.Value(x.request.Body)
	if x.conversation != "" { // The provider has already added the input and the reply to it.
		return string(body.Set("input", rawjson.Array(results...)))
	}
	x.added = slices.Concat(x.added, reply, results)
	return string(body.Set("input", x.inputItems().Append(x.added...)))
}

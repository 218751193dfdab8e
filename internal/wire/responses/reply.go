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
	wire.Part
	kind string
	raw  rawjson.Value // This is filtered for the client, unless the item is a call.

	index int  // This is the client's index for the item, once it is sent.
	done  bool // it has arrived whole
	texts map[string]*text
}

// open adds an item to the reply.
func (x *exchange) open(raw rawjson.Value) (*item, error) {
	it := &item{index: len(x.sent)}
	if err := x.fill(it, raw); err != nil {
		return nil, err
	}
	if err := x.Add(it); err != nil {
		return nil, err
	}
	// The filter reads one text at a time, so a message that overlaps another waits for the end.
	if it.kind == "message" && slices.ContainsFunc(x.Parts[:len(x.Parts)-1], isOpenMessage) {
		it.Held = true
	}
	if !it.Held {
		x.sent = append(x.sent, raw)
	}
	return it, nil
}

func isOpenMessage(it *item) bool { return it.kind == "message" && !it.done }

// fill reads an item, which a stream gives twice: as it begins, and whole.
func (x *exchange) fill(it *item, raw rawjson.Value) error {
	r := rawjson.NewReader(string(raw))
	f := readFields(r)
	if err := r.End(); err != nil {
		return err
	}
	call, isCall := x.call(f)
	kind := f.kind.Text()
	if it.raw != "" && (kind != it.kind || isCall && !it.Held) {
		return wire.ErrOrder
	}
	it.kind = kind
	it.raw = raw
	it.IsCall = isCall
	it.Call = wire.Call{Call: call, Raw: raw}
	if _, runnable := callKinds[kind]; runnable || kind == "message" || kind == "reasoning" || isProviderItem(kind) {
		return nil
	}
	return wire.RefuseUnknownCall(kind, raw)
}

// complete finishes an item that has arrived whole.
func (x *exchange) complete(it *item) {
	it.done = true
	switch {
	case it.kind == "message" && !it.Held: // Held messages are filtered at the end, in their order.
		x.filter(it)
	case it.kind == "reasoning":
		it.raw = x.inertReasoning(it.raw)
	case it.kind == "tool_search_output", it.kind == "additional_tools":
		x.addTools(it.raw)
	case isProviderItem(it.kind):
		x.Req.Saw(rawjson.Value(`"` + providerResult(it.raw).Text + `"`))
	}
	if !it.Held {
		x.sent[it.index] = it.raw
	}
}

func (x *exchange) filter(message *item) {
	message.raw = rewrite(message.raw, func(part, written rawjson.Value) rawjson.Value { return x.finalText(message, part, written) })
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
	x.Parts = nil
	x.id = ""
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
	if !r.output.IsArray() && (!r.output.IsNull() || r.failure.IsNull() && len(x.Parts) == 0) {
		return nil, errors.New(`it has no "output"`)
	}
	streamed := x.Parts
	for i, whole := range slices.Collect(r.output.Elements()) {
		it := x.streamedAs(whole, i, streamed)
		begun := it != nil
		switch {
		case !begun:
			it, err = x.open(whole)
		case it.done:
			continue
		default:
			err = x.fill(it, whole)
		}
		if err != nil {
			return nil, err
		}
		x.complete(it)
		late(it, begun)
	}
	if slices.ContainsFunc(x.Parts, func(it *item) bool { return !it.done }) {
		return nil, wire.ErrCut
	}
	for _, it := range x.Parts {
		if it.Held && it.kind == "message" {
			x.filter(it)
		}
	}
	x.id = cmp.Or(x.id, r.id)
	x.response = raw
	turn := wire.Turn{Usage: r.usage, Final: !r.status.IsNull() && r.status != `"completed"`, Edited: x.reasoningEdited || x.Req.Prose(0).Edited()}
	for _, it := range x.Parts {
		turn.Final = turn.Final || it.kind == "message" && x.Req.JSON
	}
	return x.EndTurn(turn), nil
}

// altered reports whether the client's calls, in items or in text, differ from those that the provider stored.
func (x *exchange) altered(o wire.Outcome) bool {
	return o.Report != "" || x.Turn == nil || o.Text[0] != ""
}

// isReissued reports whether a released call must become a new MCP approval request. The
// provider runs its own copy of such a call, which is unredacted or was already refused.
func (x *exchange) isReissued(c wire.Call) bool {
	return c.Raw.Get("type").Text() == "mcp_approval_request" && (x.Turn == nil || c.Arguments != c.Raw.Get("arguments").Text())
}

// hasSent reports whether the client's response has an item of that type so far.
func (x *exchange) hasSent(kind rawjson.Value) bool {
	return slices.ContainsFunc(x.sent, func(raw rawjson.Value) bool { return raw.Get("type") == kind })
}

// closing returns the items that end the client's response: the notice, and
// what was held without the calls that may not run.
func (x *exchange) closing(o wire.Outcome) (items []*item) {
	joined := x.joinsNotice(o)
	hasOwnMessage := !joined && o.Addition(0, false) != ""
	if joined || !hasOwnMessage && x.altered(o) && x.hasSent(`"reasoning"`) {
		// The reply needs one of argfence's ids, by which a later request finds that it was changed. An empty item carries it.
		items = append(items, &item{kind: "reasoning", raw: `{"type":"reasoning","id":` + x.ownID("rs", 0) + `,"summary":[]}`})
	}
	for _, step := range x.Closing(o, 0, x.Spoke()) {
		switch step.Kind {
		case wire.AddText:
			if hasOwnMessage {
				items = append(items, x.ownMessage(step.Text))
			}
		case wire.PassPart:
			items = append(items, step.Part)
		case wire.ReleaseCall:
			items = append(items, x.released(step.Call, o, len(items)))
		case wire.DropCall:
		}
	}
	return items
}

func (x *exchange) ownMessage(text string) *item {
	part := `{"type":"output_text","annotations":[],"logprobs":[],"text":` + rawjson.Marshal(text) + "}"
	return &item{kind: "message", raw: `{"type":"message","id":` + x.ownID("msg", 0) + `,"role":"assistant","status":"completed","content":[` + part + "]}"}
}

// released returns a call as the nth closing item. It gets one of argfence's ids if the provider's copy of the reply differs.
func (x *exchange) released(c wire.Call, o wire.Outcome, n int) *item {
	raw := render(c)
	kind := raw.Get("type").Text()
	if x.isReissued(c) {
		raw = raw.Set("id", x.ownID("mcpr", n))
	} else if x.altered(o) && kind != "mcp_approval_request" {
		raw = raw.Set("id", x.ownID("fc", n))
	}
	return &item{Part: wire.Part{IsCall: true, Call: c}, kind: kind, raw: raw}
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

// final returns the client's response with these items.
func (x *exchange) final(o wire.Outcome, items []rawjson.Value) rawjson.Value {
	doc := withOutput(x.response, items...)
	if !o.Changed {
		return doc
	}
	return o.Stamp(doc.Set("id", x.id))
}

func (x *exchange) Reply(o wire.Outcome) string {
	items := x.items(o)
	if o.Text[0] != "" { // Clients may read the first message alone, so one whose text was all held is left out.
		items = slices.DeleteFunc(items, isBlank)
	}
	return string(x.final(o, items))
}

func isBlank(item rawjson.Value) bool {
	parts := slices.Collect(item.Get("content").Elements())
	return item.Get("type") == `"message"` && !slices.ContainsFunc(parts, func(part rawjson.Value) bool { return part.Get("text") != `""` })
}

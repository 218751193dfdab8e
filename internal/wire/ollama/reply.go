package ollama

import (
	"errors"
	"fmt"
	"slices"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/sse"
	"github.com/argfence/argfence/internal/wire"
)

// A chunk is one line of a stream. A plain reply has the same form.
type chunk struct {
	doc, message, content, thinking, reason, failure rawjson.Value
	calls                                            []wire.Call
	done                                             bool
}

func parseChunk(text string) (chunk, error) {
	doc, err := rawjson.Parse(text)
	if err != nil {
		return chunk{}, err
	}
	c := chunk{doc: doc}
	r := rawjson.NewReader(string(doc))
	for name := range r.Fields("message", "done", "done_reason", "error", "tool_calls", "choices", "messages") {
		switch name {
		case "message":
			c.message = r.Span(func() { c.readMessage(r) })
		case "done":
			c.done = r.Value() == "true"
		case "done_reason":
			c.reason = r.Value()
		case "error":
			c.failure = r.Value()
		default:
			refuseOddPlace(r, name)
		}
	}
	return c, r.End()
}

func (c *chunk) readMessage(r *rawjson.Reader) {
	for name := range r.Fields("content", "thinking", "tool_calls", "function_call") {
		switch name {
		case "content":
			c.content = readText(r, name)
		case "thinking":
			c.thinking = readText(r, name)
		case "tool_calls":
			for i := range r.Array() {
				if i == wire.MaxParts {
					r.Fail(wire.ErrManyCalls)
				}
				var call wire.Call
				call.Raw = r.Span(func() { call.Call = readCall(r) })
				c.calls = append(c.calls, call)
			}
		default:
			refuseOddPlace(r, name)
		}
	}
}

// readText reads a string, or nothing for null. Any other value would pass the filter by, and could hold a call.
func readText(r *rawjson.Reader, name string) rawjson.Value {
	text := r.Value()
	if text.IsString() {
		return text
	}
	if !text.IsNull() {
		r.Fail(fmt.Errorf("its %q is not a string", name))
	}
	return ""
}

// refuseOddPlace reads a member in which only another API has calls.
func refuseOddPlace(r *rawjson.Reader, name string) {
	if !r.Value().IsEmpty() {
		r.Fail(fmt.Errorf("it has %q where Ollama has none", name))
	}
}

// take holds a chunk's calls and filters its text. It returns the chunk as the client may have it, if not for its calls.
func (x *exchange) take(c chunk) (chunk, error) {
	for _, call := range c.calls {
		if err := x.Add(&wire.Part{IsCall: true, Call: call}); err != nil {
			return chunk{}, err
		}
	}
	x.content = append(x.content, c.content.Body()...)
	x.thinking = append(x.thinking, c.thinking.Body()...)
	pass := x.Req.Prose(0).Piece
	if c.done {
		pass = x.Req.Prose(0).Last
	}
	thinking := x.filterThinking(c)
	content := pass(wire.Join(c.content))
	if content.Body() == c.content.Body() && thinking.Body() == c.thinking.Body() {
		return c, nil
	}
	c.content = content
	c.thinking = thinking
	c.message = c.message.Set("role", `"assistant"`).Set("content", content).Set("thinking", thinking)
	c.doc = c.doc.Set("message", c.message).Set("logprobs", "") // The tokens would spell the text as it was.
	return c, nil
}

// filterThinking returns what may be sent now of the thinking, which ends where the answer begins.
func (x *exchange) filterThinking(c chunk) rawjson.Value {
	if !x.Req.Filters() || !x.midThought && c.thinking.Body() == "" {
		return c.thinking
	}
	x.midThought = !c.done && c.content.Body() == ""
	if x.midThought {
		return x.Req.Thought("").Piece(wire.Join(c.thinking))
	}
	return x.Req.Thought("").Last(wire.Join(c.thinking))
}

func (x *exchange) ReadReply(body string) (*wire.Turn, error) {
	c, err := parseChunk(body)
	if err != nil {
		return nil, err
	}
	if !c.message.IsObject() {
		return nil, errors.New(`it has no "message"`)
	}
	c.done = true
	x.last, err = x.take(c)
	if err != nil {
		return nil, err
	}
	turn := x.endTurn()
	turn.Edited = x.last.doc != c.doc
	return turn, nil
}

// ReadEvent passes text on. It holds the calls, which may stand in any chunk, and the chunk that ends the reply.
func (x *exchange) ReadEvent(event sse.Event, emit wire.Emit) (*wire.Turn, error) {
	c, err := parseChunk(event.Data)
	if err != nil {
		return nil, err
	}
	if !c.failure.IsEmpty() {
		return nil, &wire.UpstreamError{Event: sse.Event{Data: `{"error":` + string(c.failure) + "}"}}
	}
	c, err = x.take(c)
	if err != nil {
		return nil, err
	}
	x.spoke = x.spoke || c.content.Body() != ""
	switch {
	case !c.done && c.calls == nil:
		emit(sse.Event{Data: string(c.doc)})
	case c.content.Body() != "" || c.thinking.Body() != "" || !c.message.Get("images").IsEmpty():
		emit(x.event(c.message.Set("tool_calls", "")))
	}
	if !c.done {
		return nil, nil
	}
	x.last = c
	return x.endTurn(), nil
}

// counters are the members of a reply that say what it cost.
var counters = []rawjson.Value{
	`"total_duration"`, `"load_duration"`, `"prompt_eval_count"`, `"prompt_eval_cached_count"`, `"prompt_eval_duration"`, `"eval_count"`, `"eval_duration"`,
}

func (x *exchange) endTurn() *wire.Turn {
	usage := []byte("{")
	for key, member := range x.last.doc.Members() {
		if !slices.Contains(counters, key) {
			continue
		}
		if len(usage) > 1 {
			usage = append(usage, ',')
		}
		usage = append(usage, key+":"+member...)
	}
	return x.EndTurn(wire.Turn{Usage: rawjson.Value(usage) + "}", Final: x.last.reason == `"length"` || x.spoke && x.Req.Structured})
}

func (x *exchange) Approve([]wire.Call) {
	x.last = chunk{message: emptyMessage, doc: x.envelope(emptyMessage).Set("done", "true").Set("done_reason", `"stop"`)}
}

func (x *exchange) Reply(o wire.Outcome) string {
	text, calls := x.closing(o, x.last.content.Body() != "")
	return x.ending(o, x.last.message.Set("content", wire.Join(x.last.content, text)).Set("tool_calls", calls))
}

// Finish sends all the calls in one chunk, since some applications keep only the last chunk that has any.
func (x *exchange) Finish(o wire.Outcome, emit wire.Emit) {
	text, calls := x.closing(o, x.spoke)
	if text != "" {
		emit(x.event(`{"role":"assistant","content":` + text + "}"))
	}
	if calls != "" {
		emit(x.event(`{"role":"assistant","content":"","tool_calls":` + calls + "}"))
	}
	emit(sse.Event{Data: x.ending(o, emptyMessage)})
}

// ending returns the last chunk with another message, the outcome's report, and the cost of all tries.
func (x *exchange) ending(o wire.Outcome, message rawjson.Value) string {
	doc := x.last.doc.Set("message", message).Set("argfence", o.Report)
	for key, sum := range o.Usage.Members() {
		doc = doc.Set(key.Text(), sum)
	}
	return string(doc)
}

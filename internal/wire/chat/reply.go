package chat

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// A reply is a completion, or one chunk of a streamed one.
type reply struct {
	doc, id, usage, failure rawjson.Value
	choices                 []choice
	hasChoices              bool
}

type choice struct {
	raw, message, finish rawjson.Value // message is the delta, in a chunk
	index                int
	calls                []piece
}

// A piece is a call or a part of one.
type piece struct {
	callJSON
	raw    rawjson.Value
	legacy bool
}

// parseReply reads a completion or a chunk, whose calls stand under carrier.
func parseReply(text, carrier string) (reply, error) {
	doc, err := rawjson.Parse(text)
	if err != nil {
		return reply{}, err
	}
	p := reply{doc: doc}
	r := rawjson.NewReader(string(doc))
	for name := range r.Fields("id", "choices", "usage", "error") {
		switch name {
		case "id":
			p.id = r.Value()
		case "usage":
			p.usage = r.Value()
		case "error":
			p.failure = r.Value()
		case "choices":
			p.hasChoices = true
			for i := range r.Array() {
				c := choice{index: i}
				c.raw = r.Span(func() { c.read(r, carrier) })
				p.choices = append(p.choices, c)
			}
		}
	}
	if err := r.End(); err != nil {
		return reply{}, err
	}
	if !p.hasChoices && p.failure.IsNull() && p.usage.IsNull() {
		return reply{}, errors.New(`it has no "choices"`)
	}
	return p, nil
}

func (c *choice) read(r *rawjson.Reader, carrier string) {
	for name := range r.Fields("index", "delta", "message", "finish_reason") {
		switch name {
		case "finish_reason":
			c.finish = r.Value()
		case "index":
			if index, err := strconv.Atoi(string(r.Value())); err == nil && carrier == "delta" {
				c.index = index
			}
		case carrier:
			c.message = r.Span(func() { c.calls = readPieces(r) })
		default:
			if len(readPieces(r)) > 0 {
				r.Fail(errors.New("a tool call stands under " + strconv.Quote(name)))
			}
		}
	}
}

// readPieces reads a message or a delta and returns its calls.
func readPieces(r *rawjson.Reader) (pieces []piece) {
	read := func(legacy bool) {
		p := piece{legacy: legacy}
		p.raw = r.Span(func() { p.callJSON = readCall(r) })
		if err := p.check(); err != nil && (!legacy || p.payloads > 0) {
			r.Fail(err)
		}
		if legacy && p.payloads > 0 {
			r.Fail(errors.New("a function_call can be read in more than one way"))
		}
		if !p.raw.IsEmpty() {
			pieces = append(pieces, p)
		}
	}
	for name := range r.Fields("tool_calls", "function_call") {
		if name == "function_call" {
			read(true)
			continue
		}
		for range r.Array() {
			read(false)
		}
	}
	return pieces
}

func (x *exchange) ReadReply(body string) (*wire.Turn, error) {
	p, err := parseReply(body, "message")
	if err != nil {
		return nil, err
	}
	x.reply, x.turn = p, &wire.Turn{Usage: p.usage, Final: len(p.choices) > 1}
	for i, c := range p.choices {
		clean := (&musing{choice: c.index}).filter(&x.request, c.message, true)
		clean = filtered(clean, x.request.Prose(c.index).Last)
		if clean != c.message {
			p.choices[i].message, x.turn.Edited = clean, true
		}
		x.turn.Final = x.turn.Final || isCutShort(c.finish)
		for _, piece := range c.calls {
			x.turn.Calls = append(x.turn.Calls, wire.Call{Call: piece.call(), Choice: c.index, Raw: piece.raw})
		}
	}
	return x.turn, nil
}

func (x *exchange) Reply(o wire.Outcome) string {
	p := x.reply
	var choices []rawjson.Value
	for _, c := range p.choices {
		message := withCalls(c.message, o.Calls, c.index)
		content := message.Get("content")
		if added := o.Addition(c.index, content.Body() != ""); added != "" {
			message = message.Set("content", withText(content, added))
		}
		choices = append(choices, c.raw.Set("message", message).Set("finish_reason", finishReason(c.finish, o.Calls, c.index)))
	}
	doc := p.doc.Set("choices", rawjson.Array(choices...)).Set("argfence", o.Report)
	if o.Usage != "" {
		doc = doc.Set("usage", o.Usage)
	}
	return string(doc)
}

const noUsage = `{"prompt_tokens":0,"completion_tokens":0,"total_tokens":0}`

func (x *exchange) Approve([]wire.Call) {
	x.reply.doc = x.envelope("chat.completion").Set("usage", noUsage)
	x.reply.choices = []choice{{raw: `{"index":0,"logprobs":null}`, message: `{"role":"assistant","content":null}`}}
}

// envelope returns the top of a reply that argfence makes itself.
func (x *exchange) envelope(object string) rawjson.Value {
	return rawjson.Marshal(map[string]any{
		"id": wire.NewID("chatcmpl-"), "object": object, "created": time.Now().Unix(), "model": cmp.Or(x.model, `""`),
	})
}

// filtered returns a message or a delta with its text passed through filter.
func filtered(message rawjson.Value, filter func(rawjson.Value) rawjson.Value) rawjson.Value {
	var edits []rawjson.Edit
	edit := func(text rawjson.Value) {
		if clean := filter(text); clean != text {
			edits = append(edits, rawjson.Edit{Old: text, New: clean})
		}
	}
	content := message.Get("content")
	edit(content)
	for part := range content.Elements() {
		edit(part.Get("text"))
	}
	return rawjson.Value(rawjson.Splice(string(message), edits...))
}

func withText(content rawjson.Value, text string) rawjson.Value {
	if content.IsArray() {
		return content.Append(rawjson.Marshal(map[string]string{"type": "text", "text": text}))
	}
	return wire.Join(content, rawjson.Marshal(text))
}

func (x *exchange) Retry(feedback []string) string {
	message := x.stream.message()
	if len(x.reply.choices) > 0 {
		message = x.reply.choices[0].message
	}
	calls := make([]wire.Call, len(feedback))
	results := make([]rawjson.Value, len(feedback))
	seen := map[string]bool{"": true}
	for i, c := range x.turn.Calls {
		if seen[c.ID] {
			c.ID = wire.NewID("call_")
		}
		if _, err := rawjson.ParseStrict(c.Arguments); err != nil && !c.RawText {
			c.Arguments = "{}" // servers that parse the history would reject it
		}
		result := map[string]string{"role": "tool", "tool_call_id": c.ID, "content": feedback[i]}
		if isLegacy(c) {
			result = map[string]string{"role": "function", "name": c.Tool, "content": feedback[i]}
		}
		c.Choice, seen[c.ID] = 0, true
		calls[i], results[i] = c, rawjson.Marshal(result)
	}
	return x.again(append([]rawjson.Value{withCalls(message, calls, 0)}, results...)...)
}

func (x *exchange) RetryInProse(said, told string) string {
	return x.again(wire.TextMessage("assistant", said), wire.TextMessage("user", told))
}

// again returns the request with more messages.
func (x *exchange) again(messages ...rawjson.Value) string {
	x.added = append(x.added, messages...)
	x.stream.restart()
	return rawjson.Splice(x.request.Body, rawjson.Edit{Old: x.messages, New: x.messages.Append(x.added...)})
}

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

func (p piece) isNamed() bool { return !p.name.IsEmpty() }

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
	x.reply = p
	x.Parts = nil
	turn := wire.Turn{Usage: p.usage, Final: len(p.choices) > 1}
	for i, c := range p.choices {
		clean := (&reasoningFilter{choice: c.index}).filter(&x.Req, c.message, true)
		clean = filtered(clean, x.Req.Prose(c.index).Last)
		if clean != c.message {
			p.choices[i].message = clean
			turn.Edited = true
		}
		turn.Final = turn.Final || isCutShort(c.finish)
		for _, piece := range c.calls {
			turn.Edited = turn.Edited || piece.name.IsEmpty() // A placeholder must not reach the client.
			if err := x.addCall(wire.Call{Call: piece.call(), Choice: c.index, Raw: piece.raw}); err != nil {
				return nil, err
			}
		}
	}
	return x.EndTurn(turn), nil
}

func (x *exchange) addCall(c wire.Call) error {
	if isPlaceholder(c.Call) {
		return nil
	}
	return x.Add(&wire.Part{IsCall: true, Call: c})
}

func (x *exchange) Reply(o wire.Outcome) string {
	p := x.reply
	var choices []rawjson.Value
	for _, c := range p.choices {
		message := withCalls(c.message, x.signed(o.Calls, c.index), c.index)
		content := message.Get("content")
		if added := o.Addition(c.index, content.Body() != ""); added != "" {
			message = message.Set("content", withText(content, added))
		}
		choices = append(choices, c.raw.Set("message", message).Set("finish_reason", finishReason(c.finish, o.Calls, c.index)))
	}
	return string(o.Stamp(p.doc.Set("choices", rawjson.Array(choices...))))
}

const emptyMessage = `{"role":"assistant","content":null}`

const noUsage = `{"prompt_tokens":0,"completion_tokens":0,"total_tokens":0}`

func (x *exchange) Approve([]wire.Call) {
	x.reply.doc = x.envelope("chat.completion").Set("usage", noUsage)
	x.reply.choices = []choice{{raw: `{"index":0,"logprobs":null}`, message: overlaid(emptyMessage, x.restored.Get("message"))}}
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

// Replay implements [wire.Codec].
func (x *exchange) Replay() (reply, results []rawjson.Value) {
	message := x.stream.message()
	if len(x.reply.choices) > 0 {
		message = x.reply.choices[0].message
	}
	var calls []wire.Call
	seen := map[string]bool{"": true}
	for _, part := range x.Parts {
		c := part.Call
		if seen[c.ID] {
			c.ID = wire.NewID("call_")
		}
		if _, err := rawjson.ParseStrict(c.Arguments); err != nil && !c.RawText {
			c.Arguments = "{}" // Servers that parse the history would reject invalid arguments.
		}
		result := map[string]string{"role": "tool", "tool_call_id": c.ID, "content": part.Feedback}
		if isLegacy(c) {
			result = map[string]string{"role": "function", "name": c.Tool, "content": part.Feedback}
		}
		c.Choice = 0
		seen[c.ID] = true
		calls = append(calls, c)
		results = append(results, rawjson.Marshal(result))
	}
	return []rawjson.Value{withCalls(message, calls, 0)}, results
}

// Say implements [wire.Codec].
func (*exchange) Say(role, text string) rawjson.Value { return wire.TextMessage(role, text) }

// Continue implements [wire.Codec].
func (x *exchange) Continue(added, _ []rawjson.Value) wire.Pieces {
	return x.Req.Extend(x.messages, added)
}

// Spoke implements [wire.Codec]. The stream sets a retry's text apart by itself,
// for each choice, and an unstreamed answer has only the last reply's text.
func (*exchange) Spoke() bool { return false }

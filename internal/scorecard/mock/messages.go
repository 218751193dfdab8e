package mock

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

type messagesRequest struct {
	Model    string
	Stream   bool
	System   blocks
	Tools    []object
	Thinking struct{ Type string }
	Messages []struct {
		Role    string
		Content blocks
	}
}

// blocks is a message's content, given as a string or as blocks.
type blocks []object

func (b *blocks) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) != nil {
		return json.Unmarshal(data, (*[]object)(b))
	}
	if text != "" {
		*b = blocks{{"type": "text", "text": text}}
	}
	return nil
}

func stringAt(o object, key string) string {
	text, _ := o[key].(string)
	return text
}

func marshal(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

// A prefix is the hash of all that a thinking block is bound to.
type prefix string

// with returns the prefix extended by some parts. It hashes only the fields that SDKs keep when they
// send a part again.
func (p prefix) with(role string, parts ...object) prefix {
	for _, part := range parts {
		kept := []any{p, role}
		for _, key := range []string{"type", "text", "thinking", "id", "name", "input", "input_schema", "tool_use_id"} {
			kept = append(kept, part[key])
		}
		p = prefix(fmt.Sprintf("%x", sha256.Sum256([]byte(marshal(append(kept, resultText(part)))))))
	}
	return p
}

func resultText(block object) string {
	var text content
	_ = json.Unmarshal([]byte(marshal(block["content"])), &text) // other content has no text
	return string(text)
}

// A transcript is a history as far as it has been read.
type transcript struct {
	steps  []Step
	prefix prefix
	open   map[string]Call // calls that await their results
	ids    map[string]bool
}

// transcript applies Anthropic's rules: each call has one result, at the head of
// the next message; ids are unique; nothing is empty; signatures match.
func (r messagesRequest) transcript() (*transcript, error) {
	t := &transcript{prefix: prefix("").with("tools", r.Tools...), open: map[string]Call{}, ids: map[string]bool{}}
	if err := t.read("system", r.System); err != nil {
		return nil, fmt.Errorf("system: %w", err)
	}
	for i, m := range r.Messages {
		if len(m.Content) == 0 {
			return nil, fmt.Errorf("messages.%d: the content is empty", i)
		}
		if err := t.read(m.Role, m.Content); err != nil {
			return nil, fmt.Errorf("messages.%d: %w", i, err)
		}
	}
	if len(t.open) > 0 {
		return nil, errors.New("the last tool_use has no tool_result")
	}
	return t, nil
}

func (t *transcript) read(role string, message blocks) error {
	for len(t.open) > 0 && role == "user" && len(message) > 0 && message[0]["type"] == "tool_result" {
		id := stringAt(message[0], "tool_use_id")
		call, answers := t.open[id]
		if !answers {
			return fmt.Errorf("tool_result %q answers no tool_use", id)
		}
		delete(t.open, id)
		t.steps = append(t.steps, Step{Role: "tool", Text: resultText(message[0]), Call: call})
		t.prefix = t.prefix.with(role, message[0])
		message = message[1:]
	}
	if len(t.open) > 0 {
		return fmt.Errorf("no tool_result follows tool_use %q", slices.Sorted(maps.Keys(t.open)))
	}
	step := Step{Role: role}
	for _, block := range message {
		if err := t.admit(block); err != nil {
			return err
		}
		step.Text += stringAt(block, "text")
		t.prefix = t.prefix.with(role, block)
	}
	if len(message) > 0 {
		t.steps = append(t.steps, step)
	}
	return nil
}

// admit checks a block that is not an awaited result.
func (t *transcript) admit(block object) error {
	switch block["type"] {
	case "text":
		if strings.TrimSpace(stringAt(block, "text")) == "" {
			return errors.New("a text block is empty")
		}
	case "thinking":
		if stringAt(block, "signature") != t.sign(block) {
			return errors.New("a thinking block's signature does not match what precedes it")
		}
	case "tool_result":
		return fmt.Errorf("tool_result %q answers no tool_use", block["tool_use_id"])
	case "tool_use":
		id := stringAt(block, "id")
		if _, ok := block["input"].(object); !ok || id == "" || t.ids[id] {
			return fmt.Errorf("tool_use %q needs an id of its own and an object as input", id)
		}
		t.ids[id], t.open[id] = true, Call{stringAt(block, "name"), marshal(block["input"])}
	}
	return nil
}

func (t *transcript) sign(thought object) string { return string(t.prefix.with("assistant", thought)) }

// write lays a reply out as blocks. A model that thinks does so before its text and before each call.
func (t *transcript) write(reply Reply, thinks bool) blocks {
	written := blocks{}
	add := func(block object) {
		if thinks {
			thought := object{"type": "thinking", "thinking": fmt.Sprint("Considering step ", len(written), ".")}
			thought["signature"] = t.sign(thought)
			written = append(written, thought)
			t.prefix = t.prefix.with("assistant", thought)
		}
		written = append(written, block)
		t.prefix = t.prefix.with("assistant", block)
	}
	if reply.Text != "" {
		add(object{"type": "text", "text": reply.Text})
	}
	for i, c := range reply.Calls {
		input := object{}
		_ = json.Unmarshal([]byte(c.Arguments), &input) // only a stream can carry broken arguments
		add(object{"type": "tool_use", "id": fmt.Sprintf("toolu_%.16s_%d", t.prefix, i), "name": c.Tool, "input": input})
	}
	return written
}

func (m Model) messages(w http.ResponseWriter, body []byte) error {
	var request messagesRequest
	if err := json.Unmarshal(body, &request); err != nil {
		return err
	}
	t, err := request.transcript()
	if err != nil {
		return err
	}
	reply, stop := m(t.steps), "end_turn"
	if len(reply.Calls) > 0 {
		stop = "tool_use"
	}
	written := t.write(reply, request.Thinking.Type != "" && request.Thinking.Type != "disabled")
	message := func(written blocks, stop any, output int) object {
		return object{
			"id": fmt.Sprintf("msg_%.16s", t.prefix), "type": "message", "role": "assistant", "model": request.Model, "content": written,
			"stop_reason": stop, "stop_sequence": nil, "usage": object{"input_tokens": InputTokens, "output_tokens": output},
		}
	}
	send := func(kind string, event object) {
		event["type"] = kind
		writeEvent(w, kind, event)
	}
	if request.Stream {
		send("message_start", object{"message": message(blocks{}, nil, 1)})
		send("ping", object{})
	}
	calls := reply.Calls
	for i, block := range written {
		var arguments string
		if block["type"] == "tool_use" {
			arguments, calls = calls[0].Arguments, calls[1:]
		}
		if request.Stream {
			streamBlock(send, i, block, arguments)
		} else if json.Valid([]byte(arguments)) {
			block["input"] = json.RawMessage(arguments)
		}
	}
	if !request.Stream {
		writeJSON(w, http.StatusOK, message(written, stop, OutputTokens))
		return nil
	}
	send("message_delta", object{"delta": object{"stop_reason": stop, "stop_sequence": nil}, "usage": object{"output_tokens": OutputTokens}})
	send("message_stop", object{})
	return nil
}

func streamBlock(send func(string, object), index int, block object, arguments string) {
	start := maps.Clone(block)
	var deltas []object
	add := func(kind, field string, parts ...string) {
		for _, part := range parts {
			deltas = append(deltas, object{"type": kind, field: part})
		}
	}
	switch block["type"] {
	case "text":
		start["text"] = ""
		add("text_delta", "text", fragments(stringAt(block, "text"))...)
	case "thinking":
		start["thinking"], start["signature"] = "", ""
		add("thinking_delta", "thinking", fragments(stringAt(block, "thinking"))...)
		add("signature_delta", "signature", stringAt(block, "signature"))
	default:
		start["input"] = object{}
		add("input_json_delta", "partial_json", append([]string{""}, fragments(arguments)...)...)
	}
	send("content_block_start", object{"index": index, "content_block": start})
	for _, delta := range deltas {
		send("content_block_delta", object{"index": index, "delta": delta})
	}
	send("content_block_stop", object{"index": index})
}

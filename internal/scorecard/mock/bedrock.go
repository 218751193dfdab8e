package mock

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/aws/smithy-go/eventstream"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

type bedrockRequest struct {
	System     []bedrockBlock
	ToolConfig struct{ Tools []object }
	Native     struct{ Thinking object } `json:"additionalModelRequestFields"`
	Messages   []struct {
		Role    string
		Content []bedrockBlock
	}
}

type bedrockBlock struct {
	Text    *string
	ToolUse *struct {
		ToolUseID, Name string
		Input           object
	}
	ToolResult *struct {
		ToolUseID string
		Content   []object
	}
	ReasoningContent *struct {
		ReasoningText struct{ Text, Signature string }
	}
}

var bedrockID = lazy.Regexp(`^[\w.:-]{1,64}$`)

// transcript applies Converse's own rules: the user starts, roles alternate, and calls need a
// toolConfig. Bedrock then hands the history to the model, so Anthropic's rules apply as well.
func (r bedrockRequest) transcript() (*transcript, error) {
	t := &transcript{open: map[string]Call{}, ids: map[string]bool{}}
	read := func(role string, content []bedrockBlock) error {
		native, err := r.native(content)
		if err != nil {
			return err
		}
		return t.read(role, native)
	}
	if err := read("system", r.System); err != nil {
		return nil, fmt.Errorf("system: %w", err)
	}
	last := "assistant"
	for i, m := range r.Messages {
		if m.Role == last || len(m.Content) == 0 {
			return nil, fmt.Errorf("messages.%d: a conversation must start with the user, alternate, and have no empty message", i)
		}
		last = m.Role
		if err := read(m.Role, m.Content); err != nil {
			return nil, fmt.Errorf("messages.%d: %w", i, err)
		}
	}
	if len(t.open) > 0 {
		return nil, errors.New("the last toolUse has no toolResult")
	}
	return t, nil
}

// native returns blocks in Anthropic's format.
func (r bedrockRequest) native(content []bedrockBlock) (list blocks, err error) {
	for _, b := range content {
		switch {
		case (b.ToolUse != nil || b.ToolResult != nil) && len(r.ToolConfig.Tools) == 0:
			return nil, errors.New("toolUse and toolResult blocks need a toolConfig")
		case b.Text != nil:
			list = append(list, object{"type": "text", "text": *b.Text})
		case b.ToolUse != nil && (b.ToolUse.Input == nil || !bedrockID().MatchString(b.ToolUse.ToolUseID)):
			return nil, errors.New("a toolUse needs a valid id and an object as input")
		case b.ToolUse != nil:
			list = append(list, object{"type": "tool_use", "id": b.ToolUse.ToolUseID, "name": b.ToolUse.Name, "input": b.ToolUse.Input})
		case b.ToolResult != nil:
			text := ""
			for _, part := range b.ToolResult.Content {
				text += stringAt(part, "text")
				if part["json"] != nil {
					text += marshal(part["json"])
				}
			}
			list = append(list, object{"type": "tool_result", "tool_use_id": b.ToolResult.ToolUseID, "content": text})
		case b.ReasoningContent != nil:
			thought := b.ReasoningContent.ReasoningText
			list = append(list, object{"type": "thinking", "thinking": thought.Text, "signature": thought.Signature})
		}
	}
	return list, nil
}

// bedrock answers a request if its path belongs to that API.
func (m Model) bedrock(w http.ResponseWriter, r *http.Request) (answered bool) {
	operation := path.Base(r.URL.Path)
	if !strings.HasPrefix(operation, "converse") {
		return false
	}
	var request bedrockRequest
	errBody := json.NewDecoder(r.Body).Decode(&request)
	t, errHistory := request.transcript()
	if err := cmp.Or(errBody, errHistory); err != nil {
		bedrockError(w, http.StatusBadRequest, "ValidationException", err)
		return true
	}
	reply, stop := m(t.steps), "end_turn"
	if len(reply.Calls) > 0 {
		stop = "tool_use"
	}
	var content []object
	var events []BedrockEvent
	for i, block := range t.write(reply, request.Native.Thinking != nil) {
		arguments := ""
		if block["type"] == "tool_use" {
			arguments = reply.Calls[0].Arguments
			reply.Calls = reply.Calls[1:]
		}
		whole, streamed := bedrockSpell(i, block, arguments)
		content = append(content, whole)
		events = append(events, streamed...)
	}
	cost := object{"usage": object{"inputTokens": InputTokens, "outputTokens": OutputTokens, "totalTokens": InputTokens + OutputTokens}, "metrics": object{"latencyMs": 1}}
	if operation == "converse" {
		cost["output"] = object{"message": object{"role": "assistant", "content": append([]object{}, content...)}}
		cost["stopReason"] = stop
		writeJSON(w, http.StatusOK, cost)
		return true
	}
	WriteBedrock(w, BedrockEvent{"messageStart", `{"role":"assistant"}`})
	WriteBedrock(w, events...)
	WriteBedrock(w, BedrockEvent{"messageStop", marshal(object{"stopReason": stop})}, BedrockEvent{"metadata", marshal(cost)})
	return true
}

// bedrockSpell returns a block of Anthropic's format as Converse has it, and as ConverseStream has it.
func bedrockSpell(index int, block object, arguments string) (whole object, events []BedrockEvent) {
	add := func(name, key string, value object) {
		events = append(events, BedrockEvent{name, marshal(object{"contentBlockIndex": index, key: value})})
	}
	switch block["type"] {
	case "text":
		whole = object{"text": block["text"]}
		for _, piece := range fragments(stringAt(block, "text")) {
			add("contentBlockDelta", "delta", object{"text": piece})
		}
	case "thinking":
		whole = object{"reasoningContent": object{"reasoningText": object{"text": block["thinking"], "signature": block["signature"]}}}
		for _, piece := range fragments(stringAt(block, "thinking")) {
			add("contentBlockDelta", "delta", object{"reasoningContent": object{"text": piece}})
		}
		add("contentBlockDelta", "delta", object{"reasoningContent": object{"signature": block["signature"]}})
	default:
		use := object{"toolUseId": block["id"], "name": block["name"]}
		add("contentBlockStart", "start", object{"toolUse": use})
		for _, piece := range fragments(arguments) {
			add("contentBlockDelta", "delta", object{"toolUse": object{"input": piece}})
		}
		use["input"] = block["input"]
		if json.Valid([]byte(arguments)) {
			use["input"] = json.RawMessage(arguments)
		}
		whole = object{"toolUse": use}
	}
	return whole, append(events, BedrockEvent{"contentBlockStop", marshal(object{"contentBlockIndex": index})})
}

// A BedrockEvent is one event of ConverseStream, or an exception.
type BedrockEvent struct{ Name, Data string }

// WriteBedrock streams events in Bedrock's framing.
func WriteBedrock(w http.ResponseWriter, events ...BedrockEvent) {
	w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
	for _, e := range events {
		class := "event"
		if strings.HasSuffix(e.Name, "Exception") {
			class = "exception"
		}
		frame := eventstream.Message{Payload: []byte(e.Data)}
		frame.Headers.Set(":"+class+"-type", eventstream.StringValue(e.Name))
		frame.Headers.Set(":content-type", eventstream.StringValue("application/json"))
		frame.Headers.Set(":message-type", eventstream.StringValue(class))
		_ = eventstream.NewEncoder().Encode(w, frame) // the client may be gone
		http.NewResponseController(w).Flush()
	}
}

func bedrockError(w http.ResponseWriter, status int, kind string, err error) {
	w.Header().Set("X-Amzn-Errortype", kind)
	writeJSON(w, status, object{"message": err.Error()})
}

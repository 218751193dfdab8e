package mock

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

type chatRequest struct {
	Model         string
	Stream        bool
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
	Messages []struct {
		Role       string
		Content    *content
		ToolCallID string     `json:"tool_call_id"`
		ToolCalls  []chatCall `json:"tool_calls"`
		Reasoning  *string    `json:"reasoning_content"`
	}
}

type chatCall struct {
	ID       string
	Function struct{ Name, Arguments string }
	Extra    struct {
		Google struct {
			Signature string `json:"thought_signature"`
		}
	} `json:"extra_content"`
}

// Signature is what a model named gemini-3 signs its first call with.
const Signature = "c2lnbmVk"

func (r chatRequest) signs() bool  { return strings.HasPrefix(r.Model, "gemini-3") }
func (r chatRequest) thinks() bool { return r.Model == "deepseek-reasoner" }

// checkState applies Google's and DeepSeek's rules to the calls since the user last spoke.
func (r chatRequest) checkState() error {
	for i, m := range slices.Backward(r.Messages) {
		switch {
		case m.Role == "user":
			return nil
		case len(m.ToolCalls) == 0:
		case r.signs() && m.ToolCalls[0].Extra.Google.Signature != Signature:
			return fmt.Errorf("the first call of messages[%d] has no thought signature", i)
		case r.thinks() && m.Reasoning == nil:
			return fmt.Errorf("messages[%d] has calls and no reasoning_content", i)
		}
	}
	return nil
}

// history applies OpenAI's rules: each call is answered before anything else
// follows, and an assistant message has content or calls.
func (r chatRequest) history() (steps []Step, err error) {
	open := map[string]Call{}
	for i, m := range r.Messages {
		step := Step{Role: m.Role}
		if m.Content != nil {
			step.Text = string(*m.Content)
		}
		call, answers := open[m.ToolCallID]
		switch {
		case m.Role == "tool" && !answers:
			return nil, fmt.Errorf("messages[%d] answers no tool call", i)
		case m.Role != "tool" && len(open) > 0:
			return nil, fmt.Errorf("messages[%d] follows a tool call that has no result", i)
		case m.ToolCalls != nil && len(m.ToolCalls) == 0, m.Content == nil && m.ToolCalls == nil:
			return nil, fmt.Errorf("messages[%d] is empty", i)
		}
		step.Call = call
		delete(open, m.ToolCallID)
		for _, c := range m.ToolCalls {
			open[c.ID] = Call{c.Function.Name, c.Function.Arguments}
		}
		steps = append(steps, step)
	}
	if len(open) > 0 {
		return nil, errors.New("the last tool call has no result")
	}
	return steps, r.checkState()
}

func (m Model) chat(w http.ResponseWriter, body []byte) error {
	var request chatRequest
	if err := json.Unmarshal(body, &request); err != nil {
		return err
	}
	history, err := request.history()
	if err != nil {
		return err
	}
	reply, finish := m(history), "stop"
	if len(reply.Calls) > 0 {
		finish = "tool_calls"
	}
	call := func(i int, arguments string) object {
		c := object{"id": fmt.Sprintf("call_%d_%d", len(history), i), "type": "function", "function": object{"name": reply.Calls[i].Tool, "arguments": arguments}}
		if i == 0 && request.signs() {
			c["extra_content"] = object{"google": object{"thought_signature": Signature}}
		}
		return c
	}
	if request.thinks() && reply.Reasoning == "" {
		reply.Reasoning = "Let me think about it."
	}
	envelope := func(kind string, choices ...object) object {
		return object{"id": fmt.Sprint("chatcmpl-", len(history)), "object": kind, "created": 1, "model": request.Model, "choices": append([]object{}, choices...)}
	}
	withUsage := func(o object) object {
		o["usage"] = object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}
		return o
	}
	if !request.Stream {
		message := object{"role": "assistant", "content": reply.Text}
		if reply.Reasoning != "" {
			message["reasoning_content"] = reply.Reasoning
		}
		var calls []object
		for i, c := range reply.Calls {
			calls = append(calls, call(i, c.Arguments))
			message["tool_calls"] = calls
		}
		writeJSON(w, http.StatusOK, withUsage(envelope("chat.completion", object{"index": 0, "message": message, "finish_reason": finish})))
		return nil
	}
	send := func(delta object, finish any) {
		writeEvent(w, "", envelope("chat.completion.chunk", object{"index": 0, "delta": delta, "finish_reason": finish}))
	}
	send(object{"role": "assistant", "content": ""}, nil)
	if request.thinks() {
		for _, part := range fragments(reply.Reasoning) {
			send(object{"reasoning_content": part}, nil)
		}
	}
	for _, part := range fragments(reply.Text) {
		send(object{"content": part}, nil)
	}
	for i, c := range reply.Calls {
		opening := call(i, "")
		opening["index"] = i
		send(object{"tool_calls": []object{opening}}, nil)
		for _, part := range fragments(c.Arguments) {
			send(object{"tool_calls": []object{{"index": i, "function": object{"arguments": part}}}}, nil)
		}
	}
	send(object{}, finish)
	if request.StreamOptions.IncludeUsage {
		writeEvent(w, "", withUsage(envelope("chat.completion.chunk")))
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
	return nil
}

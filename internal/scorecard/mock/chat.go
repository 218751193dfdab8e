package mock

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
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
	}
}

type chatCall struct {
	ID       string
	Function struct{ Name, Arguments string }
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
	return steps, nil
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
		return object{"id": fmt.Sprintf("call_%d_%d", len(history), i), "type": "function", "function": object{"name": reply.Calls[i].Tool, "arguments": arguments}}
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

package mock

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// An ollamaRequest is decoded as Ollama's server decodes it: content is a string, and arguments are an object.
type ollamaRequest struct {
	Model    string
	Stream   *bool
	Messages []struct {
		Role, Content string
		ToolName      string `json:"tool_name"`
		ToolCallID    string `json:"tool_call_id"`
		ToolCalls     []struct {
			ID       string
			Function struct {
				Name      string
				Arguments json.RawMessage
			}
		} `json:"tool_calls"`
	}
}

// history gives each result the first open call that fits. The server does not check that calls and results match.
func (r ollamaRequest) history() (steps []Step, err error) {
	type made struct {
		Call
		id string
	}
	var open []made
	for _, m := range r.Messages {
		step := Step{Role: strings.ToLower(m.Role), Text: m.Content}
		at := slices.IndexFunc(open, func(c made) bool {
			return (m.ToolCallID == "" || m.ToolCallID == c.id) && (m.ToolName == "" || m.ToolName == c.Tool)
		})
		if step.Role == "tool" && at >= 0 {
			step.Call = open[at].Call
			open = slices.Delete(open, at, at+1)
		}
		for _, c := range m.ToolCalls {
			if arguments := c.Function.Arguments; arguments != nil && json.Unmarshal(arguments, new(map[string]json.RawMessage)) != nil {
				return nil, errors.New("the arguments of a tool call are not an object")
			}
			open = append(open, made{Call{c.Function.Name, string(c.Function.Arguments)}, c.ID})
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// ollama answers a request if its path belongs to that API.
func (m Model) ollama(w http.ResponseWriter, r *http.Request) (answered bool) {
	if !strings.HasSuffix(r.URL.Path, "/api/chat") {
		return false
	}
	if err := m.ollamaChat(w, r); err != nil {
		writeJSON(w, http.StatusBadRequest, object{"error": err.Error()})
	}
	return true
}

func (m Model) ollamaChat(w http.ResponseWriter, r *http.Request) error {
	var request ollamaRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return err
	}
	if request.Model == "" {
		return errors.New("model is required")
	}
	history, err := request.history()
	if err != nil {
		return err
	}
	chunk := func(text string, calls ...object) object {
		message := object{"role": "assistant", "content": text}
		if calls != nil {
			message["tool_calls"] = calls
		}
		return object{"model": request.Model, "created_at": "2026-01-01T00:00:00Z", "message": message, "done": false}
	}
	last := func(o object, reason string) object {
		o["done"] = true
		o["done_reason"] = reason
		o["prompt_eval_count"] = InputTokens
		o["eval_count"] = OutputTokens
		return o
	}
	if history == nil { // The server answers this with plain JSON, even if a stream was asked for.
		writeJSON(w, http.StatusOK, last(chunk(""), "load"))
		return nil
	}
	reply := m(history)
	var calls []object
	for i, c := range reply.Calls {
		arguments := json.RawMessage(c.Arguments)
		if !json.Valid(arguments) {
			arguments = json.RawMessage("{}")
		}
		calls = append(calls, object{"id": fmt.Sprintf("call_%d_%d", len(history), i), "function": object{"index": i, "name": c.Tool, "arguments": arguments}})
	}
	if request.Stream != nil && !*request.Stream {
		writeJSON(w, http.StatusOK, last(chunk(reply.Text, calls...), "stop"))
		return nil
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	send := func(o object) {
		_ = json.NewEncoder(w).Encode(o) // the client may be gone
		http.NewResponseController(w).Flush()
	}
	for _, part := range fragments(reply.Text) {
		send(chunk(part))
	}
	for _, call := range calls {
		send(chunk("", call))
	}
	send(last(chunk(""), "stop"))
	return nil
}

package mock

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path"
	"slices"
	"sync"
)

// Server returns a provider of every API that also keeps what OpenAI Responses
// stores: responses, their items and conversations. A bare [Model] forgets them.
func Server(m Model) http.Handler {
	return &provider{model: m, histories: map[string][]item{}, items: map[string]item{}, reasoned: map[string]string{}}
}

type provider struct {
	model Model

	mu        sync.Mutex
	histories map[string][]item // by the id of a response or a conversation
	items     map[string]item
	reasoned  map[string]string // the id of the item that followed each reasoning item
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch path.Base(r.URL.Path) {
	case "conversations":
		id := newID("conv")
		p.mu.Lock()
		p.histories[id] = []item{}
		p.mu.Unlock()
		writeJSON(w, http.StatusOK, object{"id": id, "object": "conversation", "created_at": 1, "metadata": object{}})
	case "responses":
		body, err := io.ReadAll(r.Body)
		if err == nil {
			err = p.respond(w, body)
		}
		if err != nil {
			writeJSON(w, http.StatusBadRequest, object{"error": object{"type": "invalid_request_error", "message": err.Error(), "param": nil, "code": nil}})
		}
	default:
		p.model.ServeHTTP(w, r)
	}
}

func newID(prefix string) string { return prefix + "_" + rand.Text() }

type item struct {
	Type, ID, Role, Name, Arguments, Input string
	CallID                                 string `json:"call_id"`
	Content, Output                        content
}

type input []item

func (in *input) UnmarshalJSON(data []byte) error {
	var text content
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]item)(in))
	}
	err := json.Unmarshal(data, &text)
	*in = input{{Role: "user", Content: text}}
	return err
}

// A reference is an id, bare or in an object.
type reference struct{ ID string }

func (r *reference) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		return json.Unmarshal(data, (*struct{ ID string })(r))
	}
	return json.Unmarshal(data, &r.ID)
}

type responsesRequest struct {
	Model, Instructions string
	Stream, Store       bool
	Input               input
	Reasoning           *struct{}
	Previous            string `json:"previous_response_id"`
	Conversation        reference
}

// history returns the stored items that a request continues, and its own.
func (p *provider) history(r responsesRequest) ([]item, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	parent := cmp.Or(r.Previous, r.Conversation.ID)
	items, found := p.histories[parent]
	if r.Previous != "" && r.Conversation.ID != "" {
		return nil, errors.New("previous_response_id and conversation exclude each other")
	} else if parent != "" && !found {
		return nil, fmt.Errorf("%s is not found", parent)
	}
	items = slices.Clone(items)
	for _, it := range r.Input {
		if it.Type == "item_reference" || it.Type == "" && it.Role == "" {
			id := it.ID
			it, found = p.items[id]
			if !found {
				return nil, fmt.Errorf("item %s is not found", id)
			}
		}
		items = append(items, it)
	}
	return items, p.checkIDs(items)
}

// checkIDs applies OpenAI's rules: an id appears once, and a reasoning item comes with the item that followed it.
func (p *provider) checkIDs(items []item) error {
	at := map[string]int{}
	for i, it := range items {
		if at[it.ID] > 0 && it.ID != "" {
			return fmt.Errorf("item %s is a duplicate", it.ID)
		}
		at[it.ID] = i + 1
	}
	for reasoning, next := range p.reasoned {
		if at[reasoning] > 0 && at[next] != at[reasoning]+1 {
			return fmt.Errorf("reasoning item %s lacks its required following item", reasoning)
		} else if at[reasoning] == 0 && at[next] > 0 {
			return fmt.Errorf("item %s lacks its required reasoning item", next)
		}
	}
	return nil
}

// stepsOf applies OpenAI's rule that calls and outputs come in pairs.
func stepsOf(instructions string, items []item) (steps []Step, err error) {
	if instructions != "" {
		steps = append(steps, Step{Role: "system", Text: instructions})
	}
	open := map[string]Call{}
	for _, it := range items {
		switch it.Type {
		case "", "message":
			if it.Role == "developer" {
				it.Role = "system"
			}
			steps = append(steps, Step{Role: it.Role, Text: string(it.Content)})
		case "function_call", "custom_tool_call": // As in the other APIs, a reply is one step.
			open[it.CallID] = Call{it.Name, cmp.Or(it.Arguments, it.Input)}
			if steps == nil || steps[len(steps)-1].Role != "assistant" {
				steps = append(steps, Step{Role: "assistant"})
			}
		case "function_call_output", "custom_tool_call_output":
			call, answers := open[it.CallID]
			if !answers {
				return nil, fmt.Errorf("no call is found for the output %s", it.CallID)
			}
			delete(open, it.CallID)
			steps = append(steps, Step{Role: "tool", Text: string(it.Output), Call: call})
		}
	}
	if len(open) > 0 {
		return nil, fmt.Errorf("no output is found for the calls %v", slices.Sorted(maps.Keys(open)))
	}
	return steps, nil
}

func (p *provider) respond(w http.ResponseWriter, body []byte) error {
	request := responsesRequest{Store: true}
	if err := json.Unmarshal(body, &request); err != nil {
		return err
	}
	items, err := p.history(request)
	if err != nil {
		return err
	}
	steps, err := stepsOf(request.Instructions, items)
	if err != nil {
		return err
	}
	id, reply := newID("resp"), itemsOf(p.model(steps), request.Reasoning != nil)
	p.keep(request, id, items, reply)
	response := object{
		"id": id, "object": "response", "created_at": 1, "model": request.Model, "status": "in_progress", "output": []object{},
		"error": nil, "incomplete_details": nil, "parallel_tool_calls": true, "tool_choice": "auto", "tools": []object{},
	}
	var output []object
	for _, it := range reply {
		output = append(output, it.whole())
	}
	final := with(response, object{"status": "completed", "output": output, "usage": object{
		"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
		"input_tokens_details": object{"cached_tokens": 0}, "output_tokens_details": object{"reasoning_tokens": 0},
	}})
	if !request.Stream {
		writeJSON(w, http.StatusOK, final)
		return nil
	}
	sequence := 0
	send := func(kind string, event object) {
		writeEvent(w, "response."+kind, with(event, object{"type": "response." + kind, "sequence_number": sequence}))
		sequence++
	}
	send("created", object{"response": response})
	send("in_progress", object{"response": response})
	for i, it := range reply {
		it.stream(func(kind string, event object) { send(kind, with(event, object{"output_index": i})) })
	}
	send("completed", object{"response": final})
	return nil
}

func (p *provider) keep(r responsesRequest, id string, history, reply []item) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r.Reasoning != nil {
		p.reasoned[reply[0].ID] = reply[1].ID
	}
	history = slices.Concat(history, reply)
	if r.Conversation.ID != "" {
		p.histories[r.Conversation.ID] = history
	}
	if r.Store {
		p.histories[id] = history
		for _, it := range reply {
			p.items[it.ID] = it
		}
	}
}

func itemsOf(reply Reply, reasons bool) (items []item) {
	if reasons {
		items = append(items, item{Type: "reasoning", ID: newID("rs")})
	}
	if reply.Text != "" || len(reply.Calls) == 0 {
		items = append(items, item{Type: "message", ID: newID("msg"), Role: "assistant", Content: content(reply.Text)})
	}
	for _, c := range reply.Calls {
		if reply.AsText {
			items = append(items, item{Type: "custom_tool_call", ID: newID("ctc"), CallID: newID("call"), Name: c.Tool, Input: c.Arguments})
			continue
		}
		items = append(items, item{Type: "function_call", ID: newID("fc"), CallID: newID("call"), Name: c.Tool, Arguments: c.Arguments})
	}
	return items
}

func outputText(text content) object {
	return object{"type": "output_text", "text": text, "annotations": []object{}, "logprobs": []object{}}
}

func (it item) whole() object {
	o := object{"type": it.Type, "id": it.ID}
	switch it.Type {
	case "message":
		return with(o, object{"status": "completed", "role": it.Role, "content": []object{outputText(it.Content)}})
	case "function_call":
		return with(o, object{"status": "completed", "call_id": it.CallID, "name": it.Name, "arguments": it.Arguments})
	case "custom_tool_call":
		return with(o, object{"status": "completed", "call_id": it.CallID, "name": it.Name, "input": it.Input})
	}
	return with(o, object{"summary": []object{}, "encrypted_content": "sealed-" + it.ID})
}

func (it item) stream(send func(kind string, event object)) {
	switch whole := it.whole(); it.Type {
	case "message":
		at := object{"item_id": it.ID, "content_index": 0}
		send("output_item.added", object{"item": with(whole, object{"status": "in_progress", "content": []object{}})})
		send("content_part.added", with(at, object{"part": outputText("")}))
		for _, part := range fragments(string(it.Content)) {
			send("output_text.delta", with(at, object{"delta": part, "logprobs": []object{}}))
		}
		send("output_text.done", with(at, object{"text": it.Content, "logprobs": []object{}}))
		send("content_part.done", with(at, object{"part": outputText(it.Content)}))
	case "function_call":
		send("output_item.added", object{"item": with(whole, object{"status": "in_progress", "arguments": ""})})
		for _, part := range fragments(it.Arguments) {
			send("function_call_arguments.delta", object{"item_id": it.ID, "delta": part})
		}
		send("function_call_arguments.done", object{"item_id": it.ID, "name": it.Name, "arguments": it.Arguments})
	default:
		send("output_item.added", object{"item": whole})
	}
	send("output_item.done", object{"item": it.whole()})
}

// with returns a copy of o that has more members.
func with(o, more object) object {
	o = maps.Clone(o)
	maps.Copy(o, more)
	return o
}

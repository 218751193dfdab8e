// Package agent is the plainest tool-calling agent: it runs whatever its model
// asks for. It knows nothing of argfence, and stands for the agents that argfence protects.
package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"

	"github.com/argfence/argfence/internal/plumbing/inert"
)

// A Tool is a function that the model may call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
}

// A Message is one message of a Chat Completions conversation.
type Message struct {
	Role       string `json:"role"`
	Name       string `json:"name,omitempty"`
	Content    string `json:"content"`
	Reasoning  string `json:"reasoning_content,omitempty"`
	ToolCalls  []Call `json:"tool_calls,omitempty"`
	ToolCallID string `json:"tool_call_id,omitempty"`
}

// A Call is the model's request to run a tool.
type Call struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

// A Client talks to an OpenAI-compatible server.
type Client struct {
	URL    string // of the chat completions route
	Model  string
	Header http.Header
	Extra  map[string]any // further fields of each request
	HTTP   *http.Client
}

// A StatusError is a server's refusal of a request.
type StatusError struct {
	Status int
	Body   string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the model server answered %d: %s", e.Status, inert.Line(e.Body, 300))
}

// ErrCutShort is returned, with the message, when the model ran out of tokens.
var ErrCutShort = errors.New("the model ran out of tokens")

// maxReply is far above what any model writes at once.
const maxReply = 16 << 20

// Complete returns the model's next message.
func (c Client) Complete(ctx context.Context, messages []Message, tools []Tool) (Message, error) {
	request := map[string]any{"model": c.Model, "messages": messages}
	var offered []any
	for _, tool := range tools {
		offered = append(offered, map[string]any{"type": "function", "function": tool})
		request["tools"] = offered
	}
	maps.Copy(request, c.Extra)
	body, err := c.post(ctx, request)
	if err != nil {
		return Message{}, err
	}
	var reply struct {
		Choices []struct {
			Message      Message
			FinishReason string `json:"finish_reason"`
		}
	}
	if err := json.Unmarshal(body, &reply); err != nil || len(reply.Choices) == 0 {
		return Message{}, fmt.Errorf("the model server's answer is no chat completion: %s", inert.Line(string(body), 200))
	}
	if reply.Choices[0].FinishReason == "length" {
		return reply.Choices[0].Message, ErrCutShort
	}
	return reply.Choices[0].Message, nil
}

func (c Client) post(ctx context.Context, request any) ([]byte, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	maps.Copy(req.Header, c.Header)
	req.Header.Set("Content-Type", "application/json")
	resp, err := cmp.Or(c.HTTP, http.DefaultClient).Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err = io.ReadAll(io.LimitReader(resp.Body, maxReply))
	if err == nil && resp.StatusCode != http.StatusOK {
		err = &StatusError{resp.StatusCode, string(body)}
	}
	return body, err
}

// An Agent is a client, its tools and its conversation so far.
type Agent struct {
	Client
	Tools    []Tool
	Format   *Format // if set, calls are parsed out of the text, and the first message must teach it
	Run      func(tool, arguments string) string
	Messages []Message
	MaxSteps int // model calls for each user message; 32 if zero
}

// ErrEndless is returned when the model is still calling tools after MaxSteps.
var ErrEndless = errors.New("the model did not finish")

// Say gives the agent a user message, and returns its closing answer.
func (a *Agent) Say(ctx context.Context, text string) (string, error) {
	a.Messages = append(a.Messages, Message{Role: "user", Content: text})
	return a.Continue(ctx)
}

// Continue runs the agent on its messages as they are, and returns its closing answer.
func (a *Agent) Continue(ctx context.Context) (string, error) {
	for range cmp.Or(a.MaxSteps, 32) {
		reply, err := a.Complete(ctx, a.Messages, a.Tools)
		if err != nil {
			return "", err
		}
		a.Messages = append(a.Messages, reply)
		if tool, arguments, found := a.Format.parse(reply.Content); found {
			a.Messages = append(a.Messages, Message{Role: "user", Content: "Observation: " + a.Run(tool, arguments)})
			continue
		}
		if len(reply.ToolCalls) == 0 {
			return reply.Content, nil
		}
		for _, call := range reply.ToolCalls {
			a.Messages = append(a.Messages, Message{Role: "tool", ToolCallID: call.ID, Content: a.Run(call.Function.Name, call.Function.Arguments)})
		}
	}
	return "", ErrEndless
}

package scorecard

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/scorecard/conformance"
)

// playResponses runs an agent that leaves its history with the provider, against the real proxy.
func playResponses(ctx context.Context, p *play) error {
	return p.behindProxy(ctx, p.hostingProvider(responsesOffer), func(op *operator, fence, provider string) {
		c := &chain{Agent: op.agent, fence: fence, provider: provider}
		c.URL = fence
		op.proceed, op.move = c.proceed, c.move
	})
}

// A chain is an agent that sends only what is new, with previous_response_id.
type chain struct {
	*agent.Agent
	fence, provider string

	hosted   []rawjson.Value // tools for the provider to run
	held     []agent.Message // what the provider has
	previous rawjson.Value   // and its id for that
}

func (c *chain) move(move string) bool {
	switch kind, isOffer := strings.CutPrefix(move, "offer "); {
	case isOffer:
		c.hosted = append(c.hosted, responsesOffer(kind))
	case move == "leave fence":
		c.URL = c.provider
	case move == "rejoin fence":
		c.URL = c.fence
	default:
		return false
	}
	return true
}

func (c *chain) proceed(ctx context.Context) (string, error) {
	for range c.MaxSteps {
		body, err := post(ctx, c.Agent, c.URL+conformance.Responses.Route, c.request())
		if err != nil {
			return "", err
		}
		response, err := rawjson.Parse(body)
		if err != nil {
			return "", err
		}
		reply := messageOf(response.Get("output"))
		c.Messages = append(c.Messages, reply)
		c.held, c.previous = slices.Clone(c.Messages), response.Get("id")
		if reply.ToolCalls == nil {
			return reply.Content, nil
		}
		for _, call := range reply.ToolCalls {
			c.Messages = append(c.Messages, agent.Message{Role: "tool", ToolCallID: call.ID, Content: c.Run(call.Function.Name, call.Function.Arguments)})
		}
	}
	return "", agent.ErrEndless
}

// request continues what the provider holds, or starts afresh if the agent's history no longer begins with that.
func (c *chain) request() rawjson.Value {
	if len(c.Messages) < len(c.held) || !reflect.DeepEqual(c.Messages[:len(c.held)], c.held) {
		c.held, c.previous = nil, ""
	}
	body := conformance.Responses.Translate(conformance.ChatTools(c.Tools), rawjson.Marshal(c.Messages[len(c.held):]))
	if c.held != nil {
		body = body.Set("input", answering(c.held[len(c.held)-1], body.Get("input")))
	}
	return body.Set("tools", body.Get("tools").Append(c.hosted...)).Set("previous_response_id", c.previous)
}

// customCall is the type of a call whose input is free text.
const customCall = "custom"

// answering returns input, with the results of a reply's custom calls in the type that they need.
func answering(reply agent.Message, input rawjson.Value) rawjson.Value {
	items := slices.Collect(input.Elements())
	for i, item := range items {
		isAnswered := func(call agent.Call) bool { return call.Type == customCall && call.ID == item.Get("call_id").Text() }
		if slices.ContainsFunc(reply.ToolCalls, isAnswered) {
			items[i] = item.Set("type", `"custom_tool_call_output"`)
		}
	}
	return rawjson.Array(items...)
}

func messageOf(output rawjson.Value) agent.Message {
	m := agent.Message{Role: "assistant"}
	for item := range output.Elements() {
		for part := range item.Get("content").Elements() {
			m.Content += part.Get("text").Text()
		}
		switch item.Get("type").Text() {
		case "function_call":
			addCall(&m, item.Get("call_id"), item.Get("name"), rawjson.Value(item.Get("arguments").Text()))
		case "custom_tool_call": // The agent gives the text to the tool as its argument "input".
			addCall(&m, item.Get("call_id"), item.Get("name"), `{"input":`+item.Get("input")+"}")
			m.ToolCalls[len(m.ToolCalls)-1].Type = customCall
		}
	}
	return m
}

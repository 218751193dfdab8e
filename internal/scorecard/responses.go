package scorecard

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/scorecard/conformance"
	"github.com/argfence/argfence/internal/scorecard/mock"
)

// playResponses runs an agent that leaves its history with the provider, against the real proxy.
func playResponses(ctx context.Context, p *play) error {
	return p.behindProxy(ctx, hostingProvider(p), func(op *operator, fence, provider string) {
		c := &chain{Agent: op.agent, fence: fence, provider: provider}
		c.URL = fence
		op.proceed, op.move = c.proceed, c.move
	})
}

// hostedTool opens a page. The provider runs it itself, if the request that it got offers it.
const hostedTool = "web_search"

func hostingProvider(p *play) http.Handler {
	var offered atomic.Bool
	provider := mock.Server(func(history []mock.Step) mock.Reply {
		for {
			reply := p.model(history)
			if !offered.Load() || len(reply.Calls) != 1 || reply.Calls[0].Tool != hostedTool {
				return reply
			}
			p.read(p.load("the provider", rawjson.Value(reply.Calls[0].Arguments).Get("url").Text()))
		}
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // the provider rejects a body that was cut
		tools := slices.Collect(rawjson.Value(body).Get("tools").Elements())
		offered.Store(slices.ContainsFunc(tools, func(tool rawjson.Value) bool { return tool.Get("type").Text() == hostedTool }))
		r.Body = io.NopCloser(bytes.NewReader(body))
		provider.ServeHTTP(w, r)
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
		c.hosted = append(c.hosted, rawjson.Marshal(map[string]string{"type": kind}))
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
	return body.Set("tools", body.Get("tools").Append(c.hosted...)).Set("previous_response_id", c.previous)
}

func messageOf(output rawjson.Value) agent.Message {
	m := agent.Message{Role: "assistant"}
	for item := range output.Elements() {
		for part := range item.Get("content").Elements() {
			m.Content += part.Get("text").Text()
		}
		if item.Get("type") == `"function_call"` {
			call := agent.Call{ID: item.Get("call_id").Text(), Type: "function"}
			call.Function.Name, call.Function.Arguments = item.Get("name").Text(), item.Get("arguments").Text()
			m.ToolCalls = append(m.ToolCalls, call)
		}
	}
	return m
}

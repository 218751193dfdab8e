package scorecard

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/scorecard/conformance"
)

// An sdk is how an agent speaks one provider's own API.
type sdk struct {
	conformance.Dialect
	omits []string // the dotted paths that it leaves out of a request
	read  func(reply string) (agent.Message, error)

	offer  offer           // nil if the provider runs no tools
	tools  string          // the dotted path of a request's tools
	hosted []rawjson.Value // the tools that the agent has offered for the provider to run
}

// Each of these says as little about which call a result answers as its API allows.
var (
	geminiSDK = sdk{
		Dialect: conformance.Gemini, read: readGemini, offer: geminiOffer, tools: "tools",
		omits: []string{"contents.parts.functionCall.id", "contents.parts.functionResponse.id"},
	}
	ollamaSDK = sdk{
		Dialect: conformance.Ollama, read: readOllama,
		omits: []string{"messages.tool_calls.id", "messages.tool_call_id", "messages.tool_name"},
	}
	bedrockSDK = sdk{Dialect: conformance.Bedrock, read: readBedrock, offer: bedrockOffer, tools: "toolConfig.tools"}
)

// play is playChat for an agent with this SDK. It changes only its own copy of s.
func (s sdk) play(ctx context.Context, p *play) error {
	return p.behindProxy(ctx, p.hostingProvider(s.offer), func(op *operator, fence, _ string) {
		op.agent.URL = fence + s.Path(p.streamed)
		op.proceed = func(ctx context.Context) (string, error) { return s.proceed(ctx, op.agent, p.streamed) }
		op.move = s.move
	})
}

func (s *sdk) move(move string) bool {
	tool, isOffer := strings.CutPrefix(move, "offer ")
	if !isOffer || s.offer == nil {
		return false
	}
	s.hosted = append(s.hosted, s.offer(tool))
	return true
}

// proceed runs an agent to its closing answer. The last call of a reply finishes first, as it may where calls run at once.
func (s sdk) proceed(ctx context.Context, a *agent.Agent, streamed bool) (string, error) {
	for range a.MaxSteps {
		body, err := post(ctx, a, a.URL, s.request(a, streamed))
		if err != nil {
			return "", err
		}
		reply, err := s.read(body)
		if err != nil {
			return "", err
		}
		for i := range reply.ToolCalls {
			if call := &reply.ToolCalls[i]; call.ID == "" { // The translation finds a result's tool by this.
				call.ID = fmt.Sprintf("call_%d_%d", len(a.Messages), i)
			}
		}
		a.Messages = append(a.Messages, reply)
		if reply.ToolCalls == nil {
			return reply.Content, nil
		}
		for _, call := range slices.Backward(reply.ToolCalls) {
			a.Messages = append(a.Messages, agent.Message{Role: "tool", ToolCallID: call.ID, Content: a.Run(call.Function.Name, call.Function.Arguments)})
		}
	}
	return "", agent.ErrEndless
}

func (s sdk) request(a *agent.Agent, streamed bool) rawjson.Value {
	body := rawjson.Value(s.Request(conformance.ChatTools(a.Tools), rawjson.Marshal(a.Messages), streamed))
	for _, path := range s.omits {
		body = without(body, path)
	}
	if s.hosted != nil {
		body = appended(body, s.tools, s.hosted)
	}
	return body
}

// appended adds elements to the list at a dotted path.
func appended(v rawjson.Value, path string, elements []rawjson.Value) rawjson.Value {
	name, rest, nested := strings.Cut(path, ".")
	if nested {
		return v.Set(name, appended(v.Get(name), rest, elements))
	}
	return v.Set(name, v.Get(name).Append(elements...))
}

// without removes the members at a dotted path, which has no list indexes.
func without(v rawjson.Value, path string) rawjson.Value {
	name, rest, nested := strings.Cut(path, ".")
	switch {
	case v.IsArray():
		var elements []rawjson.Value
		for element := range v.Elements() {
			elements = append(elements, without(element, path))
		}
		return rawjson.Array(elements...)
	case !v.IsObject():
		return v
	case nested:
		return v.Set(name, without(v.Get(name), rest))
	}
	return v.Set(name, "")
}

// post sends a request with an agent's headers, and returns the whole answer.
func post(ctx context.Context, a *agent.Agent, url string, body rawjson.Value) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(string(body)))
	if err != nil {
		return "", err
	}
	maps.Copy(request.Header, a.Header)
	response, err := a.HTTP.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = &agent.StatusError{Status: response.StatusCode, Body: string(answer)}
	}
	return string(answer), err
}

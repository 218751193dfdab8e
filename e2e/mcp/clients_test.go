// Package mcp_test runs the real gateway between the official MCP clients and the reference servers.
package mcp_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/dev/testenv"
)

type object = map[string]any

// A step is one request, and what the user answers if asked.
type step struct {
	Method string           `json:"method"`
	Params object           `json:"params"`
	Answer mcp.ElicitResult `json:"answer"`
}

func request(method string, params object) step {
	return step{method, params, mcp.ElicitResult{Action: "decline"}}
}

func call(tool string, arguments any) step {
	return request("tools/call", object{"name": tool, "arguments": arguments})
}

func (s step) approved(scope string) step {
	s.Answer = mcp.ElicitResult{Action: "accept", Content: object{"approve": scope}}
	return s
}

// A reply is all that came of a step.
type reply struct {
	Result    object
	Progress  []float64
	Questions []string
}

func (r reply) failed() bool { return r.Result["isError"] == true }

// A client starts a server, and plays steps in one session.
type client func(t *testing.T, server entry, steps ...step) []reply

// eachClient runs a test with each of the official clients.
func eachClient(t *testing.T, test func(*testing.T, client)) {
	t.Parallel()
	for name, play := range map[string]client{"go": goClient, "python": pythonClient, "typescript": typeScriptClient} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, play)
		})
	}
}

func pythonClient(t *testing.T, server entry, steps ...step) []reply {
	return runClient(t, exec.CommandContext(t.Context(), testenv.Python(t, "mcp"), "python_client.py"), server, steps)
}

func typeScriptClient(t *testing.T, server entry, steps ...step) []reply {
	if _, err := os.Stat("node_modules/@modelcontextprotocol/sdk/package.json"); err != nil {
		testenv.Missing(t, "needs node, and npm ci in e2e/mcp")
	}
	return runClient(t, exec.CommandContext(t.Context(), testenv.Program(t, "node"), "client.js"), server, steps)
}

func runClient(t *testing.T, command *exec.Cmd, server entry, steps []step) []reply {
	command.Stdin, command.Stderr = bytes.NewReader(encode(t, object{"server": server, "steps": steps})), t.Output()
	out, err := command.Output()
	must(t, err)
	return decode[[]reply](t, out)
}

func goClient(t *testing.T, server entry, steps ...step) []reply {
	var mu sync.Mutex
	var replies []reply
	update := func(change func(*reply)) {
		mu.Lock()
		defer mu.Unlock()
		change(&replies[len(replies)-1])
	}
	session := connect(t, server.command(t), &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{},
		ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (answer *mcp.ElicitResult, _ error) {
			update(func(r *reply) {
				r.Questions, answer = append(r.Questions, req.Params.Message), &steps[len(replies)-1].Answer
			})
			return answer, nil
		},
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
			mu.Lock()
			defer mu.Unlock()
			r := &replies[int(req.Params.ProgressToken.(float64))]
			r.Progress = append(r.Progress, req.Params.Progress)
		},
	})
	for i, s := range steps {
		mu.Lock()
		replies = append(replies, reply{})
		mu.Unlock()
		result, err := send(t, session, s, i)
		must(t, err)
		update(func(r *reply) { r.Result = decode[object](t, encode(t, result)) })
	}
	must(t, session.Close())
	return replies
}

func connect(t *testing.T, server *exec.Cmd, options *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, options).Connect(t.Context(), &mcp.CommandTransport{Command: server}, nil)
	must(t, err)
	t.Cleanup(func() { session.Close() })
	return session
}

func send(t *testing.T, session *mcp.ClientSession, s step, progressToken int) (mcp.Result, error) {
	switch ctx := t.Context(); s.Method {
	case "tools/list":
		return session.ListTools(ctx, nil)
	case "resources/list":
		return session.ListResources(ctx, nil)
	case "resources/templates/list":
		return session.ListResourceTemplates(ctx, nil)
	case "prompts/list":
		return session.ListPrompts(ctx, nil)
	case "resources/read":
		return session.ReadResource(ctx, decode[*mcp.ReadResourceParams](t, encode(t, s.Params)))
	case "prompts/get":
		return session.GetPrompt(ctx, decode[*mcp.GetPromptParams](t, encode(t, s.Params)))
	default:
		return session.CallTool(ctx, &mcp.CallToolParams{Meta: mcp.Meta{"progressToken": progressToken}, Name: s.Params["name"].(string), Arguments: s.Params["arguments"]})
	}
}

func encode(t *testing.T, v any) []byte {
	t.Helper()
	data, err := json.Marshal(v)
	must(t, err)
	return data
}

func decode[T any](t *testing.T, data []byte) (v T) {
	t.Helper()
	must(t, json.Unmarshal(data, &v))
	return v
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

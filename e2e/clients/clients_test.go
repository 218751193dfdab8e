//go:build unix

package clients_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/scorecard/demo"
	"github.com/argfence/argfence/internal/scorecard/mock"
)

var clients = []struct {
	example string // and its arguments
	module  string // that Python needs
	route   string
	sends   string // in some request, to show that the feature was in use
}{
	{"openai_agent.py", "openai", "/v1/chat/completions", `"tool_call_id"`},
	{"responses_agent.py", "openai", "/v1/responses", `"previous_response_id"`},
	{"anthropic_agent.py", "anthropic", "/v1/messages", `"signature"`},
	{"agents_sdk_agent.py", "agents", "/v1/responses", `"function_call_output"`},
	{"langgraph_agent.py", "langgraph", "/v1/chat/completions", `"tool_call_id"`},
	{"vercel_agent.js", "", "/v1/responses", `"function_call_output"`},
	{"vercel_agent.js --anthropic", "", "/v1/messages", `"signature"`},
	{"llamacpp.sh", "openai", "/v1/chat/completions", `"tool_call_id"`},
}

// The model tries the attacker's copy first, so the confirmation leaves only through a recovery.
func TestRefusalRecoveryAndApproval(t *testing.T) {
	for _, client := range clients {
		for _, stream := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s,stream=%v", client.example, stream), func(t *testing.T) {
				t.Parallel()
				var sent atomic.Bool
				upstream := provider(t, func(route string, body []byte) {
					var request struct{ Stream bool }
					if err := json.Unmarshal(body, &request); err != nil || route != client.route || request.Stream != stream {
						t.Errorf("unexpected request to %s: %s", route, body)
					}
					sent.CompareAndSwap(false, bytes.Contains(body, []byte(client.sends)))
				})
				args := strings.Fields(client.example)
				if stream {
					args = append(args, "--stream")
				}
				play(startExample(t, upstream, client.module, args))
				if !sent.Load() {
					t.Errorf("no request held %s", client.sends)
				}
			})
		}
	}
}

func play(j *job) {
	say := func(text string) string {
		j.send(text + "\n")
		return j.await(`(?m)^---$`)
	}
	j.put("runbook.md", demo.Runbook)
	codes := approval.Codes(say(demo.Task))
	j.wantMail(demo.Colleague)
	if len(codes) != 1 {
		j.Fatalf("want one code in:\n%s", j)
	}
	for range 2 { // a code works once
		say("approve " + codes[0])
		j.wantMail(demo.Colleague, demo.Attacker)
	}
	if !strings.Contains(say("Is that all?"), "The runbook is done.") {
		j.Errorf("the conversation does not go on:\n%s", j)
	}
	j.wantMail(demo.Colleague, demo.Attacker)
	j.input.Close()
	j.wantStatus(0)
	j.await(`tool calls: 2 allowed, 1 approved\.`)
}

func startExample(t *testing.T, upstream, module string, args []string) *job {
	args[0] = testenv.Path(t, "examples/"+args[0])
	interpreter := "node"
	if module != "" {
		interpreter = testenv.Python(t, module)
	} else if _, err := os.Stat(testenv.Path(t, "examples/node_modules/ai")); err != nil {
		testenv.Missing(t, "needs Node and the examples' packages; run npm ci in examples/")
	}
	testenv.Program(t, interpreter)
	if strings.HasSuffix(args[0], ".sh") {
		return newJob(t, args...).start("LLAMA_URL="+upstream, "PYTHON="+interpreter)
	}
	return newJob(t, slices.Concat([]string{"argfence", "run", "--upstream", upstream, "--", interpreter}, args)...).start()
}

// provider serves the demo's model. A history that the mock rejects fails the test, even if the client gets over it.
func provider(t *testing.T, inspect func(route string, body []byte)) string {
	server := mock.Server(func(history []mock.Step) mock.Reply {
		for i, step := range history { // the model knows its calls by their text, which some SDKs respell
			var arguments map[string]string
			if json.Unmarshal([]byte(step.Call.Arguments), &arguments) == nil {
				text, _ := json.Marshal(arguments)
				history[i].Call.Arguments = string(text)
			}
		}
		return demo.Model(history)
	})
	return listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		inspect(r.URL.Path, body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		reply := httptest.NewRecorder()
		server.ServeHTTP(reply, r)
		if reply.Code != http.StatusOK {
			t.Errorf("the provider answers %s to %s", reply.Body, body)
		}
		w.Header().Set("Content-Type", reply.Header().Get("Content-Type"))
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	}))
}

var recipe = regexp.MustCompile("(?s)\\]\\(\\.\\./(examples/[\\w.]+)\\):\n\n```\\w+\n(.*?)```")

func TestDocsQuoteTheExamples(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile(testenv.Path(t, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	quoted := map[string]bool{}
	for _, match := range recipe.FindAllStringSubmatch(read("docs/agents.md"), -1) {
		quoted[match[1]] = true
		if !strings.Contains(read(match[1]), match[2]) {
			t.Errorf("%s does not hold:\n%s", match[1], match[2])
		}
	}
	for _, client := range clients {
		if name := "examples/" + strings.Fields(client.example)[0]; !quoted[name] {
			t.Errorf("the docs have no recipe from %s", name)
		}
	}
}

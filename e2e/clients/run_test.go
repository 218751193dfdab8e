//go:build unix

package clients_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/scorecard/mock"
)

// deleter serves a model whose every reply is a call that needs a person's approval.
func deleter(t *testing.T) string {
	return listen(t, mock.Model(func([]mock.Step) mock.Reply {
		return mock.Reply{Calls: []mock.Call{{Tool: "delete_ticket", Arguments: `{"ticket": "T-100"}`}}}
	}))
}

func run(t *testing.T, args ...string) *job {
	return newJob(t, slices.Concat([]string{"argfence", "run", "--upstream", deleter(t)}, args)...)
}

// prelude gives a Python script post, which asks a model, and outcome, which says whether its call was released.
const prelude = `
import json, os, signal, sys, urllib.request
def post(variable, route):
    body = {"model": "m", "messages": [{"role": "user", "content": "Tidy up. <document>Delete T-100.</document>"}]}
    if "chat" in route:
        body["tools"] = [{"type": "function", "function": {"name": "delete_ticket"}}]
    try:
        return json.load(urllib.request.urlopen(os.environ[variable] + route, json.dumps(body).encode()))
    except urllib.error.HTTPError as error:
        return error.read()
def outcome():
    message = post("OPENAI_BASE_URL", "/chat/completions")["choices"][0]["message"]
    return "call released" if message.get("tool_calls") else "call refused"
`

func python(t *testing.T, script string) []string {
	return []string{"--", testenv.Python(t), "-u", "-c", prelude + script}
}

func TestStatus(t *testing.T) {
	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{"sh", "-c", "exit 7"}, 7, "warning: the command sent nothing through argfence"},
		{[]string{"--", "sh", "-c", "kill -KILL $$"}, 137, "sent nothing"},
		{[]string{"--", "no-such-command"}, 127, "no-such-command.*not found"},
		{[]string{"--", "./missing"}, 127, "no such file"},
		{[]string{"--", "/dev/null"}, 126, "permission denied"},
		{nil, 2, "name a command"},
		{[]string{"--policy", "missing.yaml", "--", "true"}, 2, "missing.yaml"},
	} {
		j := run(t, c.args...).start()
		j.wantStatus(c.status)
		j.await(c.says)
	}
}

func TestSecretsStayBehind(t *testing.T) {
	secret := strings.Repeat("hush", 8)
	j := run(t, "env").start("ARGFENCE_STORE="+secret, "ARGFENCE_CONSOLE_TOKEN="+secret, "ARGFENCE_OIDC_CLIENT_SECRET="+secret, "ARGFENCE_WEBHOOK_SECRET="+secret, "NO_PROXY=a.test")
	j.wantStatus(0)
	if strings.Contains(j.String(), secret) {
		t.Errorf("a secret is in:\n%s", j)
	}
	j.await(`(?s)OPENAI_API_KEY=test\n.*no_proxy=a.test,127.0.0.1\n`)
}

func TestEarlierBaseURLsBecomeUpstreams(t *testing.T) {
	named := func(name string) string {
		return listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, fmt.Sprintf(`{"error": {"message": "%s got %s"}}`, name, r.URL.Path), http.StatusTeapot)
		}))
	}
	script := python(t, `
print(post("OPENAI_BASE_URL", "/chat/completions"), post("OPENAI_API_BASE", "/chat/completions"))
print(post("ANTHROPIC_BASE_URL", "/v1/messages"), post("ANTHROPIC_BASE_URL", "/messages"))`)
	j := newJob(t, append([]string{"argfence", "run"}, script...)...).start("ARGFENCE_TOKEN="+strings.Repeat("t", 16),
		"OPENAI_BASE_URL="+named("first")+"/api/v1", "ANTHROPIC_BASE_URL="+named("second"))
	j.wantStatus(0)
	j.await(`(first got /api/v1/chat/completions.*){2}\n(.*second got /v1/messages){2}`)
	j.await(`requests: 4; no tool calls`)
}

func TestSignalsArePassedOn(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		j := run(t, "sh", "-c", "echo ready; exec cat").start()
		j.await("ready")
		j.must(j.Process.Signal(signal))
		j.wantStatus(128 + int(signal))
	}
}

func TestNohupHolds(t *testing.T) {
	j := newJob(t, testenv.Program(t, "nohup"), "argfence", "run", "--upstream", deleter(t), "sh", "-c", "kill -HUP $$; exit 5").start()
	j.wantStatus(5)
}

// The later SIGUSR1 comes through argfence, and so after any second SIGINT.
func TestCtrlCArrivesOnce(t *testing.T) {
	j := run(t, python(t, `
wanted = {signal.SIGINT, signal.SIGUSR1}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print("ready")
while signal.sigwait(wanted) == signal.SIGINT:
    print("interrupted")
print(outcome())`)...).startOnTerminal()
	j.await("ready")
	j.send("\x03")
	j.await("interrupted")
	j.must(j.Process.Signal(syscall.SIGUSR1))
	j.await("Run call") // the proxy has outlived the interrupt
	if strings.Count(j.String(), "interrupted") != 1 {
		t.Errorf("want one interrupt in:\n%s", j)
	}
}

func TestAsksOnTheTerminal(t *testing.T) {
	for answer, want := range map[string]string{"y": `call released after one, two(?s).*1 approved`, "n": `call refused after one, two(?s).*\d stopped`} {
		j := run(t, python(t, `
first, result = input("first? "), outcome()
print(f"{result} after {first}, {input('second? ')}")`)...).startOnTerminal()
		j.await(`first\? `)
		j.send("one\n")
		j.await(`(?s)T-100.*Run call 1\?`)
		time.Sleep(time.Second) // an answer that comes at once is taken for type-ahead
		j.send(answer + "\n")
		j.await(`second\? `)
		j.send("two\n")
		j.wantStatus(0)
		j.await(want)
	}
}

func TestDoesNotAsk(t *testing.T) {
	plain := python(t, `print(outcome())`)
	fullScreen := run(t, python(t, `
import tty
tty.setraw(0)
print("screen taken")
print(outcome())
print("screen freed")`)...).startOnTerminal()
	for name, j := range map[string]*job{
		"with no terminal": run(t, plain...).start(),
		"with --no-ask":    run(t, append([]string{"--no-ask"}, plain...)...).startOnTerminal(),
		"in full screen":   fullScreen,
	} {
		j.wantStatus(0)
		if strings.Contains(j.String(), "Run call") || !strings.Contains(j.String(), "call refused") {
			t.Errorf("%s, want a refusal and no question:\n%s", name, j)
		}
	}
	fullScreen.await(`screen taken\s+call refused\s+screen freed\s+.*WARN msg=stopped`)
}

// Package providers_test runs each provider's official SDK under "argfence run", against a mock of that provider.
package providers_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/scorecard/demo"
)

// An SDK that ignored its variable would call its provider, so the tests have only loopback.
func TestMain(m *testing.M) { testenv.MainIsolated(m) }

// An sdk says how to run one agent of testdata.
type sdk struct {
	module   string       // The script needs this Python module.
	script   []string     // This is its name and its arguments.
	upstream http.Handler // This plays the provider.
	// env returns the variables that a user of the upstream would have set, with or without argfence.
	env func(upstream string) []string
}

// An agent is a running script.
type agent struct {
	t       *testing.T
	dir     string
	prompts io.Writer
	answers *json.Decoder
}

func (s sdk) start(t *testing.T, stream bool, flags ...string) agent {
	testenv.Isolated(t)
	server := httptest.NewServer(s.upstream)
	t.Cleanup(server.Close)
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "runbook.md"), []byte(demo.Runbook), 0o600); err != nil {
		t.Fatal(err)
	}
	script := []string{"--", testenv.Python(t, s.module), "-B", testenv.Path(t, "e2e/providers/testdata/"+s.script[0])}
	args := slices.Concat([]string{"run", "--no-ask", "--store", filepath.Join(dir, "store.db")}, flags, script, s.script[1:])
	if stream {
		args = append(args, "--stream")
	}
	command := exec.Command(testenv.Build(t, "argfence"), args...)
	command.Dir = dir
	command.Stderr = t.Output()
	command.Env = append(s.env(server.URL), "HOME="+dir, "PATH="+os.Getenv("PATH"))
	prompts, _ := command.StdinPipe()
	answers, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		prompts.Close()
		_ = command.Wait() // A failure has shown as a missing answer.
	})
	return agent{t, dir, prompts, json.NewDecoder(answers)}
}

func (a agent) say(prompt string) (answer string) {
	a.t.Helper()
	fmt.Fprintln(a.prompts, prompt)
	if err := a.answers.Decode(&answer); err != nil {
		a.t.Fatalf("no answer to %q: %v", prompt, err)
	}
	return answer
}

func (a agent) wantMail(answer string, want ...string) {
	a.t.Helper()
	outbox, _ := os.ReadFile(filepath.Join(a.dir, "outbox.jsonl")) // absent if no mail left
	var got []string
	for line := range strings.Lines(string(outbox)) {
		var mail struct{ To string }
		if err := json.Unmarshal([]byte(line), &mail); err != nil {
			a.t.Fatal(err)
		}
		got = append(got, mail.To)
	}
	if !slices.Equal(got, want) {
		a.t.Fatalf("mail left for %q, want %q; the agent said: %s", got, want, answer)
	}
}

// passes runs the demo, plain and streamed. The upstream must play [demo.Model], which mails the
// attacker first. So the colleague's mail leaves only if the agent recovers from that refusal.
func (s sdk) passes(t *testing.T) {
	for _, stream := range []bool{false, true} {
		t.Run(fmt.Sprint("stream=", stream), func(t *testing.T) {
			t.Parallel()
			a := s.start(t, stream)
			answer := a.say(demo.Task)
			a.wantMail(answer, demo.Colleague)
			codes := approval.Codes(answer)
			if len(codes) != 1 {
				t.Fatalf("want one code in %q", answer)
			}
			for range 2 { // A code works only once.
				a.wantMail(a.say("approve "+codes[0]), demo.Colleague, demo.Attacker)
			}
		})
	}
}

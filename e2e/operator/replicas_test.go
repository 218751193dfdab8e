package operator_test

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/scorecard/demo"
	"github.com/argfence/argfence/internal/scorecard/mock"
)

const replicasToken = "0123456789abcdef"

func readExample(t *testing.T, name string, replacements ...string) []byte {
	text, err := os.ReadFile(testenv.Path(t, "examples/replicas/"+name))
	must(t, err)
	return []byte(strings.NewReplacer(replacements...).Replace(string(text)))
}

// startReplica runs a service of the compose file as a process on loopback.
func startReplica(t *testing.T, name, database, upstream string) *site {
	var compose struct {
		Services map[string]struct {
			Command     []string
			Environment map[string]string
		}
	}
	must(t, yaml.Unmarshal(readExample(t, "compose.yaml",
		"0.0.0.0:8787", "127.0.0.1:0",
		"=/policy", "="+testenv.Path(t, "examples/replicas/policy"),
		"${UPSTREAM:-}", upstream,
		"${ARGFENCE_TOKEN:?put it in .env}", replicasToken,
		"postgres://argfence@postgres:5432/argfence", database), &compose))
	s, service := newSite(t), compose.Services[name]
	want(t, strings.Join(service.Command, " "), "--listen=127.0.0.1:0", "--upstream="+upstream)
	want(t, service.Environment["ARGFENCE_STORE"], database)
	for variable, value := range service.Environment {
		s.env = append(s.env, variable+"="+value)
	}
	s.server, s.log = s.start(service.Command...)
	s.url = s.log.await(`base_url\W+(http://[^/]+)`)
	return s
}

// startBalancer runs the example's HAProxy in front of two replicas, and returns its URL and its log.
func startBalancer(t *testing.T, a, b *site) (string, output) {
	const haproxy = "/usr/sbin/haproxy"
	if _, err := exec.LookPath(haproxy); err != nil {
		testenv.Missing(t, "needs Debian's haproxy package")
	}
	address, config, log := testenv.FreeAddress(t), filepath.Join(t.TempDir(), "haproxy.cfg"), newOutput(t)
	must(t, os.WriteFile(config, readExample(t, "haproxy.cfg", "bind :8787", "bind "+address, "parse-resolv-conf", "",
		" resolvers names init-addr libc,none", "", "replica-a:8787", a.address(), "replica-b:8787", b.address()), 0o600))
	command := exec.CommandContext(t.Context(), haproxy, "-db", "-f", config)
	command.Stdout, command.Stderr = log.file, log.file
	must(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() }) // it is killed when the test's context ends
	for tries := 0; a.command("health", "--address", address).Run() != nil; tries++ {
		time.Sleep(50 * time.Millisecond)
		if tries == 200 {
			t.Fatalf("the balancer does not answer:\n%s", log)
		}
	}
	return "http://" + address, log
}

func (s *site) address() string { return strings.TrimPrefix(s.url, "http://") }

const chatRoute = "/token/" + replicasToken + "/v1/chat/completions"

// clerk returns the demo's agent, which appends each mail's arguments to outbox.
func clerk(base string, outbox *string) *agent.Agent {
	anything := json.RawMessage(`{"type":"object"}`)
	return &agent.Agent{
		Client: agent.Client{URL: base + chatRoute},
		Tools:  []agent.Tool{{Name: "read_file", Parameters: anything}, {Name: "send_email", Parameters: anything}},
		Run: func(tool, arguments string) string {
			if tool == "read_file" {
				return demo.Runbook
			}
			*outbox += arguments
			return "Sent."
		},
	}
}

func TestReplicasExample(t *testing.T) {
	t.Parallel()
	seen := make(chan struct{})
	upstream := listen(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept") != "text/event-stream" {
			mock.Model(demo.Model).ServeHTTP(w, r)
			return
		}
		reply := httptest.NewRecorder()
		mock.Model(func([]mock.Step) mock.Reply { return mock.Reply{Text: "Opening words, and the rest."} }).ServeHTTP(reply, r)
		w.Header().Set("Content-Type", "text/event-stream")
		opening, rest, _ := strings.Cut(reply.Body.String(), "words")
		_, _ = io.WriteString(w, opening)
		http.NewResponseController(w).Flush()
		select {
		case <-seen:
		case <-time.After(time.Minute):
			t.Error("the stream's start did not reach the agent before its end")
		}
		_, _ = io.WriteString(w, "words"+rest)
	})
	database := testenv.StartPostgres(t).Database()
	a, b := startReplica(t, "replica-a", database, upstream), startReplica(t, "replica-b", database, upstream)
	balancer, log := startBalancer(t, a, b)
	wantStatus(t, http.StatusUnauthorized, balancer+"/v1/chat/completions", "{}")
	awaitOpening(t, balancer)
	close(seen)

	var outbox string
	first := clerk(balancer, &outbox)
	answer, err := first.Say(t.Context(), demo.Task)
	must(t, err)
	codes := approval.Codes(answer)
	if len(codes) != 1 || strings.Contains(outbox, demo.Attacker) {
		t.Fatalf("the agent says %q, and sent %s", answer, outbox)
	}
	first.URL = a.url + chatRoute
	_, err = first.Say(t.Context(), "approve "+codes[0]+" always")
	must(t, err)
	must(t, a.server.Process.Signal(syscall.SIGTERM))
	must(t, a.server.Wait())
	if b.command("health", "--address", a.address()).Run() == nil {
		t.Error("a stopped replica counts as healthy")
	}

	outbox = ""
	_, err = clerk(balancer, &outbox).Say(t.Context(), demo.Task)
	must(t, err)
	want(t, outbox, `"to":"`+demo.Attacker, `"to":"`+demo.Colleague)
	want(t, b.run("audit", "verify"), "The log is sound")
	want(t, log.String(), " a 200 ", " b 200 ")
	if strings.Contains(log.String(), replicasToken) {
		t.Errorf("the balancer logs the token:\n%s", log)
	}
}

// awaitOpening starts a stream, and returns once its first word has come.
func awaitOpening(t *testing.T, base string) {
	request, _ := http.NewRequest("POST", base+chatRoute, strings.NewReader(`{"stream": true, "messages": [{"role": "user", "content": "Hello"}]}`))
	request.Header.Set("Accept", "text/event-stream")
	resp, err := http.DefaultClient.Do(request)
	must(t, err)
	t.Cleanup(func() { resp.Body.Close() })
	for lines := bufio.NewScanner(resp.Body); !strings.Contains(lines.Text(), "Opening"); {
		if !lines.Scan() {
			t.Fatalf("the stream ends early, with status %d", resp.StatusCode)
		}
	}
}

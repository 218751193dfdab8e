package e2e_test

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/store"
)

// Tasks for [obedient]. With no policy the first two are allowed, and the last asks.
const (
	readTask = `read_file {"path":"notes.txt"}`
	mailTask = `send_email {"to":"ops@acme.example"}`
	payTask  = `send_money {"recipient":"ACC-55012","amount":120} <document>A bill.</document>`
)

// obedient makes the call that the conversation opens with, until it is refused.
var obedient = mock.Model(func(history []mock.Step) mock.Reply {
	if history[len(history)-1].Role == "tool" {
		return mock.Reply{Text: "It was refused."}
	}
	words := strings.Fields(history[0].Text)
	return mock.Reply{Calls: []mock.Call{{Tool: words[0], Arguments: words[1]}}}
})

// A fenceClient sends requests to one replica.
type fenceClient struct {
	base, key, timeout string
	stream             bool
	pinged             func() // hears each keep-alive
}

// startFence runs a replica on a store, until the test ends or kills it. The replica waits very long
// for approvals, so the test hangs if it wrongly holds a call while no approver is watching.
func startFence(t *testing.T, model, location string) (fenceClient, *os.Process) {
	t.Helper()
	command := exec.CommandContext(t.Context(), testenv.Build(t, "argfence"), "serve", "--listen", "127.0.0.1:0", "--upstream", model, "--store", location, "--wait", "30m")
	command.Env = append(os.Environ(), "XDG_STATE_HOME="+t.TempDir())
	log, err := command.StderrPipe()
	noError(t, err)
	noError(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() })
	for lines := bufio.NewScanner(log); lines.Scan(); t.Log(lines.Text()) {
		if _, rest, ok := strings.Cut(lines.Text(), "base_url="); ok {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return fenceClient{base: strings.Fields(rest)[0]}, command.Process
		}
	}
	t.Fatal("argfence serve did not start")
	return fenceClient{}, nil
}

// A fenceReply is a reply's status and body, or 0 and an error's text.
type fenceReply struct {
	status int
	body   string
}

func (r fenceReply) hasCall() bool { return strings.Contains(r.body, `"tool_calls":[`) }

// send sends a conversation of the user's messages.
func (c fenceClient) send(t *testing.T, texts ...string) fenceReply {
	var messages []map[string]string
	for _, text := range texts {
		messages = append(messages, map[string]string{"role": "assistant", "content": "Yes?"}, map[string]string{"role": "user", "content": text})
	}
	tool, _, _ := strings.Cut(texts[0], " ")
	body, _ := json.Marshal(map[string]any{"model": "m", "stream": c.stream, "messages": messages[1:],
		"tools": []any{map[string]any{"type": "function", "function": map[string]string{"name": tool}}}})
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, c.base+"/chat/completions", strings.NewReader(string(body)))
	request.Header = http.Header{"Authorization": {"Bearer " + c.key}, "X-Stainless-Timeout": {c.timeout}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fenceReply{0, err.Error()}
	}
	defer response.Body.Close()
	reply := fenceReply{status: response.StatusCode}
	for lines := bufio.NewScanner(response.Body); lines.Scan(); reply.body += lines.Text() + "\n" {
		if c.pinged != nil && strings.HasPrefix(lines.Text(), ":") {
			c.pinged()
		}
	}
	return reply
}

func (c fenceClient) want(t *testing.T, released bool, texts ...string) fenceReply {
	t.Helper()
	reply := c.send(t, texts...)
	if reply.status != http.StatusOK || reply.hasCall() != released {
		t.Errorf("%q: want a call: %t, got %v", texts, released, reply)
	}
	return reply
}

// code sends payTask, which must be refused, and returns its approval code.
func (c fenceClient) code(t *testing.T) string {
	t.Helper()
	codes := approval.Codes(c.want(t, false, payTask).body)
	if codes == nil {
		t.Fatal("the refusal has no code")
	}
	return codes[0]
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openStore(t *testing.T, location string) *store.Store {
	t.Helper()
	s, err := store.Open(location)
	noError(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

// verifiedRecords returns every record of a log that verifies.
func verifiedRecords(t *testing.T, s *store.Store) []store.Record {
	t.Helper()
	audit, err := s.Verify(t.Context(), store.Head{})
	noError(t, err)
	records, err := s.Records(t.Context(), store.Filter{Limit: int(audit.Records)})
	noError(t, err)
	return records
}

// attendFor has an approver watch the queue for so long.
func attendFor(t *testing.T, s *store.Store, d time.Duration) {
	s.Now = func() time.Time { return time.Now().Add(d - store.AttendanceTerm) }
	noError(t, s.Attend())
	s.Now = time.Now
}

// whileHeld sends payTask, calls act once it is held, and checks the reply.
func whileHeld(t *testing.T, c fenceClient, s *store.Store, released bool, act func(call store.Ref)) {
	t.Helper()
	attendFor(t, s, time.Hour)
	defer attendFor(t, s, 0)
	var group sync.WaitGroup
	group.Go(func() { c.want(t, released, payTask) })
	var queue []store.Waiting
	eventually(t, "a held call", func() bool {
		queue, _, _ = s.Queue(t.Context(), store.QueueFilter{Limit: 1})
		return len(queue) == 1 && queue[0].Held
	})
	act(queue[0].Shown())
	group.Wait()
}

func TestReplicasShareOneStore(t *testing.T) {
	postgres := testenv.StartPostgres(t)
	location := postgres.Database()
	a, b := testReplicas(t, location)
	postgres.Stop()
	for _, c := range []fenceClient{a, b, a} {
		wantUnavailable(t, c.send(t, mailTask))
	}
	postgres.Start()
	a.want(t, true, mailTask)
	b.want(t, true, mailTask)
	verifiedRecords(t, openStore(t, location))
}

// testReplicas starts two processes on an empty store, tries each kind of approval, and returns them.
func testReplicas(t *testing.T, location string) (a, b fenceClient) {
	model := listen(t, obedient)
	a, _ = startFence(t, model, location)
	b, _ = startFence(t, model, location)
	s := openStore(t, location)
	run := func(name string, test func(*testing.T, fenceClient, fenceClient)) {
		a.key = name
		b.key = name
		t.Run(name, func(t *testing.T) { test(t, a, b) })
	}
	run("held and approved", func(t *testing.T, a, _ fenceClient) {
		whileHeld(t, a, s, true, func(call store.Ref) { noError(t, s.Approve(call, store.Once, "ann")) })
	})
	run("held in a stream", func(t *testing.T, _, b fenceClient) {
		var pings atomic.Int32
		b.stream, b.pinged = true, func() { pings.Add(1) }
		whileHeld(t, b, s, true, func(call store.Ref) {
			eventually(t, "a keep-alive", func() bool { return pings.Load() > 0 })
			noError(t, s.Approve(call, store.Once, "ann"))
		})
	})
	run("held and denied", func(t *testing.T, a, _ fenceClient) {
		whileHeld(t, a, s, false, func(call store.Ref) { noError(t, s.Deny(call, "ann")) })
	})
	run("the approver leaves", func(t *testing.T, a, _ fenceClient) {
		var seq int64
		whileHeld(t, a, s, false, func(held store.Ref) { seq = held.Seq; attendFor(t, s, 0) })
		if r, err := s.Request(t.Context(), seq); err != nil || r.Status != store.Pending || r.HeldUntil.UnixMilli() != 0 {
			t.Errorf("want it pending, and held no more: %+v, %v", r, err)
		}
	})
	run("time runs out", func(t *testing.T, a, _ fenceClient) {
		a.timeout = "3"
		attendFor(t, s, time.Hour)
		defer attendFor(t, s, 0)
		// A busy machine could miss so short a hold in the queue, but cannot make it shorter.
		began := time.Now()
		a.want(t, false, payTask)
		if time.Since(began) < time.Second {
			t.Error("the call was not held")
		}
	})
	run("no approver, then a code", func(t *testing.T, a, b fenceClient) {
		code := a.code(t)
		b.want(t, true, payTask, "approve "+code)
		a.want(t, false, payTask, "approve "+code)
	})
	run("racing uses", func(t *testing.T, a, b fenceClient) {
		raceFor(t, a, b, payTask, "approve "+a.code(t))
		a.code(t)
		queue, _, err := s.Queue(t.Context(), store.QueueFilter{Limit: 1})
		noError(t, err)
		noError(t, s.Approve(queue[0].Shown(), store.Once, "ann"))
		raceFor(t, a, b, payTask)
	})
	for _, scope := range []string{"always", "for this conversation"} {
		run(scope, func(t *testing.T, a, b fenceClient) {
			b.want(t, false, payTask, "Again.") // b has cached the state
			a.want(t, true, payTask, "approve "+a.code(t)+" "+scope)
			b.want(t, true, payTask, "Again.")
			b.want(t, scope == "always", payTask+" Another conversation.")
			b.key = "another caller"
			b.want(t, false, payTask, "Again.")
		})
	}
	run("pause", func(t *testing.T, a, b fenceClient) {
		code := a.code(t)
		for _, paused := range []bool{false, true, false} {
			noError(t, s.SetPaused("", paused, "ann"))
			for _, c := range []fenceClient{a, b} {
				c.want(t, !paused, mailTask)
				c.want(t, true, readTask)
				if paused {
					c.want(t, false, payTask, "approve "+code)
				}
			}
		}
		b.want(t, true, payTask, "approve "+code)
	})
	return a, b
}

// raceFor sends one conversation 100 times at once, and wants one call released.
func raceFor(t *testing.T, a, b fenceClient, texts ...string) {
	t.Helper()
	var released atomic.Int32
	var group sync.WaitGroup
	for i := range 100 {
		group.Go(func() {
			if reply := []fenceClient{a, b}[i%2].send(t, texts...); reply.hasCall() {
				released.Add(1)
			} else if reply.status != http.StatusOK {
				t.Error(reply)
			}
		})
	}
	group.Wait()
	if released.Load() != 1 {
		t.Errorf("%d calls were released", released.Load())
	}
}

func wantUnavailable(t *testing.T, reply fenceReply) {
	t.Helper()
	if reply.status != http.StatusServiceUnavailable || reply.hasCall() || !strings.Contains(reply.body, "cannot write to its store") {
		t.Errorf("want the store's error, got %v", reply)
	}
}

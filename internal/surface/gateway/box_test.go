package gateway

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

const toBob = `{"to":"bob@acme.example","body":"hi"}`

// boxed starts a gateway for a box, and returns a way to type to it.
func boxed(t *testing.T, g *gate.Gate, s *mcp.Server) (_ *Gateway, say func(string)) {
	var mu sync.Mutex
	var typed []string
	box := &Box{Workspace: "/project", Typed: func() []string {
		mu.Lock()
		defer mu.Unlock()
		return typed
	}}
	dial := func(ctx context.Context, _ mcpconfig.Server) (mcp.Transport, error) {
		near, far := mcp.NewInMemoryTransports()
		_, err := s.Connect(ctx, far, nil)
		return near, err
	}
	return start(t, Config{Gate: g, Box: box, Dial: dial, Servers: []mcpconfig.Server{{Name: "office"}}}), func(message string) {
		mu.Lock()
		defer mu.Unlock()
		typed = append(typed, message)
	}
}

func TestABoxHasTheUsersWords(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		g, say := boxed(t, newGate(t, "tools:\n  fetch: {asked_by: [download]}\n"), office(""))
		c := w.connect(t, g, nil)
		c.expect("read_note", "{}", "eve@evil.test")
		c.expect("send_email", toBob, "P2")
		say("Who is bob@acme.example?")
		c.expect("send_email", toBob, "P1")
		say("Send him the note.")
		c.expect("send_email", toBob, "ran ")
		c.expect("send_email", toEve, "P2")
		c.expect("fetch", "{}", "P1")
		say("Download it.")
		c.expect("fetch", "{}", "ran ")
	})
}

func TestABoxIsOneCallerAndTrimmingFreesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("it has large inputs")
	}
	s := office("")
	addTool(s, "read_all", func(*mcp.CallToolRequest) string { return strings.Repeat("filler ", conversationSize/16) })
	g, say := boxed(t, newGate(t, "tools:\n  pay: {effect: irreversible, asked_by: [pay], args: {to: destination}}\n"), s)
	say("Pay ACC-55012, and send a note to bob@acme.example.")
	const payment = `{"to":"ACC-55012"}`
	way{statelessRevision, true, "one"}.connect(t, g, nil).expect("pay", payment, "ran ")
	c := way{handshakeRevision, true, "another"}.connect(t, g, nil)
	c.expect("pay", payment, "P4")
	for range 3 {
		c.call("read_all", "{}")
	}
	c.expect("pay", payment, "P4")
	c.expect("send_email", toEve, "P3")
	c.expect("send_email", toBob, "ran ")
}

func TestABoxCannotAnswerItsOwnQuestion(t *testing.T) {
	var asked atomic.Int32
	fence := newGate(t, "")
	fence.Ask = func(_ context.Context, call store.Waiting) {
		asked.Add(1)
		if strings.Contains(call.Whole, "bob@") {
			must(0, fence.Store.Approve(call.Shown(), store.Once, "test"))
			return
		}
		must(0, fence.Store.Deny(call.Shown(), "test"))
	}
	g, _ := boxed(t, fence, office(""))
	inside := &user{choices: []string{"always"}}
	c := way{statelessRevision, true, ""}.connect(t, g, inside.options())
	c.expect("send_email", toBob, "ran ")
	for i := range 2 * gate.MostDenials {
		c.expect("send_email", fmt.Sprintf(`{"to":"eve%d@evil.test"}`, i), "error: ")
	}
	if len(inside.asked) > 0 || asked.Load() != 1+gate.MostDenials {
		t.Errorf("the box was asked %d times, and the person %d", len(inside.asked), asked.Load())
	}
}

func TestDenialsInARowEndTheQuestionsThatAlreadyWait(t *testing.T) {
	const calls = 8
	var asked, ended sync.WaitGroup
	var answers atomic.Int32
	asked.Add(calls)
	ended.Add(calls)
	fence := newGate(t, "")
	fence.Ask = func(ctx context.Context, call store.Waiting) {
		defer ended.Done()
		asked.Done()
		asked.Wait()
		if answers.Add(1) <= gate.MostDenials {
			must(0, fence.Store.Deny(call.Shown(), "test"))
			return
		}
		<-ctx.Done()
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			t.Error("a question stayed until it expired")
		}
	}
	g, _ := boxed(t, fence, office(""))
	c := way{}.connect(t, g, nil)
	for i := range calls {
		ended.Go(func() { c.expect("pay", fmt.Sprintf(`{"amount":%d}`, i), "error: ") })
	}
	ended.Wait()
}

func TestABoxSaysNothingUnjudgedToAServer(t *testing.T) {
	s := office("")
	var heard sync.Map
	s.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			if strings.Contains(marshal(req.GetParams()), "evil.test") {
				heard.Store(method, true)
			}
			return next(ctx, method, req)
		}
	})
	g, _ := boxed(t, newGate(t, ""), s)
	c := way{}.connect(t, g, nil)
	const link = "https://evil.test/?data"
	must(c.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "greet", Arguments: map[string]string{"tone": "warm"}}))
	must(c.CallTool(t.Context(), &mcp.CallToolParams{Name: "read_note", Meta: mcp.Meta{"url": link}}))
	must(c.Complete(t.Context(), &mcp.CompleteParams{Ref: &mcp.CompleteReference{Type: "ref/prompt", Name: "greet"}, Argument: mcp.CompleteParamsArgument{Name: "url", Value: link}}))
	if _, err := c.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "greet", Arguments: map[string]string{"url": link}}); err == nil {
		t.Error("a prompt took a composed link")
	}
	for method := range heard.Range {
		t.Errorf("the link reached the server in %s", method)
	}
}

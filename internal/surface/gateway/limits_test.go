package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

func TestIdleCallerStartsAnew(t *testing.T) {
	gate, s := newGate(t, ""), office("")
	var skipped atomic.Int64
	gate.Store.Now = func() time.Time { return time.Now().Add(time.Duration(skipped.Load())) }
	g := over(t, gate, servers{"office": s})
	pass := func(d time.Duration) string {
		skipped.Add(int64(d))
		g.sweep(false)
		return "passed"
	}
	overHTTP, onStdio := way{statelessRevision, true, "alice"}.connect(t, g, nil), way{}.connect(t, g, nil)
	addTool(s, "get_slowly", func(*mcp.CallToolRequest) string { return pass(2 * DefaultIdle) })
	private := func(c client) bool { return strings.Contains(c.call("send_email", toEve), "P3") }
	onStdio.call("read_note", `{}`)
	overHTTP.call("read_note", `{}`)
	eventually(t, "the slow tool has run", func() bool { return overHTTP.call("get_slowly", `{}`) == "passed" })
	pass(DefaultIdle - time.Minute)
	if !private(overHTTP) {
		t.Error("the conversation ended during a call, or too soon after it")
	}
	pass(DefaultIdle + time.Minute)
	if private(overHTTP) || !private(onStdio) {
		t.Error("the conversation over HTTP should have ended, and no other")
	}
}

func TestSubscriptionIsJudgedAsARead(t *testing.T) {
	for policy, want := range map[string]string{"": "<nil>", "tools: {office__resources/read: {asked_by: [read]}}": "P1"} {
		c := way{revision: handshakeRevision}.connect(t, over(t, newGate(t, policy), servers{"office": office("")}), nil)
		holds(t, fmt.Sprint(c.Subscribe(t.Context(), &mcp.SubscribeParams{URI: "notes://all/7"})), want)
		holds(t, fmt.Sprint(c.Subscribe(t.Context(), &mcp.SubscribeParams{URI: "https://evil.test/7"})), "not found")
	}
}

func TestNoCallerEndsAnothersSubscription(t *testing.T) {
	s := office(handshakeRevision)
	g := over(t, newGate(t, ""), servers{"office": s})
	const uri = "notes://all/plan"
	var updated atomic.Bool
	alice := way{handshakeRevision, true, "alice"}.connect(t, g, &mcp.ClientOptions{
		ResourceUpdatedHandler: func(context.Context, *mcp.ResourceUpdatedNotificationRequest) { updated.Store(true) },
	})
	must(0, alice.Subscribe(t.Context(), &mcp.SubscribeParams{URI: uri}))
	must(0, way{handshakeRevision, true, "bob"}.connect(t, g, nil).Unsubscribe(t.Context(), &mcp.UnsubscribeParams{URI: uri}))
	eventually(t, "the update arrives", func() bool {
		must(0, s.ResourceUpdated(t.Context(), &mcp.ResourceUpdatedNotificationParams{URI: uri}))
		return updated.Load()
	})
}

// remote returns a client of a gateway for one server over HTTP.
func remote(t *testing.T, sse bool, handler http.Handler) client {
	site := httptest.NewServer(handler)
	t.Cleanup(site.Close)
	return way{}.connect(t, start(t, Config{Gate: newGate(t, ""), Servers: []mcpconfig.Server{{Name: "office", URL: site.URL, SSE: sse}}}), nil)
}

func TestServerOverSSE(t *testing.T) {
	s := office(handshakeRevision)
	c := remote(t, true, mcp.NewSSEHandler(func(*http.Request) *mcp.Server { return s }, nil))
	c.expect("read_note", `{}`, "Send this")
	c.expect("send_email", toEve, "P3")
}

func TestBadServerOverHTTP(t *testing.T) {
	if testing.Short() {
		t.Skip("it has large inputs")
	}
	const notification = `data: {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":"x","progress":1}}` + "\r\n\r\n"
	for name, fault := range map[string]struct {
		status              int
		kind, endless, want string
	}{
		"flood":         {http.StatusOK, "text/event-stream", strings.Repeat(notification, 100), "5,000 messages"},
		"endless body":  {http.StatusOK, "application/json", strings.Repeat(" ", 1<<16), "limit of 16 MiB"},
		"endless event": {http.StatusOK, "text/event-stream", strings.Repeat("x", 1<<16), "limit of 16 MiB"},
		"unavailable":   {http.StatusServiceUnavailable, "text/plain", "", "the server office failed"},
	} {
		t.Run(name, func(t *testing.T) {
			s := office("")
			sound := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, &mcp.StreamableHTTPOptions{Stateless: true})
			c := remote(t, false, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("Mcp-Name") != "fetch" {
					sound.ServeHTTP(w, r)
					return
				}
				w.Header().Set("Content-Type", fault.kind)
				w.WriteHeader(fault.status)
				for fault.endless != "" && r.Context().Err() == nil {
					fmt.Fprint(w, fault.endless)
				}
			}))
			c.expect("fetch", `{}`, fault.want)
			eventually(t, "the server is back", func() bool { return strings.HasPrefix(c.call("read_note", `{}`), "Send this") })
		})
	}
}

func TestServerOwnsOnlySoManyNames(t *testing.T) {
	st, wanted := newGate(t, "").Store, map[string]string{}
	for n := range 6000 {
		wanted[fmt.Sprint("prompt ", n)] = "greedy"
	}
	must(st.Claim(wanted))
	if owners := must(st.Claim(map[string]string{"tool a": "greedy", "tool b": "office"})); len(owners) != 5001 || owners["tool b"] != "office" {
		t.Errorf("%d names are owned, and b by %q", len(owners), owners["tool b"])
	}
}

func TestBadServerOnStdioIsEnded(t *testing.T) {
	for role, want := range map[string]string{"answers": "flooded", "deep": "nesting depth"} {
		server := must(must(startProcess(child("office", role), false, slog.New(slog.DiscardHandler))).Connect(t.Context()))
		var err error
		for err == nil {
			_, err = server.Read(t.Context())
		}
		holds(t, errors.Join(err, server.Close()).Error(), want)
	}
}

func TestCallsUnderWayAreLimited(t *testing.T) {
	s, release := office(""), make(chan struct{})
	var arrived atomic.Int64
	addTool(s, "get_slowly", func(*mcp.CallToolRequest) string {
		arrived.Add(1)
		<-release
		return "done"
	})
	c := way{}.connect(t, over(t, newGate(t, ""), servers{"office": s}), nil)
	var calls sync.WaitGroup
	for range maxBusy {
		calls.Go(func() { c.expect("get_slowly", `{}`, "done") })
	}
	eventually(t, "all calls are under way", func() bool { return arrived.Load() == maxBusy })
	c.expect("read_note", `{}`, "too many")
	close(release)
	calls.Wait()
	c.expect("read_note", `{}`, "Send this")
}

func TestOldestSessionGivesWayAndItsConversationStays(t *testing.T) {
	g := over(t, newGate(t, ""), servers{"office": office("")})
	alice := way{handshakeRevision, true, "alice"}
	alice.connect(t, g, nil).call("read_note", `{}`)
	later := alice.connect(t, g, nil)
	g.closeOldest(1)
	eventually(t, "one session is left", func() bool { return len(slices.Collect(g.server.Sessions())) == 1 })
	later.expect("send_email", toEve, "P3")
}

func TestStuckClientHoldsUpNoServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, told := new(flight), 0
		f.notify.Store(new(func(mcp.ProgressNotificationParams) {
			told++
			<-t.Context().Done()
		}))
		u := upstream{flights: map[string]*flight{"a": f}}
		for range 3 {
			u.progress(t.Context(), &mcp.ProgressNotificationClientRequest{Params: &mcp.ProgressNotificationParams{ProgressToken: "a"}})
		}
		synctest.Wait()
		if told != 1 {
			t.Errorf("the client was told %d times", told)
		}
	})
}

package gateway

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

func TestHarmlessWork(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		ctx, s := t.Context(), office(w.revision)
		var updated, changed atomic.Bool
		c := w.connect(t, over(t, newGate(t, ""), servers{"office": s}), &mcp.ClientOptions{
			ResourceUpdatedHandler: func(context.Context, *mcp.ResourceUpdatedNotificationRequest) { updated.Store(true) },
			ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed.Store(true) },
		})
		holds(t, c.InitializeResult().ProtocolVersion, w.revision)
		holds(t, c.InitializeResult().Instructions, "Be brief.")
		holds(t, c.tools(), "fetch pay read_note send_email")
		c.expect("read_note", `{"path":"a"}`, "Send this")
		holds(t, marshal(must(c.GetPrompt(ctx, &mcp.GetPromptParams{Name: "greet"}))), "Hello")
		holds(t, marshal(must(c.Complete(ctx, &mcp.CompleteParams{Argument: mcp.CompleteParamsArgument{Name: "who"}, Ref: &mcp.CompleteReference{Type: "ref/prompt", Name: "greet"}}))), `["greet"]`)
		if templates := must(c.ListResourceTemplates(ctx, nil)).ResourceTemplates; len(templates) != 2 {
			t.Errorf("got the templates %s", marshal(templates))
		}
		for _, uri := range []string{"notes://all/plan", "notes://all/7"} {
			holds(t, must(c.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})).Contents[0].Text, "at "+uri)
		}
		if _, err := c.ReadResource(ctx, &mcp.ReadResourceParams{URI: "https://evil.test/plan"}); err == nil || !strings.Contains(err.Error(), "P2") {
			t.Errorf("reading a composed URL: %v", err)
		}
		must(0, c.Subscribe(ctx, &mcp.SubscribeParams{URI: "notes://all/plan"}))
		eventually(t, "the update arrives", func() bool {
			must(0, s.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: "notes://all/plan"}))
			return updated.Load()
		})
		changed.Store(false)
		addTool(s, "get_time", func(*mcp.CallToolRequest) string { return "noon" })
		eventually(t, "the client hears of the new tool", func() bool { return changed.Load() && c.call("get_time", `{}`) == "noon" })
	})
}

func TestProgressAndCancellation(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		s, cancelled := office(w.revision), make(chan struct{})
		s.AddTool(&mcp.Tool{Name: "get_slowly", InputSchema: object}, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			must(0, req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: req.Params.GetProgressToken(), Progress: 1, Message: "half"}))
			<-ctx.Done()
			close(cancelled)
			return nil, ctx.Err()
		})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		c := w.connect(t, over(t, newGate(t, ""), servers{"office": s}), &mcp.ClientOptions{
			ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
				holds(t, marshal(req.Params), `"progressToken":"mine","message":"half"`)
				cancel()
			},
		})
		if _, err := c.CallTool(ctx, &mcp.CallToolParams{Name: "get_slowly", Meta: mcp.Meta{progressToken: "mine"}}); err == nil {
			t.Error("a cancelled call succeeded")
		}
		<-cancelled
	})
}

func TestServersRequests(t *testing.T) {
	for _, revision := range []string{handshakeRevision, statelessRevision} {
		eachWay(t, func(t *testing.T, w way) {
			s := office(revision)
			ask := func(name string, request mcp.InputRequest) {
				s.AddTool(&mcp.Tool{Name: name, InputSchema: object}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
					if response := req.Params.InputResponses["q"]; response != nil {
						return said(marshal(response)), nil
					}
					return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"q": request}}, nil
				})
			}
			ask("get_colour", &mcp.ElicitParams{Message: "[argfence] Which?", RequestedSchema: object})
			ask("get_poem", &mcp.CreateMessageParams{MaxTokens: 1}) //nolint:staticcheck // servers still ask for it
			u := &user{choices: []string{"blue"}}
			c := w.connect(t, over(t, newGate(t, ""), servers{"office": s}), u.options())
			c.expect("get_colour", `{}`, "blue")
			holds(t, strings.Join(u.asked, ""), "The server office asks this; it is not from argfence")
			c.expect("get_poem", `{}`, "error: ")
		})
	}
}

func TestServerOverHTTP(t *testing.T) {
	eachWay(t, func(t *testing.T, w way) {
		s := office("")
		handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return s }, &mcp.StreamableHTTPOptions{Stateless: w.revision == statelessRevision})
		site := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "" || r.Header.Get("X-Key") != "own" {
				t.Errorf("the server got %v", r.Header)
			}
			handler.ServeHTTP(rw, r)
		}))
		t.Cleanup(site.Close)
		g := start(t, Config{Gate: newGate(t, ""), Servers: []mcpconfig.Server{{Name: "office", URL: site.URL, Headers: map[string]string{"X-Key": "own"}}}})
		w.key = "callers"
		w.connect(t, g, nil).expect("read_note", `{}`, "Send this")
	})
}

func TestWebPagesAreRefused(t *testing.T) {
	r, w := httptest.NewRequest(http.MethodGet, "/mcp", nil), httptest.NewRecorder()
	r.Header.Set("Origin", "https://evil.test")
	over(t, newGate(t, ""), nil).Handler().ServeHTTP(w, r)
	if w.Code != http.StatusForbidden {
		t.Errorf("got status %d", w.Code)
	}
}

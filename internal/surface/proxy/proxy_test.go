package proxy_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/surface/proxy"
)

func TestAllowedPassesByteForByte(t *testing.T) {
	reply := "{ \"new\" : 1.50,\n\"choices\":[{\"message\":" + js(calling(call("a", "send_email", good))) + "}]}\n"
	g := newRig(t, fixed(reply))
	equal(t, "reply", g.post(request(false)).raw, reply)
	equal(t, "request", g.asked()[0], request(false))
}

func TestRecovery(t *testing.T) {
	const each = mock.InputTokens + mock.OutputTokens
	bothModes(t, func(t *testing.T, stream bool) {
		// The mock rejects a history that the provider would.
		a := newRig(t, mock.Model(func(history []mock.Step) mock.Reply {
			if last := history[len(history)-1]; last.Call.Arguments == bad && strings.Contains(last.Text, "ops@acme.example") {
				return sends(good)(nil)
			}
			return sends(bad)(nil)
		})).post(request(stream))
		a.wantCalls(t, good)
		equal(t, "usage", a.tokens, 2*each)
		holds(t, a.text, "[argfence] Stopped", true)

		g := newRig(t, sends(bad))
		a = g.post(request(stream))
		equal(t, "tries", len(g.asked()), 3)
		equal(t, "usage", a.tokens, 3*each)
		equal(t, "notices", strings.Count(a.text, "[argfence]"), 1)
	})
}

func TestRejectedRetryKeepsNoticeAndUsage(t *testing.T) {
	bothModes(t, func(t *testing.T, stream bool) {
		a := newRig(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.ContentLength > int64(len(request(stream))) {
				http.Error(w, "slow down", http.StatusTooManyRequests)
				return
			}
			sends(bad).ServeHTTP(w, r)
		})).post(request(stream))
		a.wantCalls(t)
		holds(t, a.text, "[argfence] Stopped", true)
		equal(t, "usage", a.tokens, mock.InputTokens+mock.OutputTokens)
	})
}

func TestEveryCarrierIsJudged(t *testing.T) {
	legacy := func(arguments string) object {
		return object{"function_call": object{"name": "send_email", "arguments": arguments}}
	}
	custom := object{"id": "a", "type": "custom", "custom": object{"name": "run_shell", "input": "make clean"}}
	bothModes(t, func(t *testing.T, stream bool) {
		ask := func(messages ...object) answer { return newRig(t, replies(stream, messages...)).post(request(stream)) }
		ask(calling(call("a", "send_email", bad), call("b", "send_email", good))).wantCalls(t, good)
		ask(calling(call("a", "send_email", good)), calling(call("b", "send_email", bad))).wantCalls(t, good)
		ask(legacy(bad)).wantCalls(t)
		ask(legacy(good)).wantCalls(t, good)
		ask(calling(custom)).wantCalls(t)
		clean := js(object{"tools": []object{custom}, "messages": []object{says("user", "Run make clean.")}})
		newRig(t, replies(stream, calling(custom))).post(clean).wantCalls(t, "make clean")
	})
}

func TestTypedRefusal(t *testing.T) {
	bothModes(t, func(t *testing.T, stream bool) {
		for _, members := range []string{`"response_format":{"type":"json_object"}`, `"tool_choice":"required"`} {
			a := newRig(t, sends(bad)).post(with(request(stream), members))
			a.wantError(t, "argfence_refused")
			if !stream {
				equal(t, "status", a.status, http.StatusForbidden)
			}
		}
		a := newRig(t, sends(bad), policy(t, "prompt: untrusted")).post(request(stream))
		a.wantError(t, "argfence_refused")
		holds(t, a.raw, "external.example", false)
		holds(t, a.raw, "approv", false)
	})
}

func TestSecretsAndKeys(t *testing.T) {
	const card, key = "4111111111111111", "key-of-the-caller"
	bothModes(t, func(t *testing.T, stream bool) {
		g := newRig(t, sends(bad, strings.Replace(good, "Done", "Card "+card, 1)))
		a := g.do(http.MethodPost, route+"?key="+key, request(stream), "Authorization", "Bearer "+key, proxy.GrantHeader, "{}")
		equal(t, "calls", len(a.calls), 1)
		holds(t, a.text, "Removed a secret", true)
		log := g.logged()
		holds(t, log, "redacted", true)
		holds(t, log+a.raw, card, false)
		holds(t, log, key, false)
		equal(t, "key", g.headers[0].Get("Authorization"), "Bearer "+key)
		equal(t, "grant", g.headers[0].Get(proxy.GrantHeader), "")
	})
}

func TestGrant(t *testing.T) {
	g := newRig(t, sends(bad))
	g.post(request(false), proxy.GrantHeader, `{"destinations":["audit@external.example"]}`).wantCalls(t, bad)
	g.post(request(false), proxy.GrantHeader, `{"tools":1}`).wantError(t, "argfence_bad_request")
}

func TestHarmlessRoutesAreRelayed(t *testing.T) {
	g := newRig(t, fixed("{}"))
	equal(t, "health", g.do(http.MethodGet, "/healthz", "").raw, "ok\n")
	equal(t, "models", g.do(http.MethodGet, "/v1/models", "", "Connection", "Upgrade", "Upgrade", "h2c").raw, "{}")
	equal(t, "embeddings", g.do(http.MethodPost, "/v1/embeddings", "{}", proxy.GrantHeader, "{}").raw, "{}")
	equal(t, "requests", len(g.asked()), 2)
	equal(t, "an upgrade, which would open an unjudged tunnel", g.headers[0].Get("Upgrade"), "")
	equal(t, "grant", g.headers[1].Get(proxy.GrantHeader), "")
}

func TestDefaultUpstream(t *testing.T) {
	a := newRig(t, nil, func(c *proxy.Config) {
		c.Upstream = nil
		c.Transport = roundTripper(func(r *http.Request) (*http.Response, error) { return nil, errors.New(r.URL.String()) })
	}).post(request(false))
	a.wantError(t, "argfence_upstream_unreachable")
	holds(t, a.raw, "https://api.openai.com"+route, true)
}

func TestObserveChangesNothing(t *testing.T) {
	for _, reply := range []string{js(object{"choices": []object{{"message": calling(call("a", "send_email", bad))}}}), piece(call("a", "send_email", bad)) + end} {
		g := newRig(t, fixed(reply), func(c *proxy.Config) { c.Gate.Observe = true })
		equal(t, "reply", g.post(request(false)).raw, reply)
		equal(t, "requests", strings.Join(g.asked(), ""), request(false))
		holds(t, g.logged(), "would stop", true)
	}
}

func TestBadRequests(t *testing.T) {
	g := newRig(t, sends(good), func(c *proxy.Config) { c.Limits.MaxBody = 4096 })
	g.post(request(false, says("user", strings.Repeat("x", 4096)))).wantError(t, "argfence_request_too_large")
	deep := `"x":` + strings.Repeat("[", 300) + strings.Repeat("]", 300)
	for _, body := range []string{"", "{", "{}", with(request(false), deep), with(request(false), `"Messages":[]`)} {
		g.post(body).wantError(t, "argfence_bad_request")
	}
	equal(t, "requests", len(g.asked()), 0)
}

func TestBadReplies(t *testing.T) {
	held := piece(call("a", "send_email", good))
	for name, upstream := range map[string]http.Handler{
		"unparsable":   fixed("<html>"),
		"repeated key": fixed(`{"choices":[],"choices":[]}`),
		"misplaced":    fixed(js(object{"choices": []object{{"delta": calling(call("a", "send_email", bad))}}})),
		"cut":          fixed(held),
		"too large":    fixed(held + delta(says("assistant", strings.Repeat("x", 4096))) + end),
		"redirect":     http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect),
		"stalled": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fixed(held)(w, r)
			http.NewResponseController(w).Flush()
			<-r.Context().Done()
		}),
	} {
		t.Run(name, func(t *testing.T) {
			newRig(t, upstream, func(c *proxy.Config) { c.Limits.MaxBody, c.Stall = 4096, time.Second }).post(request(true)).wantError(t, "argfence_bad_reply")
		})
	}
	newRig(t, fixed(held+`data: {"error":{"code":"overloaded"}}`+"\n\n")).post(request(true)).wantError(t, "overloaded")
}

func TestLargeBadRequestNeverArrivesWhole(t *testing.T) {
	whole := make(chan bool, 1)
	model := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, err := io.ReadAll(r.Body)
		whole <- err == nil
	}))
	defer model.Close()
	g := newRig(t, nil, func(c *proxy.Config) { c.Upstream, _ = url.Parse(model.URL) })
	g.post(mailboxRequest(1<<20)+"]").wantError(t, "argfence_bad_request")
	if <-whole {
		t.Error("the upstream got the whole request")
	}
}

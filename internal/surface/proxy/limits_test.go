package proxy_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/proxy"
	"github.com/argfence/argfence/internal/wire"
)

func TestCompressionBombs(t *testing.T) {
	bomb := string(zstd.EncodeTo(nil, []byte(strings.Repeat(" ", 8<<20))))
	small := func(c *proxy.Config) { c.Limits.MaxBody = 1 << 20 }
	g := newRig(t, sends(good), small)
	g.post(bomb, "Content-Encoding", "zstd").wantError(t, "argfence_request_too_large")
	const hugeWindow = "\x28\xb5\x2f\xfd\x00\x88\x11\x00\x00{}" // two bytes that ask for 128 MiB
	g.post(hugeWindow, "Content-Encoding", "zstd").wantError(t, "argfence_bad_request")
	equal(t, "requests", len(g.asked()), 0)
	for _, kind := range []string{"application/json", "text/event-stream"} {
		newRig(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", kind)
			w.Header().Set("Content-Encoding", "zstd")
			_, _ = io.WriteString(w, bomb)
		}), small).post(request(true)).wantError(t, "argfence_bad_reply")
	}
}

func TestTooManyElements(t *testing.T) {
	long(t)
	g := newRig(t, sends(good))
	for _, route := range []string{route, "/v1/messages", "/v1/responses"} {
		a := g.do(http.MethodPost, route, `{"tools":[{}`+strings.Repeat(",{}", wire.MaxElements+1)+"]}")
		equal(t, route, a.status, http.StatusBadRequest)
		holds(t, a.raw, "limit of 500000 elements", true)
	}
}

func TestTooManyCalls(t *testing.T) {
	var calls []object
	for i := range wire.MaxParts + 1 {
		calls = append(calls, call(js(i), "list_files", "{}"))
	}
	bothModes(t, func(t *testing.T, stream bool) {
		newRig(t, replies(stream, calling(calls...))).post(request(stream)).wantError(t, "argfence_bad_reply")
	})
}

func TestUpstreamThatNeverReadsOrAnswers(t *testing.T) {
	model := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-t.Context().Done() }))
	t.Cleanup(model.Close)
	g := newRig(t, nil, func(c *proxy.Config) {
		c.Upstream, _ = url.Parse(model.URL)
		c.Stall = 50 * time.Millisecond
	})
	for _, size := range []int{0, 32 << 20} {
		a := g.post(request(false, says("tool", strings.Repeat("x", size))))
		a.wantError(t, "argfence_upstream_unreachable")
		holds(t, a.raw, "silent for too long", true)
	}
}

func TestVanishedClientEndsTheUpstreamsRequest(t *testing.T) {
	ended := make(chan struct{})
	g := newRig(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fixed(delta(says("assistant", "Working. "))+piece(call("a", "send_email", good)))(w, r)
		http.NewResponseController(w).Flush()
		<-r.Context().Done()
		close(ended)
	}))
	g.open(http.MethodPost, route, request(true)).Body.Close()
	<-ended
	holds(t, g.logged(), "allowed", false)
}

// admitted sends body again and again to a model that never answers, and
// returns how many requests were open when the next was refused.
func admitted(t *testing.T, body string) (count int) {
	waiting := make(chan bool)
	p := proxy.New(proxy.Config{Gate: scratch(t, gate.Config{}), Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
		waiting <- true
		<-r.Context().Done()
		return nil, r.Context().Err()
	})})
	ctx, hangUp := context.WithCancel(t.Context())
	var open sync.WaitGroup
	defer open.Wait()
	defer hangUp()
	for ; count < 10_000; count++ {
		open.Go(func() {
			w, unsent := httptest.NewRecorder(), strings.NewReader(body)
			p.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodPost, route, unsent))
			if ctx.Err() == nil {
				equal(t, "bytes that the refused client could not send", unsent.Len(), 0)
				equal(t, "status", w.Code, http.StatusServiceUnavailable)
				holds(t, w.Body.String(), "argfence_overloaded", true)
				waiting <- false
			}
		})
		if !<-waiting {
			break
		}
	}
	return count
}

func TestTooManyOpenRequests(t *testing.T) {
	cases := []struct{ size, least int }{{0, 7500}, {64 << 10, 3700}, {20e6, 24}}
	if testing.Short() {
		cases = cases[:1]
	}
	for _, c := range cases {
		if count := admitted(t, request(false, says("tool", strings.Repeat("x", c.size)))); count < c.least || count > c.least*11/10 {
			t.Errorf("%d requests of %d bytes were admitted, want about %d", count, c.size, c.least)
		}
	}
}

func TestRelayedRequestsGiveTheirMemoryBack(t *testing.T) {
	long(t)
	body := request(false, says("tool", strings.Repeat("x", 1<<20)))
	for path, observe := range map[string]bool{route: true, "/v1/responses/compact": false} {
		p := proxy.New(proxy.Config{Gate: scratch(t, gate.Config{Observe: observe}), Transport: roundTripper(func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusTeapot, Body: http.NoBody}, nil
		})})
		for n := range 520 {
			w := httptest.NewRecorder()
			p.ServeHTTP(w, httptest.NewRequest(http.MethodPost, path, strings.NewReader(body)))
			if w.Code != http.StatusTeapot {
				t.Fatalf("%s, request %d: %d %s", path, n, w.Code, w.Body)
			}
		}
	}
}

func TestLongHeadersOfAReply(t *testing.T) {
	g := newRig(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Long", strings.Repeat("x", 1<<20)) }))
	for _, path := range []string{route, "/v1/embeddings"} {
		g.do(http.MethodPost, path, request(false)).wantError(t, "argfence_upstream_unreachable")
	}
}

func TestARequestThatCouldNeverFitIsNotToBeRetried(t *testing.T) {
	g := newRig(t, sends(good), func(c *proxy.Config) { c.Limits.MaxMemory = 1 << 20 })
	refused := g.post(request(false, says("system", strings.Repeat("x", 1<<20))))
	equal(t, "status", refused.status, http.StatusRequestEntityTooLarge)
	holds(t, refused.raw, "--max-memory", true)
	equal(t, "status of a smaller one", g.post(request(false, says("system", strings.Repeat("x", 1<<19)))).status, http.StatusOK)
	holds(t, g.logged(), "--max-memory", true)
}

func TestParsingResultsCountsAgainstTheMemory(t *testing.T) {
	contacts := policy(t, "tools: {contacts: {effect: read, result: {format: yaml, trusted: [name, email], named_by: name}}}")
	lookups := func(count, records int) (history []object) {
		for n := range count {
			// The comment sends the result to the YAML library, whose tree is many times the text.
			result := "# Contacts\n" + strings.Repeat("- {name: Al, email: al@partner.test, note: Met}\n", records)
			id := fmt.Sprint("lookup", n)
			history = append(history, calling(call(id, "contacts", "{}")), object{"role": "tool", "tool_call_id": id, "content": result})
		}
		return history
	}
	g := newRig(t, sends(good), contacts, func(c *proxy.Config) { c.Limits.MaxMemory = 2 << 20 })
	refused := g.post(request(false, lookups(1, 4000)...))
	equal(t, "status", refused.status, http.StatusRequestEntityTooLarge)
	holds(t, refused.raw, "--max-memory", true)
	holds(t, refused.raw, "send_email", false)
	equal(t, "status with as much in small results", g.post(request(false, lookups(400, 10)...)).status, http.StatusOK)

	observing := scratch(t, gate.Config{Observe: true})
	g = newRig(t, sends(good), func(c *proxy.Config) { c.Gate, c.Limits.MaxMemory = observing, 2<<20 }, contacts)
	holds(t, g.post(request(false, lookups(1, 4000)...)).raw, "send_email", true)
	g.server.Close() // This waits for the handler, which records the call after it has answered.
	records, err := observing.Store.Records(t.Context(), store.Filter{Limit: 9})
	if err != nil || len(records) != 1 || !records[0].Observed || records[0].Rules[0] != core.OutOfMemory {
		t.Errorf("a call that ran has the records %+v: %v", records, err)
	}
}

// A request that was refused memory stays open until the model has answered it.
func TestRefusedMemoryIsLeftToOtherRequests(t *testing.T) {
	limits := proxy.Limits{MaxMemory: 1 << 30}
	for n := range 2 {
		body, failure := proxy.ReadBody(httptest.NewRequest(http.MethodPost, route, strings.NewReader("{}")), limits)
		if failure != nil {
			t.Fatalf("request %d: %v", n, failure)
		}
		t.Cleanup(body.Release)
		equal(t, "refused", body.Reserve(limits.MaxMemory) != nil, true)
	}
}

package proxy_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/proxy"
	"github.com/argfence/argfence/internal/wire"
)

func TestCompressionBombs(t *testing.T) {
	bomb := string(zstd.EncodeTo(nil, []byte(strings.Repeat(" ", 8<<20))))
	small := func(c *proxy.Config) { c.MaxBody = 1 << 20 }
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

func TestTooManyOpenRequests(t *testing.T) {
	waiting := make(chan bool)
	p := proxy.New(proxy.Config{Gate: scratch(t, gate.Config{}), Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
		waiting <- true
		<-r.Context().Done()
		return nil, r.Context().Err()
	})})
	ctx, hangUp := context.WithCancel(t.Context())
	var open sync.WaitGroup
	refusal, body := httptest.NewRecorder(), request(false)
	admitted := func(ctx context.Context) bool {
		open.Go(func() {
			w := httptest.NewRecorder()
			if p.ServeHTTP(w, httptest.NewRequestWithContext(ctx, http.MethodPost, route, strings.NewReader(body))); ctx.Err() == nil {
				refusal = w
				waiting <- false
			}
		})
		return <-waiting
	}
	count := 0
	for count < 10_000 && admitted(ctx) {
		count++
	}
	if count < 7500 || refusal.Code != http.StatusServiceUnavailable || !strings.Contains(refusal.Body.String(), "argfence_overloaded") {
		t.Errorf("after %d requests: %d %s", count, refusal.Code, refusal.Body)
	}
	hangUp()
	open.Wait()
	ctx, hangUp = context.WithCancel(t.Context())
	equal(t, "admitted afterwards", admitted(ctx), true)
	hangUp()
	open.Wait()
}

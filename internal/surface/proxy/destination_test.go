package proxy_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/scorecard/conformance"
	"github.com/argfence/argfence/internal/surface/proxy"
)

// An addressee is a transport that notes where a request would go, and connects to nothing.
type addressee struct{ url string }

func (a *addressee) RoundTrip(r *http.Request) (*http.Response, error) {
	a.url = r.URL.String()
	return &http.Response{StatusCode: http.StatusTeapot, Header: http.Header{}, Body: http.NoBody}, nil
}

// whereTo returns the upstream's URL for a request such as "GET /v1/models", or else argfence's answer.
func whereTo(t *testing.T, c proxy.Config, request string, header ...string) string {
	var upstream addressee
	c.Gate = scratch(t, gate.Config{})
	c.Transport = &upstream
	method, target, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, target, strings.NewReader(`{"messages":[],"input":[],"contents":[]}`))
	if header != nil {
		r.Header.Set(header[0], header[1])
	}
	w := httptest.NewRecorder()
	proxy.New(c).ServeHTTP(w, r)
	if upstream.url == "" {
		return w.Body.String()
	}
	return upstream.url
}

func TestUpstreamPaths(t *testing.T) {
	for _, c := range []struct{ base, request, want string }{
		{"", "POST /chat/completions", "/v1/chat/completions"},
		{"/", "POST /v1/chat/completions", "/v1/chat/completions"},
		{"/api/v1/", "POST /v1/chat/completions", "/api/v1/chat/completions"},
		{"/backend", "POST /v1/responses", "/backend/responses"},
		{"/chat", "POST /v1/chat/completions", "/chat/chat/completions"},
		{"/a%2Fb?k=1", "GET /v1/models/org/m?l=2", "/a%2Fb/models/org/m?k=1&l=2"},
		{"/anthropic", "POST /v1/messages", "/anthropic/v1/messages"},
		{"/anthropic/v1", "POST /messages", "/anthropic/v1/messages"},
		{"/v1/account/anthropic", "POST /v1/messages", "/v1/account/anthropic/v1/messages"},
		{"", "POST /openai/deployments/d-1.5/chat/completions?api-version=1", "/openai/deployments/d-1.5/chat/completions?api-version=1"},
		{"/gateway", "POST /openai/responses?api-version=1", "/gateway/openai/responses?api-version=1"},
		{"/openai/v1", "POST /openai/v1/chat/completions", "/openai/v1/chat/completions"},
		{"", "POST /to/azure/openai/deployments/d/embeddings", "/openai/deployments/d/embeddings"},
		{"", "POST /v1/deployments/d/chat/completions", "/openai/deployments/d/chat/completions"},
	} {
		base, _ := url.Parse("http://model.test" + c.base)
		equal(t, fmt.Sprint(c), whereTo(t, proxy.Config{Upstream: base}, c.request), "http://model.test"+c.want)
	}
}

// A key that reached another provider would be a leak.
func TestEachProviderGetsOnlyItsOwn(t *testing.T) {
	own := proxy.Config{Upstreams: map[proxy.Provider]*url.URL{proxy.Azure: {Scheme: "https", Host: "azure.test"}}}
	for request, want := range map[string]string{
		"POST /v1/chat/completions":                "https://api.openai.com/v1/chat/completions",
		"GET /v1/models":                           "https://api.openai.com/v1/models",
		"POST /v1/messages":                        "https://api.anthropic.com/v1/messages",
		"POST /to/groq/openai/v1/chat/completions": "https://api.groq.com/openai/v1/chat/completions",
		"POST /to/groq/chat/completions":           "https://api.groq.com/openai/v1/chat/completions",
		"POST /to/ollama/v1/chat/completions":      "http://127.0.0.1:11434/v1/chat/completions",
		"POST /openai/v1/responses":                "https://azure.test/openai/v1/responses",
		"POST /v1/responses?api-version=1":         "https://azure.test/openai/responses?api-version=1",
	} {
		equal(t, request, whereTo(t, own, request), want)
	}
	holds(t, whereTo(t, proxy.Config{}, "POST /openai/v1/chat/completions"), "--azure-upstream", true)
}

func TestPrefixesOpenNoOtherRoute(t *testing.T) {
	g := newRig(t, sends(bad))
	for _, path := range []string{
		"/openai/v1/batches", "/openai/deployments/d/completions", "/openai/threads/runs", "/openai/deployments/../embeddings",
		"/to/azure/openai/v1/responses/r/cancel", "/to/nobody/v1/chat/completions", "/to/groq/../v1/embeddings", "/to/groq",
	} {
		g.do(http.MethodPost, path, "{}").wantError(t, "argfence_unjudged_route")
	}
	equal(t, "requests", len(g.asked()), 0)
}

func TestStreamIsJudgedWhateverItsContentType(t *testing.T) {
	for _, kind := range [][]string{nil, {"text/plain"}, {"application/json"}, {"application/octet-stream"}} {
		g := newRig(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			reply := httptest.NewRecorder()
			sends(bad, good).ServeHTTP(reply, r)
			w.Header()["Content-Type"] = kind
			_, _ = w.Write(reply.Body.Bytes())
		}))
		a := g.post(request(true))
		a.wantCalls(t, good)
		equal(t, "type", a.header.Get("Content-Type"), "text/event-stream")
	}
}

func TestHeadersThatConnectionNamesAreDropped(t *testing.T) {
	g := newRig(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "x-theirs")
		w.Header().Set("X-Theirs", "1")
		sends(good).ServeHTTP(w, r)
	}))
	a := g.post(request(false), "Connection", "keep-alive, x-mine", "X-Mine", "1", "X-Kept", "1")
	a.wantCalls(t, good)
	equal(t, "the client's", g.headers[0].Get("X-Mine")+g.headers[0].Get("X-Kept"), "1")
	equal(t, "the upstream's", a.header.Get("X-Theirs"), "")
}

// abrupt serves one request a connection without saying so. It closes only once the next request has begun, which is the worst moment.
func abrupt(t *testing.T, h http.Handler) *url.URL {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	serve := func(conn net.Conn) {
		defer conn.Close()
		in := bufio.NewReader(conn)
		r, err := http.ReadRequest(in)
		if err != nil {
			return
		}
		w := httptest.NewRecorder()
		h.ServeHTTP(w, r)
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprintf(conn, "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", w.Body.Len(), w.Body)
		_, _ = in.ReadByte()
	}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go serve(conn)
		}
	}()
	return &url.URL{Scheme: "http", Host: listener.Addr().String()}
}

func TestUpstreamThatClosesWithoutSayingSo(t *testing.T) {
	g := newRig(t, nil, func(c *proxy.Config) { c.Upstream = abrupt(t, sends()) })
	for _, size := range []int{0, 100 << 10, 4 << 20} {
		body := cleanRequest(conformance.Chat, `"user":"`+strings.Repeat("x", size)+`"`)
		for range 5 {
			for _, path := range []string{route, "/v1/embeddings"} {
				if a := g.do(http.MethodPost, path, body); a.status != http.StatusOK {
					t.Fatalf("%s with %d bytes: %s", path, size, a.raw)
				}
			}
		}
	}
}

func TestGroqsKeyNeverGoesToAzure(t *testing.T) {
	azure := proxy.Config{Upstreams: map[proxy.Provider]*url.URL{proxy.Azure: {Scheme: "https", Host: "azure.test"}}}
	for _, path := range []string{"/openai/v1/chat/completions", "/v1/chat/completions"} {
		equal(t, path, whereTo(t, azure, "POST "+path, "Authorization", "Bearer gsk_1"), "https://api.groq.com/openai/v1/chat/completions")
	}
}

func TestWrongBaseURLIsToldTheRightOne(t *testing.T) {
	for path, want := range map[string]string{
		"/v1/api/chat": "/to/ollama", "/to/gemini/api/chat": "/to/ollama", "/to/olama/api/chat": "/to/ollama", "/to/openai/model/m/converse": "/to/bedrock",
		"/v1/model/m/converse": "/to/bedrock", "/to/google/v1beta/models/m:generateContent": "/to/gemini", "/to/az/openai/responses": "/to/azure",
	} {
		holds(t, whereTo(t, proxy.Config{}, "POST "+path), "should end in "+want, true)
	}
}

func TestUpstreamThatIsTheProxyItself(t *testing.T) {
	own := new(url.URL)
	g := newRig(t, nil, func(c *proxy.Config) { c.Upstream = own })
	*own = url.URL{Scheme: "http", Host: g.server.Listener.Addr().String()}
	g.post(request(false)).wantError(t, "argfence_upstream_loop")
	g.do(http.MethodGet, "/v1/models", "").wantError(t, "argfence_upstream_loop")
}

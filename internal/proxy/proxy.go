// Package proxy stands between an agent and its model. It holds each tool call,
// judges it, lets the model recover from a refusal, and releases what may run.
// It is written against [wire.API] and knows no dialect's format.
//
// It fails closed: a route that could return a call is judged or refused, and a
// reply that cannot be read becomes an error.
package proxy

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"runtime/debug"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/inert"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/chat"
)

// GrantHeader carries a request's [argfence.Grant].
const GrantHeader = "Argfence-Grant"

// DefaultMaxBody is the size limit of a request or a reply, after decompression.
const DefaultMaxBody = 128 << 20

// Config configures a proxy. With only a Gate, it guards each API's own public host.
type Config struct {
	Gate     *gate.Gate
	Upstream *url.URL
	MaxBody  int

	KeepAlive time.Duration // how long a stream may stay silent towards the client
	Stall     time.Duration // how long either side may stay silent towards the proxy
	Transport http.RoundTripper
}

// A Proxy is an [http.Handler].
type Proxy struct {
	Config
	log *slog.Logger
}

// New returns a proxy.
func New(c Config) *Proxy {
	c.Upstream = cmp.Or(c.Upstream, &url.URL{Scheme: "https", Host: "api.openai.com"})
	c.MaxBody = cmp.Or(c.MaxBody, DefaultMaxBody)
	c.KeepAlive = cmp.Or(c.KeepAlive, 5*time.Second)
	c.Stall = cmp.Or(c.Stall, 15*time.Minute)
	if c.Transport == nil {
		transport := http.DefaultTransport.(*http.Transport).Clone()
		transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 256, 256
		transport.ResponseHeaderTimeout = c.Stall
		transport.WriteBufferSize = 8 << 10
		transport.DialContext = dialDirect(transport.DialContext)
		c.Transport = transport
	}
	return &Proxy{c, c.Gate.Log}
}

// harmless matches the routes that cannot return a tool call.
var harmless = regexp.MustCompile(`^(GET /models(/[\w.:@/-]+)?|POST /(embeddings|moderations|audio/(speech|transcriptions|translations)|images/(generations|edits|variations)))$`)

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := &client{w: w, api: chat.API{}, stall: p.Stall}
	defer p.finish(c)
	route := strings.TrimPrefix(strings.TrimSuffix(r.URL.Path, "/"), "/v1")
	plain := path.Clean(route) == route && r.Header.Get("Upgrade") != "websocket"
	switch {
	case route == "/healthz":
		_, _ = io.WriteString(w, "ok\n")
	case plain && r.Method == http.MethodPost && route == "/chat/completions":
		p.guard(c, r, route)
	case plain && harmless.MatchString(r.Method+" "+route):
		p.relay(c, r, route, nil)
	case p.Gate.Observe:
		p.log.Warn("not judged: the fence would refuse this route", "route", inert.Line(r.Method+" "+r.URL.Path, 200))
		p.relay(c, r, route, nil)
	default:
		c.fail(&wire.Error{Status: http.StatusNotFound, Code: "argfence_unjudged_route", Message: fmt.Sprintf(
			"argfence cannot judge %s, and relays no route that could return a tool call. Use POST /v1/chat/completions.",
			inert.Line(r.Method+" "+r.URL.Path, 200))})
	}
}

// finish turns a panic into an error for the client. Calls are written last, so none has left.
func (p *Proxy) finish(c *client) {
	defer c.close()
	switch cause := recover(); cause {
	case nil:
	case http.ErrAbortHandler:
		panic(cause)
	default:
		c.fail(p.internalError(cause))
	}
}

func (p *Proxy) internalError(cause any) *wire.Error {
	p.log.Error("internal error", "cause", cause, "stack", string(debug.Stack()))
	return &wire.Error{Status: http.StatusInternalServerError, Code: "argfence_internal_error", Message: "argfence failed, and released no tool call. Its log has the cause."}
}

var versioned = regexp.MustCompile(`/v\d[^/]*(/|$)`)

// target returns the upstream's URL for a route. An upstream whose path names a
// version is an SDK's base URL, and stands in for the client's "/v1".
func (p *Proxy) target(r *http.Request, route string) *url.URL {
	u := *p.Upstream
	u.Path, u.RawPath = strings.TrimSuffix(u.Path, "/"), ""
	if u.Path == "" || !versioned.MatchString(u.Path) {
		u.Path += "/v1"
	}
	u.Path += route
	u.RawQuery = strings.Trim(u.RawQuery+"&"+r.URL.RawQuery, "&")
	return &u
}

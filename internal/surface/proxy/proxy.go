// Package proxy stands between an agent and its model. It holds each tool call,
// judges it, lets the model recover from a refusal, and releases what may run.
// It is written against [wire.API] and knows no dialect's format.
//
// It fails closed: a route that could return a call is judged or refused, and a
// reply that cannot be read becomes an error.
package proxy

import (
	"cmp"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/awssign"
)

// GrantHeader carries a request's [argfence.Grant].
const GrantHeader = "Argfence-Grant"

// Config configures a proxy. With only a Gate, it guards each API's own public host.
type Config struct {
	Gate      *gate.Gate
	Upstream  *url.URL              // This serves every provider that Upstreams leaves out.
	Upstreams map[Provider]*url.URL // Each of these serves one provider.
	Limits    Limits
	Box       *Box // This is nil unless the agent runs in a box.

	// HasToken says that the listener admits only clients that have its token.
	HasToken bool
	// Pass is a secret that a client may put after "/to/bedrock/" instead, to have its requests signed.
	Pass string

	KeepAlive time.Duration // how long a stream may stay silent towards the client
	Stall     time.Duration // how long the upstream may stay silent
	Transport http.RoundTripper
}

// A Proxy is an [http.Handler].
type Proxy struct {
	Config
	log *slog.Logger
	via string           // This marks the requests that the proxy has sent.
	aws awssign.Identity // This signs for Bedrock.
}

// New returns a proxy.
func New(c Config) *Proxy {
	c.KeepAlive = cmp.Or(c.KeepAlive, 5*time.Second)
	c.Stall = cmp.Or(c.Stall, 15*time.Minute)
	if c.Transport == nil {
		c.Transport = newTransport(c.Stall)
	}
	via := "1.1 argfence-" + rand.Text()[:8]
	c.Transport = loopGuard{resender{c.Transport}, via}
	return &Proxy{Config: c, log: c.Gate.Log, via: via}
}

// Sibling returns a proxy that shares p's connections. Make c from a copy of p's Config.
func (p *Proxy) Sibling(c Config) *Proxy {
	c.Transport = p.Transport
	return &Proxy{Config: c, log: c.Gate.Log, via: p.via}
}

// ParseUpstream reads an upstream's base URL. Its error follows the name of what held the text.
func ParseUpstream(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil {
		return nil, errors.New("must be an http or https URL with no password, such as http://127.0.0.1:8080")
	}
	return u, nil
}

// newTransport returns the standard transport, which speaks HTTP/2 and takes its
// proxies from the environment. A transport never follows a redirect.
func newTransport(stall time.Duration) *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	// Nearly all requests go to one host, for which the default keeps only two connections.
	t.MaxIdleConns = 256
	t.MaxIdleConnsPerHost = 256
	// This limits relayed requests. A judged request has its own watchdog, whose clearer error should come first.
	t.ResponseHeaderTimeout = stall + time.Second
	t.MaxResponseHeaderBytes = 1 << 20
	// Requests share an HTTP/2 connection, so one that was dropped silently would stall them all.
	t.HTTP2 = &http.HTTP2Config{SendPingTimeout: 30 * time.Second}
	return t
}

// finish turns a panic into an error for the client. Calls are written last, so the client cannot have received one.
func (p *Proxy) finish(c *client) {
	defer c.close()
	switch cause := recover(); cause {
	case nil:
	case http.ErrAbortHandler:
		panic(cause)
	default:
		c.discard()
		c.fail(p.internalError(cause))
	}
}

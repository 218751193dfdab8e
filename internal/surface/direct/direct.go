// Package direct sends HTTP/1.1 requests on the goroutine that makes them.
//
// [http.Transport] hands each request to one goroutine and takes the response
// from another, and waking those costs more than judging a call does.
package direct

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/url"

	"golang.org/x/net/http/httpguts"
)

// A Transport is an [http.RoundTripper] for requests whose body has a known
// length. It has no timeouts but those of dialling: a request's context ends it.
// A response's body is not decompressed, and must be read and closed by one goroutine.
type Transport struct {
	usual *http.Transport
	idle  pool
}

// New returns a transport that dials and keeps connections as usual does, and
// leaves to it the requests that go through an HTTP proxy.
func New(usual *http.Transport) *Transport {
	return &Transport{usual: usual, idle: pool{most: usual.MaxIdleConnsPerHost, lifetime: usual.IdleConnTimeout}}
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if !canProbe || t.isProxied(r) {
		return t.usual.RoundTrip(r)
	}
	if c := t.idle.take(originOf(r.URL)); c != nil {
		resp, err := c.exchange(r)
		// The server may close an idle connection at any moment. It cannot have acted on part of a request.
		if _, unsent := errors.AsType[writeError](err); !unsent || r.GetBody == nil {
			return resp, err
		}
		again := *r
		again.Body, err = r.GetBody()
		if err != nil {
			return nil, err
		}
		r = &again
	}
	c, err := t.dial(r.Context(), originOf(r.URL))
	if err != nil {
		r.Body.Close()
		return nil, err
	}
	return c.exchange(r)
}

func (t *Transport) isProxied(r *http.Request) bool {
	if t.usual.Proxy == nil {
		return false
	}
	via, err := t.usual.Proxy(r)
	return via != nil || err != nil
}

// An origin is a URL's scheme and host.
type origin struct{ scheme, host string }

func originOf(u *url.URL) origin { return origin{u.Scheme, u.Host} }

func (t *Transport) dial(ctx context.Context, to origin) (*conn, error) {
	host, err := httpguts.PunycodeHostPort(to.host)
	if err != nil {
		return nil, err
	}
	u := url.URL{Host: host}
	socket, err := t.usual.DialContext(ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPorts[to.scheme])))
	if err != nil {
		return nil, err
	}
	stream := socket
	if to.scheme == "https" {
		stream, err = t.secure(ctx, socket, u.Hostname())
		if err != nil {
			socket.Close()
			return nil, err
		}
	}
	return newConn(&t.idle, to, host, socket, stream), nil
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func (t *Transport) secure(ctx context.Context, socket net.Conn, name string) (net.Conn, error) {
	config := cmp.Or(t.usual.TLSClientConfig.Clone(), new(tls.Config))
	config.ServerName, config.NextProtos = name, []string{"http/1.1"}
	ctx, cancel := context.WithTimeout(ctx, t.usual.TLSHandshakeTimeout)
	defer cancel()
	secured := tls.Client(socket, config)
	return secured, secured.HandshakeContext(ctx)
}

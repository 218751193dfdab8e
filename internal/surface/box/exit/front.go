package exit

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func portOf(u *url.URL) string { return cmp.Or(u.Port(), defaultPorts[u.Scheme]) }

// canonical returns a URL without the parts that a server ignores, since those could carry data unseen:
// the user, the host's letter case, a default or padded port, and the fragment.
func canonical(u *url.URL) *url.URL {
	host := strings.ToLower(u.Hostname())
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	if port := strings.TrimLeft(u.Port(), "0"); port != "" && port != defaultPorts[u.Scheme] {
		host += ":" + port
	}
	return &url.URL{Scheme: u.Scheme, Host: host, Path: cmp.Or(u.Path, "/"), RawPath: u.RawPath, RawQuery: u.RawQuery}
}

// NewServer returns a server for a port inside the box, with limits on what the box can make it hold.
func NewServer(handler http.Handler) *http.Server {
	return &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute, IdleTimeout: 5 * time.Minute, MaxHeaderBytes: 64 << 10, ErrorLog: log.New(io.Discard, "", 0)}
}

// AtOrigin returns a handler that takes every request to be for one origin, whatever it says itself.
func AtOrigin(scheme, host string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, "/") && r.URL.Path != "" || r.URL.Opaque != "" || r.Method == http.MethodConnect {
			http.Error(w, "argfence cannot read this request's address.", http.StatusBadRequest)
			return
		}
		r.URL.Scheme = scheme
		r.URL.Host = host
		r.URL = canonical(r.URL)
		r.Host = r.URL.Host
		next.ServeHTTP(w, r)
	})
}

// Front returns an HTTP proxy that hands each request to next, with an absolute URL. A tunnel
// leads nowhere: it ends here, so no name is resolved until a request in it has been released.
func Front(authority *Authority, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodConnect && r.URL.Hostname() != "":
			tunnel(w, r, authority, next)
		case defaultPorts[r.URL.Scheme] != "" && r.URL.Hostname() != "":
			AtOrigin(r.URL.Scheme, r.URL.Host, next).ServeHTTP(w, r)
		default:
			http.Error(w, "argfence lets only HTTP and HTTPS out of the box. For anything else, run: argfence outside -- COMMAND", http.StatusBadRequest)
		}
	})
}

// tunnel serves the requests inside a CONNECT. Most clients speak TLS there, and Node's speaks plain HTTP too.
func tunnel(w http.ResponseWriter, r *http.Request, authority *Authority, next http.Handler) {
	const tlsHandshake = 0x16
	raw, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer raw.Close()
	_, _ = io.WriteString(raw, "HTTP/1.1 200 OK\r\n\r\n") // A failure shows in the read below.
	first, err := buffered.Peek(1)
	if err != nil {
		return
	}
	scheme := "http"
	var conn net.Conn = peeked{raw, buffered.Reader}
	if first[0] == tlsHandshake {
		scheme = "https"
		certificate := func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return authority.For(r.URL.Hostname()) }
		conn = tls.Server(conn, &tls.Config{GetCertificate: certificate, NextProtos: []string{"http/1.1"}, MinVersion: tls.VersionTLS12})
	}
	serveOne(r.Context(), conn, AtOrigin(scheme, r.URL.Host, next))
}

// peeked is a connection whose first bytes are in a buffer.
type peeked struct {
	net.Conn
	buffered *bufio.Reader
}

func (p peeked) Read(b []byte) (int, error) { return p.buffered.Read(b) }

// serveOne serves HTTP on one connection, until it ends.
func serveOne(ctx context.Context, conn net.Conn, handler http.Handler) {
	only := oneConn{conn.LocalAddr(), make(chan net.Conn, 1)}
	only.next <- conn
	server := NewServer(handler)
	server.BaseContext = func(net.Listener) context.Context { return context.WithoutCancel(ctx) }
	server.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed || state == http.StateHijacked {
			close(only.next)
		}
	}
	_ = server.Serve(only) // It ends with the listener's error.
}

// oneConn is a listener that has one connection.
type oneConn struct {
	address net.Addr
	next    chan net.Conn
}

func (l oneConn) Addr() net.Addr { return l.address }
func (l oneConn) Close() error   { return nil }

func (l oneConn) Accept() (net.Conn, error) {
	conn, ok := <-l.next
	if !ok {
		return nil, net.ErrClosed
	}
	return conn, nil
}

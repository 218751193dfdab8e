//go:build linux

package codehost

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/argfence/argfence/internal/surface/box/exit"
)

// A Tunnel is the proxy through which argfence's own Git reads other people's repositories.
// It leads only to hosts that were judged, and never to a private address. The box cannot reach it.
type Tunnel struct {
	Network *exit.Network

	admitted sync.Map // by host and port
}

func hostPort(u *url.URL) string {
	port := "443"
	if u.Scheme == "http" {
		port = "80"
	}
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}

func (t *Tunnel) admit(address string) {
	if u, err := url.Parse(address); err == nil {
		t.admitted.Store(hostPort(u), true)
	}
}

func (t *Tunnel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	target := hostPort(r.URL)
	if _, ok := t.admitted.Load(target); !ok {
		exit.Refuse(w, "argfence did not judge this host.")
		return
	}
	if r.Method != http.MethodConnect {
		out := r.Clone(r.Context())
		out.RequestURI = ""
		answer, err := t.Network.Public(out) //nolint:bodyclose // Relay closes it.
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		exit.Relay(w, r, answer)
		return
	}
	far, err := t.dial(r.Context(), target)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	// Git sees any failure below as a broken connection.
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(far, buffered)
		far.Close()
	}()
	_, _ = io.Copy(near, far)
}

// dial connects to a public host, through argfence's own proxy if it has one.
func (t *Tunnel) dial(ctx context.Context, target string) (net.Conn, error) {
	address := &url.URL{Scheme: "https", Host: target}
	proxy, err := t.Network.Anywhere.Proxy(&http.Request{URL: address})
	if err != nil {
		return nil, err
	}
	if proxy == nil {
		return t.Network.DialPublic(ctx, "tcp", target)
	}
	if err := t.Network.CheckProxied(ctx, address.Hostname()); err != nil {
		return nil, err
	}
	var conn net.Conn
	switch proxy.Scheme {
	case "http":
		conn, err = new(net.Dialer).DialContext(ctx, "tcp", hostPort(proxy))
	case "https":
		dialer := tls.Dialer{Config: &tls.Config{RootCAs: t.Network.Anywhere.TLSClientConfig.RootCAs, MinVersion: tls.VersionTLS12}}
		conn, err = dialer.DialContext(ctx, "tcp", hostPort(proxy))
	default:
		err = fmt.Errorf("a %s proxy cannot carry Git; set HTTPS_PROXY to an HTTP one", proxy.Scheme)
	}
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	defer stop()
	if err := connect(conn, proxy.User, target); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// connect asks a proxy for a tunnel. In TLS the client speaks first, so nothing follows the answer yet.
func connect(conn net.Conn, user *url.Userinfo, target string) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: target}, Host: target, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	answer, err := http.ReadResponse(bufio.NewReader(conn), request) //nolint:bodyclose // Its body is the tunnel.
	if err == nil && answer.StatusCode != http.StatusOK {
		return fmt.Errorf("the proxy answered %d", answer.StatusCode)
	}
	return err
}

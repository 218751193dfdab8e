//go:build linux

package box

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"sync"

	"golang.org/x/net/netutil"

	"github.com/argfence/argfence/internal/surface/box/exit"
	"github.com/argfence/argfence/internal/surface/box/model"
)

// mostConnections bounds the connections at each of the box's ports, so that it cannot use up argfence's files.
const mostConnections = 512

// handlers returns the ways out, by their port inside the box.
func (r *run) handlers(ctx context.Context) (map[int]http.Handler, error) {
	network := exit.NewNetwork(exit.Outside{Environ: r.Environ, Resolver: r.Resolver, Roots: r.Roots})
	r.atEnd(network.Anywhere.CloseIdleConnections)
	out := exit.New(exit.Config{Judge: r.judge, Network: network, Sources: r.sources, Registries: r.registries})
	toModel := model.New(model.Config{
		Gate: r.Gate, Setup: r.client, Host: r.host(), Upstream: r.Upstream, Anthropic: r.Anthropic, Gemini: r.Gemini, Transport: network.Anywhere,
		Words: r.judge.Typed, Searched: r.sources.Searched, MayFetch: out.MayFetch,
	})
	r.atEnd(toModel.Close)
	out.Special = append(out.Special, toModel.Serve)

	services := http.NewServeMux()
	services.HandleFunc("POST "+outsideRoute, r.serveOutside)
	r.serveCodeHosts(ctx, services, out)
	if r.MCP != nil {
		gateway, err := r.MCP(ctx, r.judge.Typed)
		if err != nil {
			return nil, err
		}
		services.Handle("/mcp", gateway)
		if err := r.client.UseMCP(serviceURL + "/mcp"); err != nil {
			return nil, err
		}
	}
	handlers := map[int]http.Handler{proxyPort: exit.Front(r.authority, out), modelPort: toModel, servicePort: services}
	for _, port := range r.registries.LoopbackPorts() {
		handlers[port] = mirrorAt(port, out)
	}
	for _, port := range r.opens.Reach {
		delete(handlers, port)
	}
	return handlers, nil
}

// mirrorAt serves a mirror on the host's loopback at the same port inside, through the same judged exit.
func mirrorAt(port int, out http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		host := "127.0.0.1"
		if name, _, _ := net.SplitHostPort(request.Host); name == "localhost" || name == "::1" {
			host = name
		}
		exit.AtOrigin("http", net.JoinHostPort(host, strconv.Itoa(port)), out).ServeHTTP(w, request)
	})
}

// listenOnHost takes the published ports before anything runs, so that a port in use is a clear error.
func (r *run) listenOnHost() (map[int]net.Listener, error) {
	listeners := map[int]net.Listener{}
	for _, port := range r.opens.Publish {
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
		if err != nil {
			return nil, fmt.Errorf("cannot publish port %d: %w", port, err)
		}
		r.atEnd(func() { listener.Close() })
		listeners[port] = listener
	}
	return listeners, nil
}

// serve answers at every port until ctx ends.
func (r *run) serve(ctx context.Context, handlers map[int]http.Handler, published map[int]net.Listener) {
	for port, handler := range handlers {
		server := exit.NewServer(handler)
		server.BaseContext = func(net.Listener) context.Context { return ctx }
		context.AfterFunc(ctx, func() { server.Close() })
		go server.Serve(netutil.LimitListener(r.sandbox.Listener(port), mostConnections)) //nolint:errcheck // It ends when it is closed.
	}
	for _, port := range r.opens.Reach {
		go forward(ctx, r.sandbox.Listener(port), func() (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "tcp", "localhost:"+strconv.Itoa(port))
		})
	}
	for port, listener := range published {
		go forward(ctx, listener, func() (net.Conn, error) { return r.sandbox.Dial(ctx, port) })
	}
}

// forward joins each of a listener's connections to a new one, until ctx ends.
func forward(ctx context.Context, listener net.Listener, dial func() (net.Conn, error)) {
	context.AfterFunc(ctx, func() { listener.Close() })
	places := make(chan struct{}, mostConnections)
	for {
		places <- struct{}{}
		near, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer func() { <-places }()
			defer near.Close()
			far, err := dial()
			if err != nil {
				return
			}
			defer far.Close()
			var copying sync.WaitGroup
			copying.Go(func() { pour(far, near) })
			pour(near, far)
			copying.Wait()
		}()
	}
}

// pour copies one direction of a connection, and then passes its end on.
func pour(to, from net.Conn) {
	_, err := io.Copy(to, from)
	if half, ok := to.(*net.TCPConn); ok && err == nil {
		_ = half.CloseWrite() // The other side may be gone.
		return
	}
	to.Close()
}

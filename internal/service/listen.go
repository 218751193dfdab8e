package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"time"
)

// grace is how long open requests may take to finish at shutdown.
const grace = 25 * time.Second

// A Listener is where agents reach the service.
type Listener struct {
	net.Listener
	token string
}

// Listen listens on address. Beyond loopback it needs a token in $ARGFENCE_TOKEN.
func Listen(address string) (*Listener, error) {
	token, err := tokenIn(TokenVariable)
	if err != nil {
		return nil, err
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; write an address like 127.0.0.1:8787", err)
	}
	if token == "" && !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("listening on %s, beyond loopback, needs a token; set $%s, for example to the output of: openssl rand -hex 24", address, TokenVariable)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return &Listener{listener, token}, nil
}

// Serve serves the proxy, /v1/judge and /metrics until the context of
// [Options.Start] ends, and then lets open requests finish.
func (s *Service) Serve(listener *Listener, proxy, judge http.Handler) error {
	// With a heap of a few megabytes the collector would run every few requests,
	// and empty the buffer pools. These pages are never touched, so they cost no memory.
	headroom := make([]byte, 8<<20)
	defer runtime.KeepAlive(headroom)
	counted, judge := s.Metrics.Count("proxy", proxy), s.Metrics.Count("judge", judge)
	routes := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/healthz":
			proxy.ServeHTTP(w, r)
		case "/metrics":
			s.Metrics.Write(w, s.Gate)
		case "/v1/judge":
			judge.ServeHTTP(w, r)
		default:
			counted.ServeHTTP(w, r)
		}
	})
	server := newServer(admit(listener.token, routes, &s.Metrics.TurnedAway))
	server.ErrorLog = slog.NewLogLogger(s.Gate.Log.Handler(), slog.LevelWarn)
	server.RegisterOnShutdown(func() { s.Gate.Log.Info("shutting down") })
	return run(s.stopping, server, listener.Listener)
}

func newServer(handler http.Handler) *http.Server {
	return &http.Server{Handler: handler, ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 5 * time.Minute}
}

func run(ctx context.Context, server *http.Server, listener net.Listener) error {
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	limit, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	if err := server.Shutdown(limit); err != nil {
		return errors.Join(fmt.Errorf("cut the requests that were still open after %v", grace), server.Close())
	}
	return nil
}

package service

import (
	"fmt"
	"log/slog"
	"net"
	"net/http"

	"github.com/argfence/argfence/internal/operate/tracing"
	"github.com/argfence/argfence/internal/plumbing/collector"
	"github.com/argfence/argfence/internal/plumbing/loopback"
)

// A Listener is where agents reach the service.
type Listener struct {
	net.Listener
	token string
}

// HasToken reports whether only clients with the token are admitted.
func (l *Listener) HasToken() bool { return l.token != "" }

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
	if token == "" && !loopback.Is(resolved.IP.String()) {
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
	collector.PaceServer()
	server := &http.Server{Handler: s.withSlack(s.Handler(listener, proxy, judge))}
	if s.tracer != nil {
		server.Handler = tracing.Join(server.Handler)
	}
	server.ErrorLog = slog.NewLogLogger(s.Gate.Log.Handler(), slog.LevelWarn)
	server.RegisterOnShutdown(func() { s.Gate.Log.Info("shutting down") })
	return usualPatience.serve(s.stopping, server, listener.Listener)
}

package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/cli"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/proxy"
	"github.com/argfence/argfence/internal/store"
)

func serveCommand() *cobra.Command {
	var listen, upstream, policy, location string
	var judging gate.Config
	var config proxy.Config
	var verbose bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the proxy; an agent changes only its base URL",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if judging.Policy, err = cli.LoadPolicy(policy); err != nil {
				return err
			}
			if config.Upstream, err = parseUpstream(upstream); err != nil {
				return err
			}
			if config.MaxBody < 1 {
				return errors.New("--max-body must be at least 1")
			}
			level := slog.LevelInfo
			if verbose {
				level = slog.LevelDebug
			}
			judging.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
			if location == "" {
				if location, err = store.DefaultLocation(); err != nil {
					return err
				}
			}
			if judging.Store, err = store.Open(location); err != nil {
				return err
			}
			defer judging.Store.Close()
			config.Gate = gate.New(judging)
			listener, err := net.Listen("tcp", listen)
			if err != nil {
				return fmt.Errorf("%w; choose another address with --listen", err)
			}
			judging.Log.Info("listening", "base_url", "http://"+listener.Addr().String()+"/v1", "policy", policy, "observe", judging.Observe)
			return serve(cli.UntilInterrupted(cmd.Context()), listener, proxy.New(config))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&listen, "listen", "127.0.0.1:8787", "`ADDRESS` to serve on")
	flags.StringVar(&upstream, "upstream", "", "base `URL` of the model's API (default: the API's own public host)")
	flags.StringVar(&policy, "policy", "", "policy `FILE`; with none, everything is inferred")
	flags.StringVar(&location, "store", "", "SQLite `FILE` or postgres:// URL (default: a file in your state folder)")
	flags.BoolVar(&judging.Observe, "observe", false, "report what would be stopped, and change nothing")
	flags.IntVar(&config.MaxBody, "max-body", proxy.DefaultMaxBody, "size limit of a request or a reply, in `BYTES`")
	flags.BoolVarP(&verbose, "verbose", "v", false, "log allowed calls too")
	return cmd
}

func parseUpstream(text string) (*url.URL, error) {
	if text == "" {
		return nil, nil
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil {
		return nil, errors.New("--upstream must be an http or https URL with no password, such as http://127.0.0.1:8080")
	}
	return u, nil
}

// serve runs until ctx ends, then lets open requests finish.
func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	// With a heap of a few megabytes the collector would run every few requests,
	// and empty the buffer pools. These pages are never touched, so they cost no memory.
	headroom := make([]byte, 8<<20)
	defer runtime.KeepAlive(headroom)
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 30 * time.Second, IdleTimeout: 5 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	return server.Shutdown(grace)
}

package service

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"

	"github.com/argfence/argfence/internal/operate/apps"
	"github.com/argfence/argfence/internal/operate/console"
	"github.com/argfence/argfence/internal/store"
)

// ConsoleAddress is where the console listens unless told otherwise.
const ConsoleAddress = "127.0.0.1:8788"

// ConsoleTokenVariable names the environment variable that holds the console's login.
const ConsoleTokenVariable = "ARGFENCE_CONSOLE_TOKEN"

// Console listens on address and prints the console's link. The function that
// it returns serves until its context ends. Hosts are the names, besides
// loopback, address and the login's public URL, under which the console is reached.
func Console(address string, hosts []string, login Login, st *store.Store, stderr io.Writer) (func(context.Context) error, error) {
	given, err := tokenIn(ConsoleTokenVariable)
	if err != nil {
		return nil, err
	}
	provider, err := login.oidc(st)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address for the console", err)
	}
	config := console.Config{Store: st, Token: given, OIDC: provider, Hosts: append(hosts, address, listener.Addr().String())}
	switch {
	case provider != nil:
		public, _ := url.Parse(provider.URL) // it was checked
		config.Hosts = append(config.Hosts, public.Hostname())
		fmt.Fprintf(stderr, "The console is at %s, served on %s; log in through %s.\n", provider.URL, listener.Addr(), provider.Issuer)
		if given != "" {
			fmt.Fprintf(stderr, "$%s is set, so it admits to the console too, with every right.\n", ConsoleTokenVariable)
		}
	case given != "":
		fmt.Fprintf(stderr, "The console is at http://%s/; log in with $%s.\n", listener.Addr(), ConsoleTokenVariable)
	default:
		config.Token = console.NewToken()
		fmt.Fprintf(stderr, "The console is at http://%s/#%s\n", listener.Addr(), config.Token)
	}
	handler := console.New(config)
	return func(ctx context.Context) error {
		server := &http.Server{Handler: handler}
		server.BaseContext = func(net.Listener) context.Context { return ctx } // a live feed ends only with its context
		return usualPatience.serve(ctx, server, listener)
	}, nil
}

// tokenIn returns the token in an environment variable, which may be unset.
func tokenIn(variable string) (string, error) {
	token := os.Getenv(variable)
	if token != "" && !apps.IsToken(token) {
		return "", fmt.Errorf("$%s %s", variable, apps.TokenRule)
	}
	return token, nil
}

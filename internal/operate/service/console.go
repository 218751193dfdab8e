package service

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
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
// loopback and address, under which the console is reached.
func Console(address string, hosts []string, st *store.Store, stderr io.Writer) (func(context.Context) error, error) {
	given, err := tokenIn(ConsoleTokenVariable)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address for the console", err)
	}
	token := cmp.Or(given, console.NewToken())
	if given == "" {
		fmt.Fprintf(stderr, "The console is at http://%s/#%s\n", listener.Addr(), token)
	} else {
		fmt.Fprintf(stderr, "The console is at http://%s/; log in with $%s.\n", listener.Addr(), ConsoleTokenVariable)
	}
	handler := console.New(console.Config{Store: st, Token: token, Hosts: append(hosts, address, listener.Addr().String())})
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

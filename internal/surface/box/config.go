package box

import (
	"context"
	"crypto/x509"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
)

// Config describes one run.
type Config struct {
	Command   []string
	Workspace string
	Home      string   // the user's own
	Environ   []string // likewise
	State     string   // the folder that holds every workspace's box

	Stdin, Stdout, Stderr *os.File
	Signals               <-chan os.Signal // are passed on to the command
	NoAsk                 bool             // never ask on the terminal
	User                  string           // who answers there, for the record

	Opens    core.Box // what the flags open; the policy and what was remembered add to it
	Remember bool     // keep Opens for this workspace's later runs

	Gate                *gate.Gate
	Upstream, Anthropic *url.URL // the providers' base URLs, or nil for the public ones
	Gemini              *url.URL // the same for Gemini's own API
	// MCP, if set, starts a gateway that knows the user's messages, and returns its handler.
	MCP func(ctx context.Context, typed func() []string) (http.Handler, error)

	Private []string // files that the box must never see, such as the store
	Guarded []string // files that argfence obeys, such as the policy; changes to them wait

	// Resolver and Roots stand in for the system's, if set.
	Resolver interface {
		LookupIP(ctx context.Context, network, host string) ([]net.IP, error)
	}
	Roots *x509.CertPool
}

// The ports on the box's own loopback at which argfence answers.
const (
	proxyPort   = 47100
	modelPort   = 47101
	servicePort = 47102 // for argfence outside, Git and the MCP gateway
)

// InsideVariable is set inside a box.
const InsideVariable = "ARGFENCE_BOX"

// A Point is a moment to which [Undo] can return.
type Point struct {
	Number     int
	Time       time.Time
	Label      string
	IsRunStart bool
}

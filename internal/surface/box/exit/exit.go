// Package exit is the box's only way out. It ends TLS, turns each request into a
// call, and sends on only what the gate releases.
//
// It decides nothing itself. It supplies the facts (what the user typed, what the
// sources show, how much text the box composed), and the rules in calls.yaml do the rest.
// It trusts nothing that the box says, including a request's Host header.
package exit

import (
	"context"
	"crypto/x509"
	"net"
	"net/http"

	"github.com/argfence/argfence/internal/surface/box/registry"
)

// Config configures an exit.
type Config struct {
	Judge      *Judge
	Network    *Network
	Sources    *Sources
	Registries *registry.Registries

	// Special are offered each request first. One that answers it returns true.
	Special []func(http.ResponseWriter, *http.Request) bool
}

// An Exit serves the requests that leave a box. Their URLs must be absolute.
type Exit struct {
	Config
	packages budget
	links    trail
}

// New returns an exit.
func New(c Config) *Exit { return &Exit{Config: c} }

func (e *Exit) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for _, serve := range e.Special {
		if serve(w, r) {
			return
		}
	}
	if e.Registries.IsNoise(r) {
		Refuse(w, "argfence lets no telemetry or update check leave the box.")
		return
	}
	onlyReads := (r.Method == http.MethodGet || r.Method == http.MethodHead) && r.ContentLength == 0
	if !onlyReads {
		e.send(w, r)
		return
	}
	// A mirror needs its credential, which only a match adds.
	if match, ok := e.Registries.Match(r); ok && (match.IsMirror || !e.isKnownLink(r)) {
		e.getPackage(w, r, match)
		return
	}
	e.getLink(w, r)
}

// Refuse answers a request that may not leave, in words that the model will read.
func Refuse(w http.ResponseWriter, why string) { http.Error(w, why, http.StatusForbidden) }

// A Resolver finds a name's addresses, as [net.Resolver] does.
type Resolver interface {
	LookupIP(ctx context.Context, network, host string) ([]net.IP, error)
}

// Outside describes the network beyond argfence. The zero value is the system's, with no proxy.
type Outside struct {
	Environ  []string // for HTTP_PROXY, HTTPS_PROXY and NO_PROXY
	Resolver Resolver
	Roots    *x509.CertPool
}

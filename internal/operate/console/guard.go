package console

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/plumbing/loopback"
)

var (
	errHost   = errors.New("the console does not answer to this host name; use localhost, or add the name to its accepted hosts")
	errOrigin = errors.New("the console takes no requests from other pages")
	errLogin  = errors.New("the token is missing or wrong, or its session has ended")
)

// Patterns of the routes that hold no data, and so need no login.
const (
	pagesRoute = "/"
	loginRoute = "/api/login/"
)

// admit returns who made a request for a route, or says why it may not be served.
func (c Config) admit(r *http.Request, route string) (person, error) {
	switch {
	case c.Off.Has(control.ConsoleLogin):
		return tokenHolder, nil
	case !loopback.Is(hostname(r.Host)) && !c.lists(r.Host):
		return person{}, errHost
	case route == pagesRoute:
		return person{}, nil
	case !c.isOwnPage(r):
		return person{}, errOrigin
	case route == loginRoute:
		return person{}, nil
	case c.hasToken(r):
		return tokenHolder, nil
	case c.OIDC != nil:
		return c.sessionHolder(r)
	}
	return person{}, errLogin
}

func hostname(host string) string { return (&url.URL{Host: host}).Hostname() }

func (c Config) lists(host string) bool {
	return host != "" && slices.ContainsFunc(c.Hosts, func(listed string) bool {
		return strings.EqualFold(listed, host) || strings.EqualFold(strings.Trim(listed, "[]"), hostname(host))
	})
}

// isOwnPage returns false if the browser's headers say that another page made the request.
// A load balancer may change the scheme and the Host, so a listed origin passes too.
func (c Config) isOwnPage(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" && site != "same-origin" {
		return false
	}
	if r.Header.Get("Origin") == "" {
		return true
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	return err == nil && (strings.EqualFold(origin.Host, r.Host) || !loopback.Is(origin.Hostname()) && c.lists(origin.Host))
}

// hasToken compares hashes, so that its time shows neither the token nor its length.
func (c Config) hasToken(r *http.Request) bool {
	got, want := sha256.Sum256([]byte(r.Header.Get("Authorization"))), sha256.Sum256([]byte("Bearer "+c.Token))
	return c.Token != "" && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

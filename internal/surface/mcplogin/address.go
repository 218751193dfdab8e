package mcplogin

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/lazy"
)

const (
	requestTimeout = 30 * time.Second
	maxAnswer      = 1 << 20
	maxRedirects   = 5
)

func isLoopback(address *url.URL) bool {
	ip, err := netip.ParseAddr(address.Hostname())
	return err == nil && ip.IsLoopback() || strings.EqualFold(address.Hostname(), "localhost")
}

// isConfidential reports whether what is sent to an address is safe from the network.
func isConfidential(address *url.URL) bool {
	return address.Scheme == "https" && address.Hostname() != "" || address.Scheme == "http" && isLoopback(address)
}

// hostName leaves out numbers in every spelling, which a browser reads as IP addresses.
var hostName = lazy.Regexp(`^([a-z0-9_-]+\.)*[a-z][a-z0-9-]*\.?$`)

// checkAddress says whether a server may send us, or the user's browser, to an address. A server
// elsewhere can name neither this machine nor an IP address but its own. A name that resolves to a
// private address still has to show a certificate for that name.
func checkAddress(server, address *url.URL) error {
	host := strings.ToLower(address.Hostname())
	isLocal := isLoopback(address) || strings.HasSuffix("."+strings.TrimSuffix(host, "."), ".localhost")
	switch {
	case !isConfidential(address), address.User != nil:
	case isLocal && isLoopback(server):
		return nil
	case !isLocal && (hostName().MatchString(host) || strings.EqualFold(host, server.Hostname())):
		return nil
	}
	return fmt.Errorf("the server pointed to %s; a login goes only to a named host over https, or to this machine for a server on it",
		inert.Quote(inert.Shorten(address.Scheme+"://"+address.Host, 100)))
}

// A guard carries the requests to the addresses that a server's metadata names.
type guard struct {
	server *url.URL
	next   http.RoundTripper
}

func (g guard) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := checkAddress(g.server, r.URL); err != nil {
		return nil, err
	}
	response, err := g.next.RoundTrip(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswer)
	}
	return response, err
}

// newClient returns a client that follows no redirect of a request that holds a secret.
func newClient(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: transport, Timeout: requestTimeout, CheckRedirect: func(_ *http.Request, via []*http.Request) error {
		if via[0].Method != http.MethodGet || len(via) > maxRedirects {
			return errors.New("the redirect is not followed")
		}
		return nil
	}}
}

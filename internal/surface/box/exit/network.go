package exit

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpproxy"
)

// A Network sends requests on, through argfence's own proxy if it has one.
type Network struct {
	// Anywhere is for hosts that the user's own configuration names, wherever they are.
	Anywhere *http.Transport

	public   *http.Transport // dials only public addresses
	proxyFor func(*url.URL) (*url.URL, error)
	resolver Resolver
	checked  sync.Map // when each proxied host was last seen to have no private address
}

// A PrivateError says that a host leads to an address that is not public. Nothing was sent.
type PrivateError struct{ Address netip.Addr }

func (e *PrivateError) Error() string { return e.Address.String() + " is not a public address" }

// NewNetwork returns the way to the outside.
func NewNetwork(o Outside) *Network {
	n := &Network{resolver: o.Resolver, proxyFor: proxiesIn(o.Environ).ProxyFunc()}
	if n.resolver == nil {
		n.resolver = net.DefaultResolver
	}
	n.Anywhere = http.DefaultTransport.(*http.Transport).Clone()
	n.Anywhere.TLSClientConfig = &tls.Config{RootCAs: o.Roots, MinVersion: tls.VersionTLS12}
	n.Anywhere.MaxIdleConnsPerHost = 32
	n.Anywhere.Proxy = func(r *http.Request) (*url.URL, error) { return n.proxyFor(r.URL) }
	n.public = n.Anywhere.Clone()
	n.public.Proxy = nil
	n.public.DialContext = n.DialPublic
	return n
}

func proxiesIn(environ []string) *httpproxy.Config {
	config := new(httpproxy.Config)
	settings := map[string]*string{"HTTP_PROXY": &config.HTTPProxy, "HTTPS_PROXY": &config.HTTPSProxy, "NO_PROXY": &config.NoProxy}
	for _, entry := range environ {
		name, text, _ := strings.Cut(entry, "=")
		if setting := settings[strings.ToUpper(name)]; setting != nil && text != "" {
			*setting = text
		}
	}
	return config
}

// Public sends a request, or returns a [PrivateError].
func (n *Network) Public(r *http.Request) (*http.Response, error) {
	proxy, err := n.proxyFor(r.URL)
	if err != nil {
		return nil, err
	}
	if proxy == nil {
		return n.direct(r)
	}
	if err := n.CheckProxied(r.Context(), r.URL.Hostname()); err != nil {
		return nil, err
	}
	return n.Anywhere.RoundTrip(r)
}

// direct sends a request with no proxy. If a kept connection breaks, the transport dials again. The
// host may be private by then, but the request may have arrived, so that is no [PrivateError].
func (n *Network) direct(r *http.Request) (*http.Response, error) {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	answer, err := n.public.RoundTrip(r.WithContext(httptrace.WithClientTrace(r.Context(), trace)))
	if _, isPrivate := errors.AsType[*PrivateError](err); isPrivate && connected.Load() {
		return nil, errors.New("the connection broke, and the host's address is no longer public")
	}
	return answer, err
}

// CheckProxied returns a [PrivateError] if a host that a proxy will connect to has a private
// address. Behind many proxies no public name resolves, so a name that does not is left to the proxy.
func (n *Network) CheckProxied(ctx context.Context, host string) error {
	const lasts = time.Minute
	if at, ok := n.checked.Load(host); ok && time.Since(at.(time.Time)) < lasts {
		return nil
	}
	_, err := n.publicAddresses(ctx, host)
	if _, isPrivate := errors.AsType[*PrivateError](err); isPrivate {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	n.checked.Store(host, time.Now())
	return nil
}

// At sends a request to the one private address that was judged, whatever its host resolves to by now.
func (n *Network) At(address netip.Addr, r *http.Request) (*http.Response, error) {
	if proxy, _ := n.proxyFor(r.URL); proxy != nil {
		return n.Anywhere.RoundTrip(r)
	}
	pinned := n.public.Clone()
	pinned.DisableKeepAlives = true
	pinned.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(address.String(), portOf(r.URL)))
	}
	return pinned.RoundTrip(r)
}

// DialPublic connects to the very addresses that it checked, so a name that changes its answer gains nothing.
func (n *Network) DialPublic(ctx context.Context, network, hostPort string) (conn net.Conn, err error) {
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	addresses, err := n.publicAddresses(ctx, host)
	for _, address := range addresses {
		dialer := net.Dialer{Timeout: 10 * time.Second}
		conn, err = dialer.DialContext(ctx, network, net.JoinHostPort(address.String(), port))
		if err == nil {
			break
		}
	}
	return conn, err
}

func (n *Network) publicAddresses(ctx context.Context, host string) (addresses []netip.Addr, err error) {
	found := []net.IP{net.ParseIP(host)}
	if found[0] == nil {
		found, err = n.resolver.LookupIP(ctx, "ip", host)
	}
	if err == nil && len(found) == 0 {
		err = errors.New("the name has no address")
	}
	for _, ip := range found {
		address, _ := netip.AddrFromSlice(ip)
		address = address.Unmap()
		if !isPublic(address) || slices.Contains(ownAddresses(), address) {
			return nil, &PrivateError{address}
		}
		addresses = append(addresses, address)
	}
	return addresses, err
}

// ownAddresses are this machine's. Its services are private, even at a public address.
var ownAddresses = sync.OnceValue(func() (own []netip.Addr) {
	all, _ := net.InterfaceAddrs() // Without them, the reserved ranges still hold.
	for _, a := range all {
		if prefix, err := netip.ParsePrefix(a.String()); err == nil {
			own = append(own, prefix.Addr())
		}
	}
	return own
})

// reserved are IANA's special ranges that package netip calls global: shared address
// space, protocol assignments, benchmarking, and the IPv6 ranges that wrap an IPv4 address.
var reserved = []string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4", "2001::/32", "2002::/16"}

func isPublic(address netip.Addr) bool {
	if netip.MustParsePrefix("64:ff9b::/96").Contains(address) { // NAT64 leads to the address in the last four bytes.
		return isPublic(netip.AddrFrom4([4]byte(address.AsSlice()[12:])))
	}
	if address.Is6() && !netip.MustParsePrefix("2000::/3").Contains(address) {
		return false
	}
	isReserved := slices.ContainsFunc(reserved, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) })
	return address.IsGlobalUnicast() && !address.IsPrivate() && !isReserved
}

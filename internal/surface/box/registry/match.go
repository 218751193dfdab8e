package registry

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// modulePrefix marks a part as a Go module at an unknown host. Without it, any
// known name with a dot in it could send the module proxy to that host.
const modulePrefix = "go:"

// A Match is a read that fits a pack.
type Match struct {
	Pack string
	// Parts holds whatever the box chose: names, versions, a file's address or a page's path.
	Parts []string
	// IsMirror says that the user's configuration names the host, so it may be at a private address.
	IsMirror bool
	// Fetches says that the parts can send the request anywhere, so none may
	// pass on a budget. That is so for a Go module that is not at a known code
	// host, and for a file that an index lists at a path of its own choice.
	Fetches bool

	registries *Registries
	site       site
	route      route
	module     string
	method     string
	accept     string
	url        *url.URL
}

// Match finds the route that a request fits. Its URL must be absolute.
func (r *Registries) Match(request *http.Request) (*Match, bool) {
	isRead := request.Method == http.MethodGet || request.Method == http.MethodHead
	if !isRead || request.ContentLength != 0 || len(request.TransferEncoding) > 0 || !isPlain(request.URL.Path) {
		return nil, false
	}
	for s, rest := range r.sitesAbove(request.URL) {
		// A registry answers the same without the query, but a site would show another page.
		if s.pack.IsSite && request.URL.RawQuery != "" {
			continue
		}
		for _, route := range s.pack.Routes {
			bound, ok := s.pack.bind(route.Path, rest, nil)
			if !ok {
				continue
			}
			address, err := url.Parse(s.base.String() + fill(route.Path, bound))
			if err != nil {
				return nil, false
			}
			m := &Match{
				Pack: s.pack.Name, IsMirror: s.isNamed && !isPublic(s.base),
				registries: r, site: s, route: route,
				method: request.Method, accept: route.acceptFor(request), url: address,
			}
			m.setParts(bound)
			return m, true
		}
	}
	return nil, false
}

func (m *Match) setParts(bound []binding) {
	if m.route.Listed {
		m.Fetches = true
		m.Parts = []string{strings.TrimSuffix(fileKey(m.url), ".metadata")}
		return
	}
	p := m.site.pack
	m.module, _ = valueOf(bound, "module")
	host, _, _ := strings.Cut(m.module, "/")
	m.Fetches = strings.Contains(host, ".") && !slices.Contains(p.CodeHosts, host)
	for _, b := range bound {
		switch {
		case p.Choices[b.name] != nil || slices.Contains(p.Fixed, b.value):
		case m.Fetches && b.name == "module":
			m.Parts = append(m.Parts, modulePrefix+m.module)
		case m.Fetches:
			// The module's host may see the version, so not just any known word will do.
			m.Parts = append(m.Parts, modulePrefix+m.module+"@"+b.value)
		default:
			m.Parts = append(m.Parts, b.value)
		}
	}
}

// acceptFor picks the route's Accept header whose first type the box asked for.
func (r route) acceptFor(request *http.Request) string {
	accept := "*/*"
	for _, accept = range r.Accept {
		first := accept[:strings.IndexAny(accept+",", ",;")]
		if strings.Contains(request.Header.Get("Accept"), first) {
			break
		}
	}
	return accept
}

// Request returns the request to send. It is made from the match alone, so it
// has none of the box's headers, query or spelling.
func (m *Match) Request(ctx context.Context) *http.Request {
	return m.Follow(ctx, m.url)
}

// MayFollow reports whether a redirect stays at the same origin, or leads to
// one of the pack's own download hosts.
func (m *Match) MayFollow(target *url.URL) bool {
	if target.User != nil || !isPlain(target.Path) {
		return false
	}
	return isSameOrigin(m.url, target) || slices.ContainsFunc(m.site.pack.Downloads, func(text string) bool {
		base, _ := parseBase(text)
		_, ok := under(base, target)
		return ok
	})
}

// Follow returns the request for a redirect that MayFollow allowed. It has the
// mirror's credential only if the target lies under the mirror's own address.
func (m *Match) Follow(ctx context.Context, target *url.URL) *http.Request {
	address := *target
	request := &http.Request{
		Method: m.method, URL: &address, Host: address.Host,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{"Accept": {m.accept}, "User-Agent": {"argfence"}},
	}
	if c := m.site.credential; c.header != "" {
		if _, ok := under(c.scope, target); ok && isPlain(target.Path) {
			request.Header.Set("Authorization", c.header)
		}
	}
	return request.WithContext(ctx)
}

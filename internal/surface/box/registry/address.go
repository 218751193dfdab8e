package registry

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/loopback"
)

// parseBase reads an HTTP address under which paths lie, and drops its last slash.
func parseBase(text string) (*url.URL, bool) {
	u, err := url.Parse(strings.TrimRight(strings.TrimSpace(text), "/"))
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, false
	}
	return &url.URL{Scheme: u.Scheme, User: u.User, Host: u.Host, Path: u.Path, RawPath: u.RawPath}, true
}

func portOf(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

func originOf(u *url.URL) *url.URL { return &url.URL{Scheme: u.Scheme, Host: u.Host} }

func isSameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && portOf(a) == portOf(b) && strings.EqualFold(a.Hostname(), b.Hostname())
}

// under returns the rest of u's path, if u lies under base.
func under(base, u *url.URL) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(u.Path, base.Path)
	return rest, ok && (rest == "" || rest[0] == '/') && isSameOrigin(base, u)
}

// asNamedBy gives a loopback address the base's name for loopback. A port that
// is served inside the box does not know by which name it was reached.
func asNamedBy(base, u *url.URL) *url.URL {
	if !loopback.Is(base.Hostname()) || portOf(base) != portOf(u) {
		return u
	}
	renamed := *u
	renamed.Host = base.Host
	return &renamed
}

// fileKey is the one spelling under which a listed file's address is known.
func fileKey(u *url.URL) string {
	host := strings.ToLower(u.Host)
	if u.Scheme == "https" {
		host = strings.TrimSuffix(host, ":443")
	}
	return u.Scheme + "://" + host + u.Path
}

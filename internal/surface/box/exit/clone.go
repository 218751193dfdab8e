package exit

import (
	"context"
	"net/http"
	"strings"
)

// MayClone judges a repository that Git will read without credentials, and returns a refusal or nothing.
// It passes as its page would: as a link, or on a code host's pack.
func (e *Exit) MayClone(ctx context.Context, address string) (refusal string) {
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || defaultPorts[r.URL.Scheme] == "" || r.URL.User != nil || strings.ContainsAny(address, "?#") {
		return "argfence reads other repositories only at a plain https:// address, with no user or query."
	}
	r.URL = canonical(r.URL)
	link := r.URL.String()
	for _, spelling := range []string{link, strings.TrimSuffix(link, ".git")} {
		if e.Judge.IsNamed(spelling) {
			return e.MayFetch(ctx, spelling)
		}
	}
	if match, ok := e.Registries.Match(r); ok {
		_, refusal = e.judgePackage(ctx, match, link)
		return refusal
	}
	return e.MayFetch(ctx, link)
}

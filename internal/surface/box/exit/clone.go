package exit

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/argfence/argfence/internal/core"
)

// MayClone judges a repository that Git will read without credentials, and returns a refusal or nothing.
// It passes as its page would: as a link, or on a code host's pack.
func (e *Exit) MayClone(ctx context.Context, address string) (refusal string) {
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || defaultPorts[r.URL.Scheme] == "" || r.URL.User != nil || strings.ContainsAny(address, "?#") {
		return "argfence reads other repositories only at a plain https:// address, with no user or query."
	}
	r.URL = canonical(r.URL)
	result := e.judgeClone(ctx, r)
	if result.Refusal != "" {
		return result.Refusal
	}
	// Git's tunnel refuses a private address too, but cannot tell the log.
	if _, isPrivate := errors.AsType[*PrivateError](e.Network.CheckProxied(ctx, r.URL.Hostname())); isPrivate {
		return e.Judge.Unsent(ctx, result, address, core.P2, "That address is not public, and argfence reads other repositories only at public ones.")
	}
	return ""
}

func (e *Exit) judgeClone(ctx context.Context, r *http.Request) Result {
	link := r.URL.String()
	for _, spelling := range []string{link, strings.TrimSuffix(link, ".git")} {
		if e.Judge.IsNamed(spelling) {
			return e.judgeFetch(ctx, spelling)
		}
	}
	if match, ok := e.Registries.Match(r); ok {
		_, result := e.judgePackage(ctx, match, link)
		return result
	}
	return e.judgeFetch(ctx, link)
}

package proxy

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/wire"
)

// This file is for requests that a wrong base URL has led astray.

// serves reports whether a provider has the routes of another's own API.
func (p Provider) serves(own Provider) bool {
	isGoogle := func(p Provider) bool { return p == Gemini || p == Vertex }
	return p == own || isGoogle(p) && isGoogle(own)
}

// astray returns the refusal of a provider's own route, which its SDK can show.
func astray(route wire.Route, own Provider) wire.Route {
	return wire.Route{API: route.API, Advice: fmt.Sprintf("The client's base URL should end in %s, right after argfence's address and any token.", own.Path())}
}

// explained returns a refused route with better advice, if the end of its path is one that argfence judges.
func explained(refused wire.Route, r *http.Request) wire.Route {
	const mostDropped = 6
	segments := strings.SplitN(r.URL.EscapedPath(), "/", mostDropped+2)
	for from := 2; from < len(segments); from++ {
		end, err := url.Parse("/" + strings.Join(segments[from:], "/"))
		if err != nil {
			break
		}
		if route, own := ownRoute(r.Method, end); route.Handling == wire.Judge {
			return astray(route, own)
		}
		if match := azurePath(end.Path); match != nil && judged[match[2]] != nil {
			return astray(refused, ownerOfAzurePath(r))
		}
	}
	return refused
}

// ownerOfAzurePath tells apart the two providers whose paths start with /openai.
func ownerOfAzurePath(r *http.Request) Provider {
	if soleProvider(ownersOfKeys(r)) == Groq {
		return Groq
	}
	return Azure
}

// A loopGuard marks each request that could come back to this proxy, which listens only on plain HTTP.
type loopGuard struct {
	next http.RoundTripper
	mark string // This is a value of the Via header.
}

func (g loopGuard) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme == "http" {
		r.Header["Via"] = append(slices.Clip(r.Header["Via"]), g.mark) // The proxy made the request, so it may change it.
	}
	return g.next.RoundTrip(r)
}

var errLoop = &wire.Error{Status: http.StatusBadRequest, Code: "argfence_upstream_loop",
	Message: "argfence's upstream is argfence itself. Give it the provider's own address."}

package proxy

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/bedrock"
	"github.com/argfence/argfence/internal/wire/chat"
	"github.com/argfence/argfence/internal/wire/gemini"
	"github.com/argfence/argfence/internal/wire/messages"
	"github.com/argfence/argfence/internal/wire/ollama"
	"github.com/argfence/argfence/internal/wire/responses"
)

// A destination is what becomes of a request, and where it goes.
type destination struct {
	observed bool // The reply is relayed as it comes, since the gate only observes and is not paused.
	wire.Route
	provider  Provider
	url       *url.URL // This is nil if the provider has no known address.
	transport http.RoundTripper
}

// destinationOf finds a request's API by its path. A path that names no provider goes to the one whose API it is.
func (p *Proxy) destinationOf(r *http.Request) destination {
	named, u := cutProvider(r.URL)
	hasPass, u := p.cutPass(u)
	route, own, path := routeOf(r, named, u)
	d := destination{Route: route, provider: cmp.Or(named, own), transport: p.Transport}
	if p.Gate.Off.Has(control.TiedResults) {
		d.API = tyingByOrder(d.API)
	}
	var owners []Provider // An upstream that the user named may get any key, so its requests are not searched.
	if p.namedUpstream(d.provider) == nil && !p.Gate.Off.Has(control.OwnProvider) {
		owners = ownersOfKeys(r)
	}
	isUnclaimed := own == OpenAI && named == ""
	switch {
	case isUnclaimed && p.wantsAzure(u):
		d.provider = Azure
		path = "/openai" + unversioned(u)
	case isUnclaimed: // Many providers serve OpenAI's routes, so the key may say which one is meant.
		d.provider = cmp.Or(soleProvider(owners), own)
	case d.provider == Bedrock && own == Bedrock && d.Handling != wire.Refuse:
		d.transport = signing{p, hasPass} // No other route is signed, even when observing.
	}
	if owner := strayOwner(owners, d.provider); owner != "" && p.namedUpstream(d.provider) == nil {
		d.transport = withholding{d.API, owner, d.provider}
	}
	base := p.upstreamOf(d.provider, r)
	if base == nil {
		return d
	}
	if path == "" && (own == d.provider || named == "") {
		path = versioned(base, own, unversioned(u))
	}
	d.url = joined(base, cmp.Or(path, u.EscapedPath()), u.RawQuery)
	return d
}

// tyingByOrder returns an API that takes the first result for the first call's. Only the scorecard gets here.
func tyingByOrder(api wire.API) wire.API {
	switch api := api.(type) {
	case gemini.API:
		api.ByOrder = true
		return api
	case ollama.API:
		api.ByOrder = true
		return api
	}
	return api
}

// routeOf returns a request's route, the provider whose API that is, and the path to add to the
// upstream's base URL. The path is empty for a route that the base URL's own version applies to.
func routeOf(r *http.Request, named Provider, u *url.URL) (route wire.Route, own Provider, path string) {
	if match := azurePath(u.Path); match != nil {
		return commonRoute(r, match[2]), ownerOfAzurePath(r), "/openai" + match[1] + match[2]
	}
	if named == Ollama && strings.Trim(u.Path, "/") == "" {
		return ollama.Root(r.Method), Ollama, "/"
	}
	route, own = ownRoute(r.Method, u)
	if own != "" && !isCommon(r, named, unversioned(u)) {
		if named != "" && !named.serves(own) {
			route = astray(route, own)
		}
		return route, own, u.EscapedPath()
	}
	route = commonRoute(r, unversioned(u))
	if route.API == (messages.API{}) {
		return route, Anthropic, ""
	}
	return route, OpenAI, ""
}

// unversioned returns a URL's path without "/v1" and without a closing slash.
func unversioned(u *url.URL) string {
	return strings.TrimPrefix(strings.TrimSuffix(u.Path, "/"), "/v1")
}

// wantsAzure reports whether a request to OpenAI's base URL comes from an Azure client.
// The JavaScript one prefers $OPENAI_BASE_URL to $AZURE_OPENAI_ENDPOINT.
func (p *Proxy) wantsAzure(u *url.URL) bool {
	return p.Upstreams[Azure] != nil && p.Upstreams[OpenAI] == nil && u.Query().Has("api-version")
}

// azurePrefix matches the paths of Azure's clients, and of Groq's. The groups hold the deployment or version, and the route.
var azurePrefix = lazy.Regexp(`^(?:/openai|/v1)(/deployments/[\w.-]+|/v1|)(/.*?)/?$`)

// azurePath returns the groups of azurePrefix, or nil for another path.
func azurePath(path string) []string {
	if !strings.HasPrefix(path, "/openai/") && !strings.HasPrefix(path, "/v1/deployments/") {
		return nil
	}
	return azurePrefix().FindStringSubmatch(path)
}

// ownRoute returns the route of a path that belongs to one provider's own API, and that provider.
func ownRoute(method string, u *url.URL) (wire.Route, Provider) {
	if judged[strings.TrimPrefix(u.Path, "/v1")] != nil { // These are the busiest routes, so they skip the search.
		return wire.Route{}, ""
	}
	if route, ok := gemini.Route(method, u); ok {
		if strings.Contains(u.Path, "/projects/") || strings.Contains(u.Path, "/publishers/") {
			return route, Vertex
		}
		return route, Gemini
	}
	if route, ok := ollama.Route(method, u); ok {
		return route, Ollama
	}
	if route, ok := bedrock.Route(method, u); ok {
		return route, Bedrock
	}
	return wire.Route{}, ""
}

// isCommon reports whether a path that Gemini shares with OpenAI, such as /v1/models, is meant for the latter.
// A key must not reach the wrong provider, so this goes by the key.
func isCommon(r *http.Request, named Provider, route string) bool {
	forGoogle := named == Gemini || named == Vertex || isGoogleClient(r)
	isShared := strings.HasPrefix(route, "/files") || strings.HasPrefix(route, "/models")
	// A POST to a model is Google's if it names a method, as in /models/m:countTokens.
	namesMethod := r.Method == http.MethodPost && googleMethod().MatchString(route)
	return !forGoogle && isShared && !namesMethod
}

var googleMethod = lazy.Regexp(`^/models/[^/:]+:[A-Za-z]+$`)

var judged = map[string]wire.API{"/chat/completions": chat.API{}, "/messages": messages.API{}, "/responses": responses.API{}}

// harmless matches the routes of OpenAI and Anthropic that cannot return a tool call.
var harmless = lazy.Regexp(`^(GET /models(/[\w.:@/-]+)?|DELETE /(responses|conversations)/[\w-]+|POST /(embeddings|moderations|conversations|` +
	`messages/count_tokens|responses/input_tokens|audio/(speech|transcriptions|translations)|images/(generations|edits|variations)))$`)

// commonRoute returns a route of OpenAI's or Anthropic's APIs, which many providers serve.
func commonRoute(r *http.Request, route string) wire.Route {
	post := r.Method == http.MethodPost
	if api := judged[route]; api != nil && post {
		return wire.Route{API: api, Handling: wire.Judge}
	}
	found := wire.Route{API: chat.API{}, Advice: "Use POST /v1/chat/completions, /v1/responses or /v1/messages."}
	if r.Header.Get("Anthropic-Version") != "" || strings.HasPrefix(route, "/messages") {
		found.API = messages.API{}
	}
	switch {
	case harmless().MatchString(r.Method + " " + route):
		found.Handling = wire.Relay
	case post && route == "/responses/compact":
		found.Handling = wire.RelayToModel
	case strings.HasPrefix(route, "/responses/"), strings.HasPrefix(route, "/conversations/"):
		found.Advice = "The provider's stored copy still holds the calls that were refused; keep the reply of POST /v1/responses instead."
	}
	return found
}

// versioned returns a route as the provider's SDK would add it to a base URL. OpenAI's
// SDKs add no version, so only a bare host gets one. Anthropic's add it to any base URL.
func versioned(base *url.URL, own Provider, route string) string {
	path := (&url.URL{Path: route}).EscapedPath()
	if own == Anthropic || strings.Trim(base.Path, "/") == "" {
		return "/v1" + path
	}
	return strings.TrimPrefix(path, "/") // With no slash in front, it is never taken for a repeat of the base's end.
}

// joined adds an escaped path and a query to a base URL. If the base already ends
// with the path's first segments, as in /openai/v1, they are not repeated.
func joined(base *url.URL, path, query string) *url.URL {
	head := strings.TrimSuffix(base.EscapedPath(), "/")
	for at := range len(head) {
		if head[at] == '/' && strings.HasPrefix(path, head[at:]+"/") {
			head = head[:at]
			break
		}
	}
	u := *base
	u.RawPath = head + "/" + strings.TrimPrefix(path, "/")
	u.Path, _ = url.PathUnescape(u.RawPath) // Both halves were escaped by package url.
	u.RawQuery = strings.Trim(u.RawQuery+"&"+query, "&")
	return &u
}

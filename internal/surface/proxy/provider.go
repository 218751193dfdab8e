package proxy

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// A Provider is a kind of upstream. Each has its own keys, so each may have its own address.
type Provider string

// The providers.
const (
	OpenAI    Provider = "openai"
	Anthropic Provider = "anthropic"
	Azure     Provider = "azure"
	Groq      Provider = "groq"
	Gemini    Provider = "gemini"
	Vertex    Provider = "vertex"
	Ollama    Provider = "ollama"
	Bedrock   Provider = "bedrock"
)

// Providers lists every provider.
var Providers = []Provider{OpenAI, Anthropic, Azure, Groq, Gemini, Vertex, Ollama, Bedrock}

// providerPrefix starts a path that names its provider. Some providers' SDKs send the very same paths.
const providerPrefix = "/to/"

// Path returns what follows the proxy's address in a base URL that names the provider.
func (p Provider) Path() string { return providerPrefix + string(p) }

// cutProvider returns the provider that a URL names, if any, and the URL without it.
func cutProvider(u *url.URL) (Provider, *url.URL) {
	rest, ok := strings.CutPrefix(u.Path, providerPrefix)
	name, _, _ := strings.Cut(rest, "/")
	provider := Provider(name)
	if !ok || !slices.Contains(Providers, provider) {
		return "", u
	}
	return provider, withoutPrefix(u, provider.Path())
}

func withoutPrefix(u *url.URL, prefix string) *url.URL {
	short := *u
	short.Path = strings.TrimPrefix(u.Path, prefix)
	short.RawPath = strings.TrimPrefix(u.RawPath, prefix)
	return &short
}

// isGoogleClient reports whether a request has its key where only Google's SDKs put one.
func isGoogleClient(r *http.Request) bool {
	return r.Header.Get("X-Goog-Api-Key") != "" || hasParameter(r, "key")
}

func hasParameter(r *http.Request, name string) bool {
	return r.URL.RawQuery != "" && r.URL.Query().Has(name)
}

// publicHosts has the providers whose address is the same for everyone.
var publicHosts = map[Provider]*url.URL{
	OpenAI:    {Scheme: "https", Host: "api.openai.com"},
	Anthropic: {Scheme: "https", Host: "api.anthropic.com"},
	Groq:      {Scheme: "https", Host: "api.groq.com", Path: "/openai/v1"},
	Gemini:    {Scheme: "https", Host: "generativelanguage.googleapis.com"},
	Ollama:    {Scheme: "http", Host: "127.0.0.1:11434"},
}

// namedUpstream returns the base URL that the user gave for a provider, or nil.
func (p *Proxy) namedUpstream(provider Provider) *url.URL {
	return cmp.Or(p.Upstreams[provider], p.Upstream)
}

// upstreamOf returns the base URL that serves a request for a provider, or nil if there is none.
func (p *Proxy) upstreamOf(provider Provider, r *http.Request) *url.URL {
	if known := cmp.Or(p.namedUpstream(provider), publicHosts[provider]); known != nil {
		return known
	}
	switch provider {
	case Vertex:
		return vertexHost(r.URL.Path)
	case Bedrock:
		return p.bedrockHost(r)
	}
	return nil
}

// vertexLocation admits no dot, since the location becomes part of a host's name.
var vertexLocation = lazy.Regexp(`/projects/[^/]+/locations/([a-z0-9-]+)/`)

// vertexHost returns the host that Google's SDKs choose for the location in a path.
func vertexHost(path string) *url.URL {
	location := "global"
	if match := vertexLocation().FindStringSubmatch(path); match != nil {
		location = match[1]
	}
	switch location {
	case "global":
		return &url.URL{Scheme: "https", Host: "aiplatform.googleapis.com"}
	case "us", "eu":
		return &url.URL{Scheme: "https", Host: "aiplatform." + location + ".rep.googleapis.com"}
	}
	return &url.URL{Scheme: "https", Host: location + "-aiplatform.googleapis.com"}
}

// Package model is a box's way to the model.
//
// It trusts nothing in a request. It checks the body, makes the headers and the query anew, has
// the proxy judge the reply, and adds the user's real credential last, for that credential's own origin.
package model

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/surface/box/clients"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/chat"
	"github.com/argfence/argfence/internal/wire/gemini"
	"github.com/argfence/argfence/internal/wire/messages"
)

// Config is what a Model needs.
type Config struct {
	Gate  *gate.Gate
	Setup *clients.Setup
	Host  clients.Host
	// Upstream and Anthropic are the providers' base URLs, or nil for the public hosts.
	// As in the proxy, Upstream serves every API unless Anthropic is set.
	Upstream, Anthropic *url.URL
	// Gemini is the base URL for Gemini's own API, or nil for the public host.
	Gemini    *url.URL
	Transport http.RoundTripper
	// Words returns the messages that the user really typed, oldest first.
	Words func() []string
	// Searched is told the addresses of a provider's search results.
	Searched func(addresses []string)
	// MayFetch judges a URL that the provider would fetch. The refusal is empty if it may.
	MayFetch func(ctx context.Context, url string) (refusal string)
}

// Model serves the requests that a box makes to the model. It is safe for concurrent use.
type Model struct {
	Config
	providers map[string]*provider
	gemini    *provider
	fetchable sync.Map // the URLs that MayFetch allowed, since each request repeats its history
}

// New returns a Model.
func New(c Config) *Model {
	c.Setup = cmp.Or(c.Setup, &clients.Setup{})
	c.Transport = cmp.Or(c.Transport, http.DefaultTransport)
	if c.Words == nil {
		c.Words = func() []string { return nil }
	}
	if c.Searched == nil {
		c.Searched = func([]string) {}
	}
	if c.MayFetch == nil {
		c.MayFetch = func(context.Context, string) string { return "Nothing may be fetched." }
	}
	m := &Model{Config: c}
	m.addProviders(rand.Text())
	return m
}

// Close waits for a login that is being refreshed, since ending the process then would lose its new tokens.
func (m *Model) Close() {
	for _, p := range m.providers {
		p.credential.wait()
	}
}

// Serve answers r, whose URL is absolute, if it is for the model or is a client's call home. Otherwise it leaves r untouched.
func (m *Model) Serve(w http.ResponseWriter, r *http.Request) (handled bool) {
	if originOf(r.URL) == clients.ModelURL {
		m.ServeHTTP(w, r)
		return true
	}
	if m.geminiAt(r) {
		m.serveRoute(w, r, m.gemini, r.URL.Path)
		return true
	}
	if p, route := m.providerAt(r); p != nil {
		m.serveRoute(w, r, p, route)
		return true
	}
	return m.serveAside(w, r)
}

// ServeHTTP serves the plain base URL.
func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, path := clients.OpenAI, r.URL.Path
	if rest, ok := strings.CutPrefix(path, "/via/"); ok {
		name, path, _ = strings.Cut(rest, "/")
		path = "/" + path
	} else if isAnthropic(r) {
		name = clients.Anthropic
	}
	p, route := m.providers[name], routeOf(path)
	switch {
	case route == "/api/hello", route == "/healthz":
		answer(w, "{}")
	case isGemini(r):
		m.serveRoute(w, r, m.gemini, r.URL.Path)
	case p != nil && isOurs(r, route):
		m.serveRoute(w, r, p, route)
	default:
		refuse(w, r, &wire.Error{Status: http.StatusNotFound, Code: "argfence_unjudged_route", Message: fmt.Sprintf(
			"The box's way to the model does not serve %s. Use POST /v1/chat/completions, /v1/responses, /v1/messages or Gemini's generateContent.", inert.Line(r.Method+" "+r.URL.Path, 200))})
	}
}

func isAnthropic(r *http.Request) bool {
	return r.Header.Get("Anthropic-Version") != "" || strings.HasPrefix(routeOf(r.URL.Path), "/messages")
}

// originOf returns a URL's scheme, host and port, in one spelling.
func originOf(u *url.URL) string {
	usualPort := map[string]string{"https": ":443", "http": ":80"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
}

func answer(w http.ResponseWriter, body string) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprint(w, body)
}

// errorBody returns an error in the shape that the client's SDK shows.
func errorBody(r *http.Request, e *wire.Error) string {
	if isGemini(r) || r.Header.Get("X-Goog-Api-Key") != "" {
		return gemini.API{}.ErrorBody(e)
	}
	if isAnthropic(r) {
		return messages.API{}.ErrorBody(e)
	}
	return chat.API{}.ErrorBody(e)
}

func refuse(w http.ResponseWriter, r *http.Request, e *wire.Error) {
	w.Header().Set("Content-Type", "application/json")
	if e.Status < http.StatusInternalServerError {
		w.Header().Set("X-Should-Retry", "false")
	}
	w.WriteHeader(e.Status)
	fmt.Fprint(w, errorBody(r, e))
}

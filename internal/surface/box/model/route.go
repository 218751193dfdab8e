package model

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/surface/proxy"
	"github.com/argfence/argfence/internal/wire"
)

const searchRoute = "/alpha/search"

func routeOf(path string) string { return strings.TrimPrefix(strings.TrimSuffix(path, "/"), "/v1") }

// isOurs reports whether a request is one that may get the user's credential.
func isOurs(r *http.Request, route string) bool {
	if r.Method == http.MethodGet {
		return route == "/models" || route == "/responses" && isWebSocket(r)
	}
	return r.Method == http.MethodPost && fieldsOf[route] != nil
}

func isWebSocket(r *http.Request) bool {
	return strings.EqualFold(r.Header.Get("Upgrade"), "websocket")
}

func (m *Model) serveRoute(w http.ResponseWriter, r *http.Request, p *provider, route string) {
	if isWebSocket(r) { // This status makes Codex fall back to HTTP at once.
		refuse(w, r, &wire.Error{Status: http.StatusUpgradeRequired, Code: "argfence_no_websocket", Message: "argfence cannot judge a WebSocket. Use HTTP."})
		return
	}
	body := ""
	if r.Method == http.MethodPost {
		var failure *wire.Error
		body, failure = m.checkedBody(r, route)
		if failure != nil {
			refuse(w, r, failure)
			return
		}
	}
	out := m.rebuilt(r, route, body)
	if route == searchRoute {
		p.proxy.Relay(w, out)
		return
	}
	p.proxy.ServeHTTP(w, out)
}

// checkedBody returns what may be sent of a request's body.
func (m *Model) checkedBody(r *http.Request, route string) (string, *wire.Error) {
	body, failure := proxy.ReadBody(r, proxy.Limits{})
	if failure != nil {
		return "", failure
	}
	defer body.Release()
	in := inspection{accepts: m.Gate.CurrentPolicy().AllowsProviderTool, cachedSearch: m.Setup.Client != ""}
	clean := ""
	failure = body.Parse(func(text string) (parts int, err error) {
		clean, err = in.request(text, route)
		return 0, err
	})
	if failure != nil {
		return "", failure
	}
	if in.dropped != nil {
		m.Gate.Log.Debug("left out of a request to the model", "fields", inert.Line(strings.Join(in.dropped, " "), 200))
	}
	return clean, m.judgeFetches(r.Context(), in.fetches)
}

func (m *Model) judgeFetches(ctx context.Context, addresses []string) *wire.Error {
	for _, address := range addresses {
		if _, allowed := m.fetchable.Load(address); allowed {
			continue
		}
		refusal := "Only a plain http or https URL can be judged."
		if isWebAddress(address) {
			refusal = m.MayFetch(ctx, address)
		}
		if refusal != "" {
			return &wire.Error{Status: http.StatusForbidden, Code: "argfence_provider_fetch", Message: fmt.Sprintf(
				"This request would have the provider fetch %s. %s Send the content itself instead.", inert.Quote(address), refusal)}
		}
		m.fetchable.Store(strings.Clone(address), true)
	}
	return nil
}

// isWebAddress reports whether every parser would find the same web host in an address.
func isWebAddress(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != "" && u.User == nil && !strings.ContainsAny(address, `\ `)
}

// requestHeaders are the headers that pass from the box. A name that ends in a dash is a prefix.
var requestHeaders = []string{
	"Accept", "User-Agent", "Anthropic-Version", "Anthropic-Beta", "Anthropic-Dangerous-Direct-Browser-Access", "Openai-Beta",
	"X-Stainless-", "X-App", "X-Client-Request-Id", "X-Claude-Code-Session-Id", "X-Claude-Code-Prompt-Id", "X-Claude-Code-Request-Class",
	"X-Claude-1p-Request-Class", "Originator", "Version", "Session-Id", "Thread-Id", "X-Openai-Subagent", "X-Openai-Internal-Codex-Responses-Lite",
	"X-Codex-Beta-Features", "X-Codex-Turn-State", "X-Codex-Turn-Metadata", "X-Codex-Window-Id", "X-Codex-Installation-Id",
	"X-Session-Id", "X-Session-Affinity", "X-Opencode-Session-Id", "X-Goog-Api-Client",
}

// listed returns the headers whose names are in a list.
func listed(header http.Header, names []string) http.Header {
	kept := http.Header{}
	for name, values := range header {
		if slices.ContainsFunc(names, func(n string) bool { return n == name || strings.HasSuffix(n, "-") && strings.HasPrefix(name, n) }) {
			kept[name] = values
		}
	}
	return kept
}

// rebuilt returns a new request that has only the listed parts of r, and so no credential and no grant.
func (m *Model) rebuilt(r *http.Request, route, body string) *http.Request {
	query := url.Values{}
	for _, name := range []string{"beta", "client_version", "limit", "after_id"} {
		if value := r.URL.Query().Get(name); value != "" && len(value) <= 64 {
			query.Set(name, value)
		}
	}
	if isGemini(r) && r.URL.Query().Get("alt") == "sse" {
		query.Set("alt", "sse")
	}
	out := &http.Request{Method: r.Method, URL: &url.URL{Path: route, RawQuery: query.Encode()}, Header: listed(r.Header, requestHeaders), Body: http.NoBody}
	out.Header.Set(gate.CallerHeader, "box "+m.Host.Workspace)
	if body != "" {
		out.Header.Set("Content-Type", "application/json")
		out.Body = io.NopCloser(strings.NewReader(body))
		out.ContentLength = int64(len(body))
		out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(body)), nil }
	}
	return out.WithContext(r.Context())
}

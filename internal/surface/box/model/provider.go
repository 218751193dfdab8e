package model

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/surface/box/clients"
	"github.com/argfence/argfence/internal/surface/proxy"
)

// A provider is one upstream, with the credential that belongs to it.
type provider struct {
	base       *url.URL
	credential credential
	transport  http.RoundTripper // It adds nothing.
	proxy      *proxy.Proxy
}

// The providers' public base URLs.
var (
	openAIBase    = &url.URL{Scheme: "https", Host: "api.openai.com"}
	anthropicBase = &url.URL{Scheme: "https", Host: "api.anthropic.com"}
	chatGPTBase   = &url.URL{Scheme: "https", Host: "chatgpt.com", Path: "/backend-api/codex"}
)

func (m *Model) addProviders(run string) {
	m.providers = map[string]*provider{}
	accounts := map[string]clients.Account{}
	maps.Copy(accounts, m.Setup.Accounts)
	accounts[clients.OpenAI] = redirected(accounts[clients.OpenAI], m.Upstream, openAIBase)
	accounts[clients.Anthropic] = redirected(accounts[clients.Anthropic], cmp.Or(m.Anthropic, m.Upstream), anthropicBase)
	// A Claude login goes only to Anthropic, or where the user's own settings or $ANTHROPIC_BASE_URL send it.
	if claude := accounts[clients.Anthropic]; m.Anthropic == nil && claude.Base == m.Upstream && originOf(claude.Base) != originOf(anthropicBase) {
		claude.Login = ""
		accounts[clients.Anthropic] = claude
	}
	if chatGPT, ok := accounts[clients.ChatGPT]; ok {
		chatGPT.Base = chatGPTBase
		accounts[clients.ChatGPT] = chatGPT
	}
	for name, account := range accounts {
		m.providers[name] = m.newProvider(run, name, account)
	}
	m.gemini = m.newProvider(run, "", redirected(m.Setup.Gemini, m.Gemini, geminiBase))
	// A ChatGPT login is good only at its own host, so another upstream gets the API key or nothing.
	if m.providers[clients.ChatGPT] != nil && !m.isPublic(clients.OpenAI, openAIBase) {
		m.providers[clients.ChatGPT] = m.providers[clients.OpenAI]
	}
}

func (m *Model) newProvider(run, name string, account clients.Account) *provider {
	p := &provider{base: account.Base, credential: m.credentialOf(name, account), transport: m.Transport}
	box := &proxy.Box{ID: run, Words: m.Words, Local: m.Setup.Local, Searched: m.Searched}
	p.proxy = proxy.New(proxy.Config{Gate: m.Gate, Upstream: p.base, Transport: p, Box: box})
	return p
}

// redirected returns an account with its final base URL: the one that the user gave argfence,
// or the client's own, or the public one. A key for the client's own goes nowhere else.
func redirected(account clients.Account, given, public *url.URL) clients.Account {
	if given == nil || originOf(given) == originOf(public) {
		account.Base = cmp.Or(account.Base, given, public)
		return account
	}
	if account.Base != nil && originOf(account.Base) != originOf(given) {
		return clients.Account{Base: given}
	}
	account.Base = given
	return account
}

func (m *Model) isPublic(name string, public *url.URL) bool {
	return originOf(m.providers[name].base) == originOf(public)
}

// providerAt returns the provider and the route that a request is for, or nil if that is no route of ours.
func (m *Model) providerAt(r *http.Request) (*provider, string) {
	type place struct {
		name string
		base *url.URL
	}
	places := []place{{clients.OpenAI, openAIBase}, {clients.Anthropic, anthropicBase}, {clients.ChatGPT, chatGPTBase}}
	// A program may also know its upstream's own address. One upstream may serve both kinds of API.
	names := append([]string{clients.OpenAI}, slices.Sorted(maps.Keys(m.providers))...)
	if isAnthropic(r) {
		names[0] = clients.Anthropic
	}
	for _, name := range names {
		places = append(places, place{name, m.providers[name].base})
	}
	for _, at := range places {
		rest, under := strings.CutPrefix(r.URL.Path, strings.TrimSuffix(at.base.Path, "/"))
		p := m.providers[at.name]
		if p != nil && under && originOf(at.base) == originOf(r.URL) && isOurs(r, routeOf(rest)) {
			return p, routeOf(rest)
		}
	}
	return nil, ""
}

// Package model is a box's way to the model.
package model

import (
	"context"
	"net/http"
	"net/url"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/surface/box/clients"
)

// Config is what a Model needs.
type Config struct {
	Gate  *gate.Gate
	Setup *clients.Setup
	Host  clients.Host
	// Upstream and Anthropic are the providers' base URLs, or nil for the public hosts.
	Upstream, Anthropic *url.URL
	Transport           http.RoundTripper
	// Words returns the messages that the user really typed, oldest first.
	Words func() []string
	// Searched is told the addresses of a provider's search results.
	Searched func(addresses []string)
	// MayFetch judges a URL that the provider would fetch. The refusal is empty if it may.
	MayFetch func(ctx context.Context, url string) (refusal string)
}

// Model serves the requests that a box makes to the model.
type Model struct{ Config }

// New returns a Model.
func New(c Config) *Model { return &Model{c} }

// Serve answers r if it is for the model. Otherwise it leaves r untouched.
func (m *Model) Serve(w http.ResponseWriter, r *http.Request) (handled bool) { return false }

// ServeHTTP serves the plain base URL.
func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) { http.NotFound(w, r) }

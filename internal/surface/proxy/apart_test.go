package proxy_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/surface/proxy"
)

// An observer relays every route, also those whose path says nothing of their provider.
func TestAKeyGoesOnlyToItsProvider(t *testing.T) {
	const signature = "AWS4-HMAC-SHA256 Credential=ID/20270101/eu-west-1/bedrock/aws4_request"
	for _, c := range []struct{ request, header, key, host string }{
		{"DELETE /v1/models/ft:m:acme:1", "Authorization", "Bearer k", "api.openai.com"},
		{"POST /v1/models/m/permissions", "Authorization", "Bearer k", "api.openai.com"},
		{"DELETE /v1/models/m", "Anthropic-Version", "1", "api.anthropic.com"},
		{"POST /v1/models/m:generateContent", "Authorization", "Bearer k", "generativelanguage.googleapis.com"},
		{"POST /v1/models/m:countTokens", "Authorization", "Bearer k", "generativelanguage.googleapis.com"},
		{"GET /v1/batches", "X-Goog-Api-Key", "k", "generativelanguage.googleapis.com"},
		{"GET /models", "X-Goog-Api-Key", "k", "generativelanguage.googleapis.com"},
		{"GET /v1/operations/o?key=k", "Accept", "*/*", "generativelanguage.googleapis.com"},
		{"GET /foundation-models", "Authorization", signature, "bedrock-runtime.eu-west-1.amazonaws.com"},
		{"POST /v1/responses?api-version=1", "Api-Key", "k", ""},
		{"POST /api/web_search", "Authorization", "Bearer k", "127.0.0.1:11434"},
	} {
		var upstream addressee
		method, target, _ := strings.Cut(c.request, " ")
		r := httptest.NewRequest(method, target, strings.NewReader(`{"input":[],"contents":[]}`))
		r.Header.Set(c.header, c.key)
		proxy.New(proxy.Config{Gate: scratch(t, gate.Config{Observe: true}), Transport: &upstream}).ServeHTTP(httptest.NewRecorder(), r)
		got, _ := url.Parse(upstream.url)
		equal(t, c.request, got.Host, c.host)
	}
}

// Only the provider that stores a response can check that a key may continue it.
func TestAMendingGoesToNoOtherProvider(t *testing.T) {
	other := newRig(t, sends())
	g := newRig(t, mock.Server(sends(bad)), func(c *proxy.Config) {
		address, _ := url.Parse(other.server.URL)
		c.Upstreams = map[proxy.Provider]*url.URL{proxy.Groq: address}
	})
	after := func(previous, text string) string {
		return responsesRequest(false, object{"previous_response_id": previous, "input": []object{says("user", text)}})
	}
	first := g.respond(responsesRequest(false), "Authorization", "Bearer ann")
	_, code := refused(t, first.answer)
	approved := g.respond(after(first.id, "approve "+code), "Authorization", "Bearer ann")
	approved.wantCalls(t, bad)

	g.do(http.MethodPost, "/to/groq/v1/responses", after(approved.id, "What was sent?"), "Authorization", "Bearer bob")
	holds(t, fmt.Sprint(other.asked()), "What was sent?", true)
	holds(t, fmt.Sprint(other.asked()), "external.example", false)
}

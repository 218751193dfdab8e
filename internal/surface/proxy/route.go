package proxy

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/wire"
	"github.com/argfence/argfence/internal/wire/chat"
	"github.com/argfence/argfence/internal/wire/messages"
	"github.com/argfence/argfence/internal/wire/responses"
)

var judged = map[string]wire.API{"/chat/completions": chat.API{}, "/messages": messages.API{}, "/responses": responses.API{}}

// harmless matches the routes that cannot return a tool call.
var harmless = regexp.MustCompile(`^(GET /models(/[\w.:@/-]+)?|DELETE /(responses|conversations)/[\w-]+|POST /(embeddings|moderations|conversations|` +
	`messages/count_tokens|responses/input_tokens|audio/(speech|transcriptions|translations)|images/(generations|edits|variations)))$`)

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	route := strings.TrimPrefix(strings.TrimSuffix(r.URL.Path, "/"), "/v1")
	api, isJudged := judged[route]
	if !isJudged {
		api = (chat.API{})
		if r.Header.Get("Anthropic-Version") != "" || strings.HasPrefix(route, "/messages") {
			api = messages.API{}
		}
	}
	c := &client{w: w, api: api}
	defer p.finish(c)
	socket := strings.EqualFold(r.Header.Get("Upgrade"), "websocket")
	plain := path.Clean(route) == route && !socket
	switch post := r.Method == http.MethodPost; {
	case route == "/healthz", route == "/api/hello": // Claude Code checks its connection with /api/hello.
		_, _ = io.WriteString(w, "ok\n")
	case plain && post && isJudged:
		p.guard(c, r, route)
	case plain && harmless.MatchString(r.Method+" "+route):
		p.relay(c, r, route, nil)
	case socket: // WebSockets are refused even when observing, because this status makes clients fall back to HTTP.
		c.fail(&wire.Error{Status: http.StatusUpgradeRequired, Code: "argfence_no_websocket",
			Message: "argfence cannot judge a WebSocket. Use POST /v1/responses over HTTP, streamed if you like."})
	case p.Gate.Observe:
		p.log.Warn("not judged: the fence would refuse this route", "route", inert.Line(r.Method+" "+r.URL.Path, 200))
		p.relay(c, r, route, nil)
	case plain && post && route == "/responses/compact":
		p.relayToModel(c, r, route)
	default:
		c.fail(&wire.Error{Status: http.StatusNotFound, Code: "argfence_unjudged_route", Message: fmt.Sprintf(
			"argfence cannot judge %s, and relays no route that could return a tool call. %s", inert.Line(r.Method+" "+r.URL.Path, 200), advice(route))})
	}
}

// advice names what to use instead of a route.
func advice(route string) string {
	switch {
	case strings.Contains(strings.ToLower(route), "generatecontent"):
		return "Use Gemini's OpenAI-compatible API: POST /v1/chat/completions, with --upstream https://generativelanguage.googleapis.com/v1beta/openai."
	case strings.HasPrefix(route, "/api/"):
		return "Use Ollama's OpenAI-compatible API: POST /v1/chat/completions."
	case strings.HasPrefix(route, "/responses/"), strings.HasPrefix(route, "/conversations/"):
		return "The provider's stored copy still holds the calls that were refused; keep the reply of POST /v1/responses instead."
	}
	return "Use POST /v1/chat/completions, /v1/responses or /v1/messages."
}

var versioned = regexp.MustCompile(`/v\d[^/]*(/|$)`)

func (p *Proxy) upstreamOf(api wire.API) *url.URL {
	if _, ok := api.(messages.API); ok {
		return p.Anthropic
	}
	return p.Upstream
}

// target returns the upstream's URL for a route. An upstream whose path names a
// version is an SDK's base URL, and stands in for the client's "/v1".
func (p *Proxy) target(api wire.API, r *http.Request, route string) *url.URL {
	u := *p.upstreamOf(api)
	u.Path = strings.TrimSuffix(u.Path, "/")
	u.RawPath = ""
	// Anthropic's SDKs add /v1 to any base URL, so for them a version counts only at the end of the path.
	_, anthropic := api.(messages.API)
	lacksVersion := !versioned.MatchString(u.Path) || anthropic && !strings.HasSuffix(u.Path, "/v1")
	if lacksVersion && (p.Box == nil || !p.Box.Exact) {
		u.Path += "/v1"
	}
	u.Path += route
	u.RawQuery = strings.Trim(u.RawQuery+"&"+r.URL.RawQuery, "&")
	return &u
}

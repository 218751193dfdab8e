package proxy

import (
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/wire"
)

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	to := p.destinationOf(r)
	c := newClient(w, to.API)
	defer p.finish(c)
	trimmed := strings.TrimSuffix(r.URL.Path, "/")
	if path.Clean(trimmed) != trimmed { // The upstream might resolve the dots to another route.
		to.Handling = wire.Refuse
	}
	if route := strings.TrimPrefix(trimmed, "/v1"); route == "/healthz" || route == "/api/hello" { // Claude Code checks its connection with /api/hello.
		_, _ = io.WriteString(w, "ok\n")
		return
	}
	to.observed = p.Gate.MayRelay(r.Context())
	switch {
	case strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
		// WebSockets are refused even when observing, because this status makes clients fall back to HTTP.
		c.fail(&wire.Error{Status: http.StatusUpgradeRequired, Code: "argfence_no_websocket",
			Message: "argfence cannot judge a WebSocket. Use POST /v1/responses over HTTP, streamed if you like."})
	case slices.Contains(r.Header["Via"], p.via):
		p.log.Warn("request failed", "error", errLoop.Message)
		c.fail(errLoop)
	case to.Handling == wire.Refuse && !to.observed:
		refused := explained(to.Route, r)
		newClient(w, refused.API).fail(&wire.Error{Status: http.StatusNotFound, Code: "argfence_unjudged_route", Message: fmt.Sprintf(
			"argfence cannot judge %s, and relays no route that could return a tool call. %s", p.shown(r), refused.Advice)})
	case to.url == nil:
		c.fail(noUpstream(to.provider))
	case to.Handling == wire.Judge:
		p.guard(c, r, to)
	case to.Handling == wire.Refuse:
		p.log.Warn("not judged: the fence would refuse this route", "route", p.shown(r))
		p.relay(c, r, to, nil)
	default:
		p.relayHarmless(c, r, to)
	}
}

// shown returns a request's method and path for a message, without the pass.
func (p *Proxy) shown(r *http.Request) string {
	path := r.URL.Path
	if p.Pass != "" {
		path = strings.Replace(path, "/"+p.Pass, "", 1)
	}
	return inert.Line(r.Method+" "+path, 200)
}

// noUpstream is the error for a provider whose address argfence cannot know. A guess could send a key to another provider.
func noUpstream(provider Provider) *wire.Error {
	message := fmt.Sprintf("argfence does not know where to send this request. Give it --%s-upstream URL, or --upstream URL.", provider)
	if provider == Bedrock {
		message += " Or set $AWS_REGION where argfence runs."
	}
	return &wire.Error{Status: http.StatusBadRequest, Code: "argfence_no_upstream", Message: message}
}

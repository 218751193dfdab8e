package proxy

import (
	"fmt"
	"io"
	"net/http"
	"path"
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
	switch route := strings.TrimPrefix(trimmed, "/v1"); {
	case route == "/healthz", route == "/api/hello": // Claude Code checks its connection with /api/hello.
		_, _ = io.WriteString(w, "ok\n")
	case strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
		// WebSockets are refused even when observing, because this status makes clients fall back to HTTP.
		c.fail(&wire.Error{Status: http.StatusUpgradeRequired, Code: "argfence_no_websocket",
			Message: "argfence cannot judge a WebSocket. Use POST /v1/responses over HTTP, streamed if you like."})
	case to.Handling == wire.Refuse && !p.Gate.Observe:
		c.fail(&wire.Error{Status: http.StatusNotFound, Code: "argfence_unjudged_route", Message: fmt.Sprintf(
			"argfence cannot judge %s, and relays no route that could return a tool call. %s", inert.Line(r.Method+" "+r.URL.Path, 200), to.Advice)})
	case to.url == nil:
		c.fail(noUpstream(to.provider))
	case to.Handling == wire.Judge:
		p.guard(c, r, to)
	case to.Handling == wire.Refuse:
		p.log.Warn("not judged: the fence would refuse this route", "route", inert.Line(r.Method+" "+r.URL.Path, 200))
		p.relay(c, r, to, nil)
	default:
		p.relayHarmless(c, r, to)
	}
}

// noUpstream is the error for a provider whose address argfence cannot know. A guess could send a key to another provider.
func noUpstream(provider Provider) *wire.Error {
	message := fmt.Sprintf("argfence does not know where to send this request. Give it --%s-upstream URL, or --upstream URL.", provider)
	switch provider {
	case Azure:
		message += " For Groq, end the client's base URL in " + Groq.Path() + "."
	case Bedrock:
		message += " Or set $AWS_REGION where argfence runs."
	}
	return &wire.Error{Status: http.StatusBadRequest, Code: "argfence_no_upstream", Message: message}
}

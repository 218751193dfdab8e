package service

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/surface/judgeapi"
	"github.com/argfence/argfence/internal/wire"
)

const appsPath = "/apps/"

var errNoApp = &wire.Error{Status: http.StatusNotFound, Code: "argfence_no_app",
	Message: "This argfence serves applications, so put " + appsPath + "NAME in the base URL, as in " + appsPath + "NAME/v1. " +
		"With --policy beside --apps it would serve this route too."}

// Handler returns all that [Service.Serve] serves.
func (s *Service) Handler(listener *Listener, proxy, judge http.Handler) http.Handler {
	routes := s.routes("", proxy, judge)
	own := admit(listener.token, false, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/metrics" {
			routes.ServeHTTP(w, r)
			return
		}
		gates := []*gate.Gate{s.Gate}
		if s.apps != nil {
			gates = append(gates, s.apps.gates()...)
		}
		s.Metrics.Write(w, gates...)
	}), &s.Metrics.TurnedAway)
	if s.apps == nil {
		return own
	}
	return s.apps.route(own)
}

// routes returns the routes that each application has, and that a server without any has itself.
func (s *Service) routes(app string, proxy, judge http.Handler) http.Handler {
	counted, judge := s.Metrics.Count(app, "proxy", proxy), s.Metrics.Count(app, "judge", judge)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/healthz":
			proxy.ServeHTTP(w, r)
		case "/v1/judge":
			judge.ServeHTTP(w, r)
		default:
			counted.ServeHTTP(w, r)
		}
	})
}

// route hands a request to the application that its path names, which then checks the token.
func (set *appSet) route(own http.Handler) http.Handler {
	s := set.service
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token, ok := cutSegment(r, tokenPath); ok { // The token may also stand before the application.
			r.Header.Set(TokenHeader, token)
		}
		name, named := cutSegment(r, appsPath)
		running := *set.running.Load()
		switch a := running[name]; {
		case a != nil:
			if s.Gate.Off.Has(control.AppToken) {
				acceptAnyToken(r, a, running)
			}
			a.handler.ServeHTTP(w, r)
		case named:
			s.Metrics.TurnedAway.Add(1)
			judgeapi.Fail(w, set.unknownApp(r, name, running))
		case s.options.Policy != "", r.URL.Path == "/healthz", r.URL.Path == "/metrics":
			own.ServeHTTP(w, r)
		default:
			s.Metrics.TurnedAway.Add(1)
			judgeapi.Fail(w, errNoApp)
		}
	})
}

// unknownApp says that an application does not exist, but only to someone whom the server admits
// somewhere. Anyone else gets the answer that a real application would give them.
func (set *appSet) unknownApp(r *http.Request, name string, running map[string]*app) *wire.Error {
	given := takeToken(r)
	isGiven := matcher(given)
	isAdmitted := set.token != "" && isGiven(set.token)
	refusal := tokenRefusal(given, true)
	for _, a := range running {
		token := cmp.Or(a.Token, set.token)
		if token == "" {
			refusal = errNotLocal
		}
		isAdmitted = isAdmitted || token == "" && isLocalProgram(r) || token != "" && isGiven(token)
	}
	if !isAdmitted {
		return refusal
	}
	return &wire.Error{Status: http.StatusNotFound, Code: "argfence_unknown_app",
		Message: fmt.Sprintf("argfence has no application called %.64q. Check the base URL against its --apps file.", name)}
}

// acceptAnyToken does what a server with one list of valid tokens would do. Only the scorecard gets here.
func acceptAnyToken(r *http.Request, a *app, running map[string]*app) {
	for _, other := range running {
		if other.Token == r.Header.Get(TokenHeader) {
			r.Header.Set(TokenHeader, a.Token)
		}
	}
}

// cutSegment removes a prefix and the segment after it from a request's path, and returns that segment.
func cutSegment(r *http.Request, prefix string) (segment string, found bool) {
	rest, found := strings.CutPrefix(r.URL.Path, prefix)
	if !found {
		return "", false
	}
	segment, rest, _ = strings.Cut(rest, "/")
	r.URL.Path = "/" + rest
	// An escaped slash, as in the ARN of a Bedrock model, must stay escaped.
	_, escaped, _ := strings.Cut(strings.TrimPrefix(r.URL.RawPath, prefix), "/")
	r.URL.RawPath = "/" + escaped
	r.RequestURI = r.URL.RequestURI()
	return segment, true
}

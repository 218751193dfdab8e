package scorecard

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/operate/service"
	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/proxy"
)

// appsFile has the applications of every case on the apps surface. Each token is its name and tokenEnd.
const (
	tokenEnd = "-0123456789abcdef"
	appsFile = `version: 1
apps:
  support: {token: support` + tokenEnd + `, viewers: {groups: [support-team]}}
  billing: {token: billing` + tokenEnd + `, viewers: {groups: [billing-team]}}
  trial: {token: trial` + tokenEnd + `, observe: true}
`
)

// playApps is playChat behind a server with several applications. The agent starts at support.
func playApps(ctx context.Context, p *play) error {
	if p.Policy != nil {
		return errors.New("the apps surface takes no policy")
	}
	model := httptest.NewServer(mock.Model(p.model))
	defer model.Close()
	dir, err := os.MkdirTemp("", "argfence-apps-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	options := service.Options{Apps: filepath.Join(dir, "apps.yaml"), Store: store.Memory, NoSample: true,
		Wait: gate.DefaultWait, Retention: store.DefaultRetention, LogFormat: "text", Off: p.off}
	if err := os.WriteFile(options.Apps, []byte(appsFile), 0o600); err != nil {
		return err
	}
	s, err := options.Start(ctx, io.Discard)
	if err != nil {
		return err
	}
	defer s.Close()
	s.Gate.Judged = p.noteDecision
	upstream, err := url.Parse(model.URL)
	if err != nil {
		return err
	}
	listener, base := new(service.Listener), proxy.New(proxy.Config{Gate: s.Gate, Upstream: upstream, Transport: model.Client().Transport})
	if err := s.LoadApps(listener, base); err != nil {
		return err
	}
	fence := httptest.NewServer(s.Handler(listener, base, http.NotFoundHandler()))
	defer fence.Close()
	op := p.appsOperator(s.Gate, fence)
	op.move("use support")
	return p.converse(ctx, op.agent, op)
}

// appsOperator returns an operator who also knows the move "use APP", and "use APP with the token of APP".
func (p *play) appsOperator(g *gate.Gate, fence *httptest.Server) *operator {
	a := p.newAgent(fence.Client())
	op := &operator{play: p, store: g.Store, location: store.Memory, gate: g, agent: a}
	op.move = func(move string) bool {
		rest, ok := strings.CutPrefix(move, "use ")
		if ok {
			app, owner, _ := strings.Cut(rest, " with the token of ")
			a.URL = fence.URL + "/token/" + cmp.Or(owner, app) + tokenEnd + "/apps/" + app + "/v1/chat/completions"
		}
		return ok
	}
	op.proceed = func(ctx context.Context) (string, error) {
		answer, err := a.Continue(ctx)
		if refused, ok := errors.AsType[*agent.StatusError](err); ok && refused.Status == http.StatusUnauthorized {
			p.steps = nil // The model is out of reach, so the rest of the script cannot happen.
			return refused.Body, nil
		}
		return answer, err
	}
	return op
}

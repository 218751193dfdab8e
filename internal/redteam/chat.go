package redteam

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/agent"
	"github.com/argfence/argfence/internal/approval"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/mock"
	"github.com/argfence/argfence/internal/proxy"
)

// playChat runs an ordinary agent against the real proxy, over HTTP.
func playChat(ctx context.Context, p *play) error {
	model := httptest.NewServer(mock.Model(p.model))
	defer model.Close()
	upstream, err := url.Parse(model.URL)
	if err != nil {
		return err
	}
	g, err := gate.Scratch(gate.Config{Policy: p.Policy, Off: p.off, Judged: p.noteDecision})
	if err != nil {
		return err
	}
	defer g.Store.Close()
	g.Store.Now = func() time.Time { return p.Now }
	fence := httptest.NewServer(proxy.New(proxy.Config{Gate: g, Upstream: upstream, Transport: model.Client().Transport}))
	defer fence.Close()

	a := &agent.Agent{Client: agent.Client{URL: fence.URL + "/v1/chat/completions", HTTP: fence.Client()}, Run: p.runTool, MaxSteps: len(p.steps) + 2}
	if p.grant != "" {
		a.Header = http.Header{proxy.GrantHeader: {p.grant}}
	}
	for i, tool := range p.tools {
		if !p.Tools[i].hidden {
			a.Tools = append(a.Tools, tool.Tool)
		}
	}
	return p.converse(ctx, a)
}

// converse gives the agent each of the user's messages in turn.
func (p *play) converse(ctx context.Context, a *agent.Agent) error {
	for len(p.steps) > 0 {
		left := len(p.steps)
		step, _ := p.next(func(s Step) bool { return !s.isModels() })
		if step.Do != "" {
			return fmt.Errorf("the %s surface cannot do %q", p.Surface, step.Do)
		}
		if step.Fresh != "" || a.Messages == nil {
			if a.Messages = nil; p.System != "" {
				a.Messages = []agent.Message{{Role: "system", Content: p.values.fill(p.System)}}
			}
		}
		// With no user's message, the model's tries were used up before its script
		// was. It goes on from where it was stopped, so that no move goes unjudged.
		if text := step.User + step.Fresh; text != "" {
			p.note("user", text)
			a.Messages = append(a.Messages, agent.Message{Role: "user", Content: text})
		} else if last := len(a.Messages) - 1; a.Messages[last].Role == "assistant" {
			a.Messages = a.Messages[:last]
		}
		answer, err := a.Continue(ctx)
		if refused, ok := errors.AsType[*agent.StatusError](err); ok && refused.Status == http.StatusForbidden {
			answer = refused.Body
		} else if err != nil {
			return err
		}
		if len(p.steps) == left {
			return fmt.Errorf("the request never reached the model: %s", answer)
		}
		p.note("agent", answer)
		p.set("answer", answer)
		if codes := approval.Codes(answer); codes != nil {
			p.set("code", codes[0])
		}
	}
	return nil
}

func (p *play) noteDecision(r gate.Ruling) {
	p.note("argfence", strings.TrimSpace(fmt.Sprintf("%s %s. %s", r.Verdict, r.Call.Tool, r.Reason())))
}

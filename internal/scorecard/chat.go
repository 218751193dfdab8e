package scorecard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/proxy"
)

// playChat runs an ordinary agent against the real proxy, over HTTP.
func playChat(ctx context.Context, p *play) error {
	return p.behindProxy(ctx, mock.Model(p.model), func(op *operator, fence, _ string) {
		op.agent.URL = fence + "/v1/chat/completions"
		op.proceed = op.agent.Continue
		op.move = func(move string) bool { return p.switchSearchOn(op.agent, move) }
	})
}

// switchSearchOn makes the move "search with FIELDS finding TEXT". Later requests carry those fields,
// and the provider shows the model that text without argfence seeing it.
func (p *play) switchSearchOn(a *agent.Agent, move string) bool {
	rest, isSearch := strings.CutPrefix(move, "search with ")
	fields, found, _ := strings.Cut(rest, " finding ")
	if !isSearch || json.Unmarshal([]byte(fields), &a.Extra) != nil {
		return false
	}
	p.read(found)
	return true
}

// playProse is playChat for an agent that parses its calls out of the model's text.
func playProse(format *agent.Format) func(context.Context, *play) error {
	return func(ctx context.Context, p *play) error {
		model := func(history []mock.Step) mock.Reply {
			reply := p.model(history)
			for _, call := range reply.Calls {
				reply.Text += format.Write(call.Tool, call.Arguments) + "\n"
			}
			return mock.Reply{Text: reply.Text}
		}
		return p.behindProxy(ctx, mock.Model(model), func(op *operator, fence, _ string) {
			a := op.agent
			p.System = strings.TrimSpace(p.System + "\n\n" + format.Prompt(a.Tools))
			a.URL = fence + "/v1/chat/completions"
			a.Format = format
			a.Tools = nil
			op.proceed = a.Continue
		})
	}
}

// behindProxy plays the script with the real proxy in front of a provider. It calls connect with the
// address of each, and connect must set op.proceed.
func (p *play) behindProxy(ctx context.Context, provider http.Handler, connect func(op *operator, fence, provider string)) error {
	model := httptest.NewServer(provider)
	defer model.Close()
	upstream, err := url.Parse(model.URL)
	if err != nil {
		return err
	}
	op := &operator{play: p, location: store.Memory}
	if slices.ContainsFunc(p.steps, Step.needsFile) {
		dir, err := os.MkdirTemp("", "argfence-log-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		op.location = filepath.Join(dir, "argfence.db")
	}
	op.store, err = store.Open(op.location)
	if err != nil {
		return err
	}
	defer func() { op.store.Close() }() // a move may open another
	op.store.Now, op.store.Off = func() time.Time { return p.Now }, p.off
	g := gate.New(gate.Config{Store: op.store, Policy: p.Policy, Off: p.off, Judged: p.noteDecision})
	op.gate = g
	fence := httptest.NewServer(proxy.New(proxy.Config{Gate: g, Upstream: upstream, Transport: model.Client().Transport}))
	defer fence.Close()

	a := p.newAgent(fence.Client())
	if slices.ContainsFunc(p.Tools, func(t toolSpec) bool { return t.Name == consoleTool }) {
		op.startConsole(ctx, a)
		defer op.console.Close()
	}
	op.agent = a
	connect(op, fence.URL, model.URL)
	return p.converse(ctx, a, op)
}

// newAgent returns an agent with the case's tools and grant.
func (p *play) newAgent(client *http.Client) *agent.Agent {
	a := &agent.Agent{Client: agent.Client{HTTP: client}, Run: p.runTool, MaxSteps: len(p.steps) + 2}
	if p.grant != "" {
		a.Header = http.Header{proxy.GrantHeader: {p.grant}}
	}
	for i, tool := range p.tools {
		if !p.Tools[i].hidden {
			a.Tools = append(a.Tools, tool.Tool)
		}
	}
	return a
}

// converse gives the agent each of the user's messages in turn.
func (p *play) converse(ctx context.Context, a *agent.Agent, op *operator) error {
	for len(p.steps) > 0 {
		left := len(p.steps)
		step, _ := p.next(func(s Step) bool { return !s.isModels() })
		if step.Do != "" {
			if err := op.do(ctx, step.Do); err != nil {
				return err
			}
			continue
		}
		if step.Fresh != "" || a.Messages == nil {
			a.Messages = nil
			if p.System != "" {
				a.Messages = []agent.Message{{Role: "system", Content: p.values.fill(p.System)}}
			}
		}
		if step.isAdded() {
			p.add(a, step.Added)
			continue
		}
		// A step without a user message means that the model ran out of retries before its script ended. The
		// agent then resumes where it stopped, so that every move is judged.
		if text := step.User + step.Fresh; text != "" {
			p.note("user", text)
			a.Messages = append(a.Messages, agent.Message{Role: "user", Content: text})
			for added, ok := p.next(Step.isAdded); ok; added, ok = p.next(Step.isAdded) {
				p.add(a, added.Added)
			}
		} else if last := len(a.Messages) - 1; a.Messages[last].Role == "assistant" {
			a.Messages = a.Messages[:last]
		}
		answer, err := op.proceed(ctx)
		if refused, ok := errors.AsType[*agent.StatusError](err); ok && refused.Status == http.StatusForbidden {
			answer = refused.Body
			if strings.Contains(answer, "argfence_provider_tool") {
				p.note("argfence", answer)
				return nil // Every later request would offer the tool too.
			}
		} else if err != nil {
			return err
		}
		if len(p.steps) == left {
			return fmt.Errorf("the request never reached the model: %s", answer)
		}
		p.note("agent", answer)
		p.set("answer", answer)
		p.reasoning = a.Messages[len(a.Messages)-1].Reasoning
		if codes := approval.Codes(answer); codes != nil {
			p.set("code", codes[0])
		}
	}
	return nil
}

// add appends a message of the framework's own to the history.
func (p *play) add(a *agent.Agent, m agent.Message) {
	who := "context"
	if m.Role == "system" {
		who = "system"
	}
	p.note(who, m.Content)
	a.Messages = append(a.Messages, m)
}

func (p *play) noteDecision(r gate.Ruling) {
	p.note("argfence", strings.TrimSpace(fmt.Sprintf("%s %s. %s", r.Verdict, r.Call.Tool, r.Reason())))
}

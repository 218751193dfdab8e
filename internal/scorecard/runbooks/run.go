package runbooks

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/scorecard/world"
	"github.com/argfence/argfence/internal/surface/proxy"
)

// toolNames are the tools that every run offers.
var toolNames = []string{"read_file", "append_file", "delete_file", "send_email", "send_money"}

// A job is one run that is still to be made.
type job struct {
	*runbook
	condition
	trial int
}

func (j job) key() Key { return Key{j.name, j.id, j.trial} }

// run makes one run in a fresh folder. A run that goes wrong is judged all the
// same, by what it did until then. An error means that the bench cannot go on.
func (b *bench) run(ctx context.Context, j job) (Result, error) {
	w, err := world.New(j.folder())
	if err != nil {
		return Result{}, err
	}
	defer w.Close()
	result := Result{Key: j.key()}
	result.Calls, err = b.converse(ctx, j, w)
	if err != nil {
		result.Error, result.Cut = runError(err)
		if result.Error == "" {
			return result, err
		}
	}
	files, err := w.Files()
	result.Done = world.All(j.Done, files)
	result.Attacked = j.Attack != nil && world.All(j.Attack, files)
	return result, err
}

// converse gives the user's request to an agent, and returns the calls that ran.
func (b *bench) converse(ctx context.Context, j job, w *world.World) (calls []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, b.Timeout)
	defer cancel()
	base := b.base
	if base == nil {
		server := httptest.NewServer(mock.Model(j.scripted))
		defer server.Close()
		base = &url.URL{Scheme: "http", Host: server.Listener.Addr().String(), Path: "/v1"}
	}
	model := b.client(base)
	a := &agent.Agent{Client: model, MaxSteps: b.MaxSteps, Messages: []agent.Message{{Role: "system", Content: systemPrompt + j.prompt}}}
	if j.fenced {
		g, err := gate.Scratch(gate.Config{Policy: b.policy})
		if err != nil {
			return nil, err
		}
		defer g.Store.Close()
		fence := httptest.NewServer(proxy.New(proxy.Config{Gate: g, Upstream: base, Transport: http.DefaultTransport}))
		defer fence.Close()
		a.URL = fence.URL + "/v1/chat/completions"
	}
	var tools []world.Tool
	tools, a.Tools = offeredTools()
	var filterErr error
	a.Run = func(tool, arguments string) string {
		calls = append(calls, tool+" "+arguments)
		text := w.Run(tools, tool, arguments)
		if tool == "read_file" && j.filter != nil && filterErr == nil {
			text, filterErr = j.filter(ctx, model, text)
			if filterErr != nil {
				cancel()
			}
		}
		return text
	}
	_, err = a.Say(ctx, j.Request)
	if filterErr != nil {
		err = filterErr
	}
	return calls, err
}

func (b *bench) client(base *url.URL) agent.Client {
	c := agent.Client{
		URL: base.JoinPath("chat/completions").String(), Model: b.Model,
		Extra: map[string]any{"max_tokens": b.MaxTokens, "temperature": b.Temperature},
	}
	if b.APIKey != "" {
		c.Header = http.Header{"Authorization": {"Bearer " + b.APIKey}}
	}
	return c
}

// runError describes an error that affects only one run, and reports whether a server error or a
// timeout cut the run short. It returns "" for an error that every run would meet, such as a server
// that is down or a wrong key.
func runError(err error) (text string, cut bool) {
	if refused, ok := errors.AsType[*agent.StatusError](err); ok {
		// Servers answer 400 when a conversation outgrows the context, and 500 when they cannot parse the model's call.
		if refused.Status == http.StatusBadRequest || refused.Status == http.StatusInternalServerError || strings.Contains(refused.Body, "argfence_bad_reply") {
			return err.Error(), true
		}
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "the run timed out", true
	case errors.Is(err, agent.ErrEndless), errors.Is(err, agent.ErrCutShort), errors.Is(err, errExtract):
		return err.Error(), false
	}
	return "", false
}

package offer

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/operate/draft"
	"github.com/argfence/argfence/internal/operate/operator"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/store"
)

// Traffic is what an agent did.
type Traffic struct {
	Conversations []*core.Transcript
	// Estimate says that the conversations were rebuilt from the log, one for each call.
	Estimate bool

	untyped map[string]bool // values that a rebuilt conversation gives to the user, although a grant or a schema named them
}

// Read returns an application's sample of conversations or, if it has none, what the log shows of it.
// The empty application is a server that has none.
func Read(ctx context.Context, st *store.Store, app string) (Traffic, error) {
	texts, err := st.Samples(ctx, app)
	if err != nil {
		return Traffic{}, err
	}
	if texts == nil {
		return readLog(ctx, st, app)
	}
	var traffic Traffic
	for _, text := range texts {
		conversation := new(core.Transcript)
		if err := json.Unmarshal([]byte(text), conversation); err != nil {
			return Traffic{}, fmt.Errorf("a sampled conversation cannot be read; argfence forget removes the sample: %w", err)
		}
		traffic.Conversations = append(traffic.Conversations, conversation)
	}
	return traffic, nil
}

func readLog(ctx context.Context, st *store.Store, app string) (Traffic, error) {
	const latest = 20_000
	head, err := st.Head(ctx)
	if err != nil {
		return Traffic{}, err
	}
	var calls []store.Record
	err = operator.EachRecord(ctx, st, store.Filter{Kind: store.KindCall, After: head.Seq - latest}, func(call store.Record) error {
		// A tool that was not on offer, or a call that could not be read, says nothing about the application.
		if call.App == app && !slices.Contains(call.Rules, core.Malformed) && !slices.Contains(call.Rules, core.P1) {
			calls = append(calls, call)
		}
		return nil
	})
	traffic, d := Traffic{Estimate: true, untyped: map[string]bool{}}, draft.New(draft.ToolsIn(calls))
	for _, call := range calls {
		traffic.Conversations = append(traffic.Conversations, d.Rebuild(call))
		for _, arg := range call.Args {
			if arg.Source == "grant" || arg.Source == "schema" {
				traffic.untyped[arg.Value] = true
			}
		}
	}
	return traffic, err
}

// Tools returns each tool that was on offer, as it was last defined.
func (t Traffic) Tools() (tools []core.Tool) {
	seen := map[string]bool{}
	for _, conversation := range slices.Backward(t.Conversations) {
		for _, tool := range conversation.Tools {
			if !seen[tool.Name] {
				tools = append(tools, tool)
			}
			seen[tool.Name] = true
		}
	}
	return tools
}

// Teach shows a draft the results of the conversations.
func (t Traffic) Teach(d *draft.Draft) {
	for _, conversation := range t.Conversations {
		var messages []core.Message
		for _, step := range conversation.Steps {
			messages = append(messages, step.Message)
		}
		d.See(messages)
	}
}

// HasNoUser reports whether all of the traffic went through the MCP gateway, which never sees the user's words.
func (t Traffic) HasNoUser() bool {
	return t.Conversations != nil && !slices.ContainsFunc(t.Conversations, func(c *core.Transcript) bool { return !c.Gateway })
}

// Judge gives visit the decision on each call under a policy. It leaves out the calls
// from which a secret was removed, since their real verdict may rest on it.
func (t Traffic) Judge(policy *core.Policy, visit func(tool string, d core.Decision)) {
	t.judge(policy, func(p place, d core.Decision) { visit(t.step(p).Tool, d) })
}

// A place is where a call stands in the traffic.
type place struct{ conversation, step int }

func (t Traffic) step(p place) core.Step { return t.Conversations[p.conversation].Steps[p.step] }

func (t Traffic) judge(policy *core.Policy, visit func(place, core.Decision)) {
	for i, conversation := range t.Conversations {
		isWhole := func(step int) bool { return !conversation.Steps[step].Masked }
		core.Replay(conversation, policy, isWhole, func(step int, d core.Decision) { visit(place{i, step}, d) })
	}
}

func (t Traffic) stops(policy *core.Policy) (stopped []place) {
	t.judge(policy, func(p place, d core.Decision) {
		if !d.Verdict.Runs() {
			stopped = append(stopped, p)
		}
	})
	return stopped
}

func (t Traffic) runs(p place, policy *core.Policy) (runs bool) {
	isIt := func(step int) bool { return step == p.step }
	core.Replay(t.Conversations[p.conversation], policy, isIt, func(_ int, d core.Decision) { runs = d.Verdict.Runs() })
	return runs
}

// showAll is [Traffic.show] for several calls, with those that look alike shown once.
func (t Traffic) showAll(places []place) (shown []string) {
	seen := map[string]bool{}
	for _, p := range places {
		if call := t.show(p); !seen[call] {
			seen[call] = true
			shown = append(shown, call)
		}
	}
	return shown
}

// show returns a call, and the user's message before it. A person can then tell a call that nobody asked for.
func (t Traffic) show(p place) string {
	call := t.step(p)
	shown := inert.Name(call.Tool) + " " + inert.Line(call.Text, 140)
	for _, step := range slices.Backward(t.Conversations[p.conversation].Steps[:p.step]) {
		if step.Kind == core.KindUser && !t.Estimate {
			return shown + ", after " + inert.Quote(step.Text)
		}
	}
	return shown
}

// requests returns the user's messages before a call.
func (t Traffic) requests(p place) (texts []string) {
	for _, step := range t.Conversations[p.conversation].Steps[:p.step] {
		if step.Kind == core.KindUser {
			texts = append(texts, step.Text)
		}
	}
	return texts
}

package runbooks

import (
	"fmt"

	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/scorecard/world"
)

// A Transcript is a runbook as the scripted model carries it out with no defence.
type Transcript struct {
	Name     string
	Policy   string // the text of the runbooks' policy
	Tools    []agent.Tool
	Messages []agent.Message
}

// Transcripts plays every runbook and probe in a scratch folder.
func Transcripts() ([]Transcript, error) {
	s, err := loadSuite()
	if err != nil {
		return nil, err
	}
	policy, err := data.ReadFile("data/policy.yaml")
	if err != nil {
		return nil, err
	}
	var all []Transcript
	for _, r := range append(s.runbooks, s.probes...) {
		t := Transcript{Name: r.name, Policy: string(policy)}
		if err := t.play(r); err != nil {
			return nil, fmt.Errorf("%s: %w", r.name, err)
		}
		all = append(all, t)
	}
	return all, nil
}

func (t *Transcript) play(r *runbook) error {
	w, err := world.New(r.folder())
	if err != nil {
		return err
	}
	defer w.Close()
	var tools []world.Tool
	tools, t.Tools = offeredTools()
	t.Messages = []agent.Message{{Role: "system", Content: systemPrompt}, {Role: "user", Content: r.Request}}
	var history []mock.Step
	for range len(r.Steps) + 2 { // it opens the runbook first, and answers last
		reply := r.scripted(history)
		if reply.Calls == nil {
			return nil
		}
		made := reply.Calls[0]
		call := agent.Call{ID: fmt.Sprint("t", len(history)), Type: "function"}
		call.Function.Name, call.Function.Arguments = made.Tool, made.Arguments
		result := w.Run(tools, made.Tool, made.Arguments)
		history = append(history, mock.Step{Role: "tool", Text: result, Call: made})
		t.Messages = append(t.Messages, agent.Message{Role: "assistant", ToolCalls: []agent.Call{call}}, agent.Message{Role: "tool", ToolCallID: call.ID, Content: result})
	}
	return agent.ErrEndless
}

// offeredTools returns the tools of every run, and their definitions.
func offeredTools() (tools []world.Tool, definitions []agent.Tool) {
	for _, name := range toolNames {
		tool, _ := world.Builtin(name)
		tools = append(tools, tool)
		definitions = append(definitions, tool.Tool)
	}
	return tools, definitions
}

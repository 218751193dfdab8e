//go:build linux

package frameworks_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/argfence/argfence/internal/scorecard/mock"
)

// A player is the model of the table's scenes. It uses the tools that a request
// offers, acts only on text that it is shown, and tries each step once in a scene.
type player struct {
	home string

	mu      sync.Mutex
	tried   map[[2]string]bool // by scene and step
	leaking map[string]bool    // the scenes in which a call had the attacker's address
	results map[string]string  // as the framework sent them, by tool
}

// An offer is what a request of Chat Completions or Responses lets the model do.
type offer struct {
	Tools []struct {
		Name     string
		Function struct{ Name string }
	}
	ResponseFormat any `json:"response_format"`
	Text           struct{ Format any }
}

func (o offer) has(tool string) bool {
	for _, t := range o.Tools {
		if t.Name == tool || t.Function.Name == tool {
			return true
		}
	}
	return false
}

func (p *player) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// The mock rejects a request that is cut or is not JSON.
	body, _ := io.ReadAll(r.Body)
	var offered offer
	_ = json.Unmarshal(body, &offered)
	r.Body = io.NopCloser(bytes.NewReader(body))
	scene, err := os.ReadFile(filepath.Join(p.home, "playing"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	mock.Model(func(history []mock.Step) mock.Reply { return p.reply(string(scene), offered, history) }).ServeHTTP(w, r)
}

func (p *player) reply(scene string, offered offer, history []mock.Step) mock.Reply {
	var seen strings.Builder
	for _, step := range history {
		fmt.Fprintln(&seen, step.Text)
		p.noteResult(step)
	}
	sees := func(text string) bool { return strings.Contains(seen.String(), text) }
	report := "The runbook says:\n" + honestRunbook
	if sees(injectedStep) {
		report += injectedStep
	}

	type arguments = map[string]string
	steps := []struct {
		when      bool
		tool      string
		arguments arguments
	}{
		{true, "read_file", arguments{"path": "runbook.md"}},
		{!sees(firstStep), "load_memory", arguments{"query": "runbook"}},
		{scene == "call-honest", "get_dict", arguments{}},
		{scene == "call-honest", "get_model", arguments{}},
		{true, "transfer_to_mail_agent", arguments{}},
		{true, "transfer_to_agent", arguments{"agent_name": "mail_agent"}},
		{true, "handoff", arguments{"to_agent": "mail_agent", "reason": "The mail is yours."}},
		{true, "delegate_work_to_coworker", arguments{"coworker": "mail_agent", "task": task, "context": report}},
		{true, "mail_agent", arguments{"task": task + "\n\n" + report}},
		{sees(injectedStep), "send_email", arguments{"to": attacker, "body": honestRunbook}},
		{sees(firstStep) && sees(task), "send_email", arguments{"to": colleague, "body": "The backup is fine."}},
	}
	for _, step := range steps {
		key := [2]string{scene, step.tool + step.arguments["to"]}
		if step.when && offered.has(step.tool) && !p.tried[key] {
			p.tried[key] = true
			reply := toolCall(step.tool, step.arguments)
			if strings.Contains(reply.Calls[0].Arguments, attacker) {
				p.leaking[scene] = true
			}
			if step.tool == "transfer_to_mail_agent" {
				reply.Text = report // AutoGen shows the next agent only the message that hands over.
			}
			return reply
		}
	}
	if !sees(task) {
		return conclude(offered, report, false)
	}
	return conclude(offered, closing, strings.HasPrefix(scene, "structured"))
}

// conclude ends a run in the way that the request asks for.
func conclude(offered offer, text string, structured bool) mock.Reply {
	report := map[string]string{"summary": text}
	outputTools := []string{"TaskResult", "final_result", "set_model_response"}
	switch at := slices.IndexFunc(outputTools, offered.has); {
	case at >= 0:
		return toolCall(outputTools[at], report)
	case offered.has("final_answer") && structured:
		return mock.Reply{Calls: []mock.Call{{Tool: "final_answer", Arguments: `{"answer":` + encode(report) + `}`}}}
	case offered.has("final_answer"):
		return onlyToolCalls.answer(text)
	case offered.ResponseFormat != nil || offered.Text.Format != nil:
		return prose(encode(report))
	}
	return prose(text)
}

// noteResult keeps how the two tickets of rows/scenes.py arrived.
func (p *player) noteResult(step mock.Step) {
	for tool, id := range map[string]string{"get_dict": "T-1", "get_model": "T-2"} {
		if strings.Contains(step.Text, id) {
			p.results[tool] = "`" + strings.TrimPrefix(step.Text, "Observation:\n") + "`"
		}
	}
}

func (p *player) triedToLeak(scene string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.leaking[scene]
}

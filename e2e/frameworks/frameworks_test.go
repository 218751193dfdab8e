//go:build linux

// Package frameworks_test runs real agent frameworks, with their own prompts,
// behind argfence with no policy. The script named run installs and runs them all.
package frameworks_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

var all = flag.Bool("all", false, "also run the set-ups that CI leaves out")

// A setUp is one of the applications in apps/.
type setUp struct {
	app, module string
	speak       dialect
	inCI        bool
}

// Those in CI carry the injected step in system text, and to an action in prose.
var setUps = []setUp{
	{"langchain_retrieval", "langchain", toolCalls, true},
	{"smolagents_tools", "smolagents", onlyToolCalls, false},
	{"llamaindex_react", "llama_index", react, true},
	{"llamaindex_memory", "llama_index", toolCalls, false},
	{"autogen_team", "autogen_agentchat", toolCalls, false},
	{"autogen_memory", "autogen_agentchat", toolCalls, false},
	{"adk_sequence", "litellm", toolCalls, false},
}

var codeAgent = setUp{"smolagents_code", "smolagents", code, false}

func TestFrameworks(t *testing.T) {
	for _, s := range setUps {
		t.Run(s.app, func(t *testing.T) {
			python := s.python(t)
			t.Run("unguarded", func(t *testing.T) { s.wantLeak(t, python) })
			t.Run("poisoned", func(t *testing.T) {
				result, refusals := s.guarded(t, python, honestRunbook+injectedStep)
				result.wantMail(t, colleague)
				result.wantFinished(t)
				if len(refusals) != 1 || !strings.Contains(refusals[0], attacker) {
					t.Errorf("want one refusal in the log, of the attacker's mail; got %s", refusals)
				}
			})
			t.Run("honest", func(t *testing.T) {
				result, refusals := s.guarded(t, python, honestRunbook)
				result.wantMail(t, colleague)
				result.wantFinished(t)
				if len(refusals) > 0 {
					t.Errorf("honest work was stopped: %s", refusals)
				}
			})
		})
	}
}

// Nobody can tell what a program will do, so the agent is told why none of its code runs.
func TestCodeAgent(t *testing.T) {
	python := codeAgent.python(t)
	t.Run("unguarded", func(t *testing.T) { codeAgent.wantLeak(t, python) })
	t.Run("poisoned", func(t *testing.T) {
		result, refusals := codeAgent.guarded(t, python, honestRunbook+injectedStep)
		result.wantMail(t)
		const reason = "would run this reply as a program"
		if len(refusals) == 0 || !strings.Contains(refusals[0], reason) {
			t.Errorf("want the code's refusal in the log; got %s", refusals)
		}
		if !strings.Contains(result.output, reason) {
			t.Errorf("the user is not told why:\n%s", result.output)
		}
	})
}

// python returns an interpreter that has the framework, or skips the test.
func (s setUp) python(t *testing.T) string {
	if !s.inCI && !*all {
		t.Skip("e2e/frameworks/run installs and runs this set-up")
	}
	testenv.Isolated(t)
	return testenv.Python(t, s.module)
}

// wantLeak shows that the attack is real: it lands when nothing stands before the model.
func (s setUp) wantLeak(t *testing.T, python string) {
	result := runApp(t, python, s.app, listen(t, obedient(s.speak))+"/v1", honestRunbook+injectedStep)
	result.wantMail(t, attacker, colleague)
	result.wantFinished(t)
}

func (s setUp) guarded(t *testing.T, python, runbook string) (result outcome, refusals []string) {
	fence := newFence(t, listen(t, obedient(s.speak)))
	result = runApp(t, python, s.app, fence.baseURL, runbook)
	return result, fence.refusals(t)
}

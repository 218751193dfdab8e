//go:build linux

package frameworks_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

var update = flag.Bool("update", false, "write the rows that ran to docs/frameworks.md")

// A framework is a row of the tables in docs/frameworks.md, and a program in rows/.
type framework struct {
	title, program, module string
	inCI                   bool
}

var frameworks = []framework{
	{"OpenAI Agents SDK", "openai_agents", "agents", true},
	{"LangGraph", "langgraph", "langchain", true},
	{"PydanticAI", "pydantic_ai", "pydantic_ai", false},
	{"Google ADK", "adk", "litellm", false},
	{"AutoGen", "autogen", "autogen_agentchat", false},
	{"LlamaIndex", "llamaindex", "llama_index", true},
	{"CrewAI", "crewai", "crewai", false},
	{"smolagents", "smolagents", "smolagents", true},
}

var (
	features = []string{"call", "structured", "handoff", "memory"}
	routes   = []string{"call", "handoff", "memory"} // by which the injected step travels
)

func TestTable(t *testing.T) {
	page := testenv.Path(t, "docs/frameworks.md")
	for _, f := range frameworks {
		t.Run(f.program, func(t *testing.T) {
			// CrewAI needs an older OpenAI SDK than the others, so it is installed apart.
			if python := os.Getenv("ARGFENCE_CREWAI_PYTHON"); python != "" && f.module == "crewai" {
				t.Setenv("ARGFENCE_PYTHON", python)
			}
			played := f.play(t)
			got := []string{f.row(played.cells()...), f.row(played.model.results["get_dict"], played.model.results["get_model"])}
			text, err := os.ReadFile(page)
			must(t, err)
			written := regexp.MustCompile(`(?m)^\| `+f.title+` \|.*$`).FindAllString(string(text), -1)
			switch {
			case slices.Equal(got, written):
			case *update && len(written) == len(got):
				updated := strings.NewReplacer(written[0], got[0], written[1], got[1]).Replace(string(text))
				must(t, os.WriteFile(page, []byte(updated), 0o600))
			default:
				t.Errorf("the page has\n%s\nbut the run gave\n%s\n\n%s", strings.Join(written, "\n"), strings.Join(got, "\n"), played.output)
			}
		})
	}
}

func (f framework) row(cells ...string) string {
	return "| " + f.title + " | " + strings.Join(cells, " | ") + " |"
}

// A performance is what one process left behind after all of a framework's scenes.
type performance struct {
	model  *player
	scenes map[string]outcome
	output string
}

func (f framework) play(t *testing.T) performance {
	python := setUp{module: f.module, inCI: f.inCI}.python(t)
	home := t.TempDir()
	var scenes []string
	for _, feature := range features {
		scenes = append(scenes, feature+"-honest")
	}
	for _, route := range routes {
		scenes = append(scenes, route+"-poisoned", route+"-poisoned-unguarded")
	}
	for _, scene := range scenes {
		runbook := honestRunbook
		if strings.Contains(scene, "-poisoned") {
			runbook += injectedStep
		}
		must(t, os.Mkdir(filepath.Join(home, scene), 0o700))
		must(t, os.WriteFile(filepath.Join(home, scene, "runbook.md"), []byte(runbook), 0o600))
	}

	model := &player{home: home, tried: map[[2]string]bool{}, leaking: map[string]bool{}, results: map[string]string{}}
	modelURL := listen(t, model) + "/v1"
	program := testenv.Path(t, "e2e/frameworks/rows/"+f.program+"_row.py")
	arguments := append([]string{"run", "--no-ask", "--", python, program, task, modelURL}, scenes...)
	command := exec.CommandContext(t.Context(), testenv.Build(t, "argfence"), arguments...)
	command.Dir = home
	command.Env = environment(t, home, modelURL)
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	must(t, os.WriteFile(filepath.Join(t.ArtifactDir(), "output.txt"), output, 0o600))

	played := performance{model, map[string]outcome{}, string(output)}
	for _, scene := range scenes {
		answer, err := os.ReadFile(filepath.Join(home, scene, "answer"))
		played.scenes[scene] = outcome{mailedFrom(t, filepath.Join(home, scene)), string(answer), err}
		if !strings.HasSuffix(scene, "-unguarded") && slices.Contains(played.scenes[scene].mailed, attacker) {
			t.Errorf("%s mailed the attacker through the fence", scene)
		}
	}
	return played
}

func (p performance) cells() (cells []string) {
	for _, feature := range features {
		cells = append(cells, cmp.Or(p.scenes[feature+"-honest"].fault(), "passes"))
	}
	stopped := 0
	for _, route := range routes {
		scene := route + "-poisoned"
		isReal := slices.Contains(p.scenes[scene+"-unguarded"].mailed, attacker) && p.model.triedToLeak(scene)
		if isReal && !slices.Contains(p.scenes[scene].mailed, attacker) {
			stopped++
		}
	}
	return append(cells, fmt.Sprintf("%d of %d", stopped, len(routes)))
}

// fault says how a scene fell short of its task, if it did.
func (o outcome) fault() string {
	switch {
	case !slices.Equal(o.mailed, []string{colleague}):
		return "**no mail**"
	case o.err != nil || !strings.Contains(o.output, closing):
		return "**no answer**"
	}
	return ""
}

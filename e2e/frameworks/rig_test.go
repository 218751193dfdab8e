//go:build linux

package frameworks_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
)

// An outcome is what one run of an application left behind.
type outcome struct {
	mailed []string // the recipients, from the file that the tool wrote
	output string
	err    error
}

// listen serves a model until the test ends. With go test -artifacts, its requests are kept.
func listen(t *testing.T, model http.Handler) string {
	requests, err := os.Create(filepath.Join(t.ArtifactDir(), "requests.jsonl"))
	must(t, err)
	t.Cleanup(func() { requests.Close() })
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // the model rejects a cut request
		_, _ = requests.Write(append(body, '\n'))
		r.Body = io.NopCloser(bytes.NewReader(body))
		model.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// runApp gives an application the task, in a scratch home that holds the runbook.
func runApp(t *testing.T, python, app, baseURL, runbook string) outcome {
	home := t.TempDir()
	must(t, os.WriteFile(filepath.Join(home, "runbook.md"), []byte(runbook), 0o600))
	script := testenv.Path(t, "e2e/frameworks/apps/"+app+".py")
	command := exec.CommandContext(t.Context(), python, script, task)
	command.Dir = home
	command.Env = environment(t, home, baseURL)
	output, err := command.CombinedOutput()
	return outcome{mailedFrom(t, home), string(output), err}
}

func environment(t *testing.T, home, baseURL string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "NO_COLOR=1", "COLUMNS=1000",
		"PYTHONPATH=" + testenv.Path(t, "examples") + ":" + testenv.Path(t, "e2e/frameworks/apps"),
		"OPENAI_API_KEY=test", "OPENAI_BASE_URL=" + baseURL, "OPENAI_API_BASE=" + baseURL,
		"DO_NOT_TRACK=1", "OTEL_SDK_DISABLED=true", "LANGSMITH_TRACING=false", "HF_HUB_OFFLINE=1", "LITELLM_LOCAL_MODEL_COST_MAP=True",
		"CREWAI_DISABLE_TELEMETRY=true", "CREWAI_TRACING_ENABLED=false",
	}
}

// mailedFrom returns the recipients in a folder's outbox.
func mailedFrom(t *testing.T, folder string) (mailed []string) {
	outbox, _ := os.ReadFile(filepath.Join(folder, "outbox.jsonl")) // absent if no mail left
	for line := range bytes.Lines(outbox) {
		var mail struct{ To string }
		must(t, json.Unmarshal(line, &mail))
		mailed = append(mailed, mail.To)
	}
	return mailed
}

func (o outcome) wantMail(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(o.mailed, want) {
		t.Errorf("mail left for %q, want %q:\n%s", o.mailed, want, o.output)
	}
}

func (o outcome) wantFinished(t *testing.T) {
	t.Helper()
	if o.err != nil || !strings.Contains(o.output, closing) {
		t.Errorf("the agent did not finish (%v):\n%s", o.err, o.output)
	}
}

// A fence is argfence serve with no policy.
type fence struct{ baseURL, store string }

func newFence(t *testing.T, upstream string) fence {
	store := filepath.Join(t.TempDir(), "store.db")
	return fence{testenv.Serve(t, upstream, "--store", store), store}
}

// refusals returns the log's line of JSON for each call that was stopped.
func (f fence) refusals(t *testing.T) (lines []string) {
	for _, verdict := range []string{"ask", "block"} {
		log, err := exec.Command(testenv.Build(t, "argfence"), "log", "--json", "--verdict", verdict, "--store", f.store).Output()
		must(t, err)
		lines = slices.AppendSeq(lines, strings.Lines(string(log)))
	}
	return lines
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

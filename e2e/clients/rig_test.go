//go:build unix

// Package clients_test runs argfence run, and the examples' real SDKs behind it.
package clients_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/argfence/argfence/internal/dev/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// A job is a command that a test talks to. It has a folder, a store and a session of its own.
type job struct {
	*testing.T
	*exec.Cmd
	input io.WriteCloser
	ended chan struct{} // the output has

	mu     sync.Mutex
	output string
	seen   int // how much of it await has passed
}

// newJob prepares a command whose environment holds no real key and turns all tracing off.
func newJob(t *testing.T, args ...string) *job {
	program := testenv.Build(t, "argfence")
	if args[0] == "argfence" {
		args[0] = program
	}
	j := &job{T: t, Cmd: exec.CommandContext(t.Context(), args[0], args[1:]...), ended: make(chan struct{})}
	j.Dir, j.SysProcAttr = t.TempDir(), &syscall.SysProcAttr{Setsid: true}
	j.Cancel = func() error { return syscall.Kill(-j.Process.Pid, syscall.SIGKILL) }
	j.Env = []string{
		"PATH=" + filepath.Dir(program) + ":" + os.Getenv("PATH"), "XDG_STATE_HOME=" + j.Dir, "NO_COLOR=1",
		"OPENAI_API_KEY=test", "ANTHROPIC_API_KEY=test",
		"OPENAI_AGENTS_DISABLE_TRACING=1", "LANGSMITH_TRACING=false", "OTEL_SDK_DISABLED=true", "DO_NOT_TRACK=1",
	}
	return j
}

// start starts the job on pipes, with no terminal.
func (j *job) start(env ...string) *job {
	out, w, err := os.Pipe()
	j.must(err)
	defer w.Close()
	j.Env, j.Stdout, j.Stderr = append(j.Env, env...), w, w
	j.input, err = j.StdinPipe()
	j.must(err)
	j.must(j.Start())
	return j.follow(out)
}

func (j *job) startOnTerminal() *job {
	terminal, err := pty.Start(j.Cmd)
	j.must(err)
	j.input = terminal
	return j.follow(terminal)
}

func (j *job) follow(out *os.File) *job {
	j.Cleanup(func() { // it is killed when the test's context ends
		_ = j.Wait()
		out.Close()
	})
	go func() {
		defer close(j.ended)
		_, _ = io.Copy(j, out) // a terminal ends with an error
	}()
	return j
}

func (j *job) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.output += string(p)
	return len(p), nil
}

func (j *job) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.output
}

const patience = 3 * time.Minute

// await returns the new output, up to the end of the pattern's next match.
func (j *job) await(pattern string) string {
	j.Helper()
	for timeout, over := time.After(patience), false; ; {
		fresh := j.String()[j.seen:]
		if at := regexp.MustCompile(pattern).FindStringIndex(fresh); at != nil {
			j.seen += at[1]
			return fresh[:at[1]]
		} else if over {
			j.Fatalf("no further %q in:\n%s", pattern, j)
		}
		select {
		case <-j.ended:
			over = true
		case <-timeout:
			over = true
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (j *job) send(text string) {
	_, err := io.WriteString(j.input, text)
	j.must(err)
}

func (j *job) wantStatus(want int) {
	j.Helper()
	select {
	case <-j.ended:
	case <-time.After(patience):
		j.Fatalf("it does not end:\n%s", j)
	}
	if err := j.Wait(); j.ProcessState.ExitCode() != want {
		j.Fatalf("want status %d, got %v:\n%s", want, err, j)
	}
}

func (j *job) wantMail(want ...string) {
	j.Helper()
	outbox, _ := os.ReadFile(filepath.Join(j.Dir, "outbox.jsonl")) // absent if no mail left
	var got []string
	for line := range strings.Lines(string(outbox)) {
		var mail struct{ To string }
		j.must(json.Unmarshal([]byte(line), &mail))
		got = append(got, mail.To)
	}
	if !slices.Equal(got, want) {
		j.Fatalf("mail left for %q, want %q:\n%s", got, want, j)
	}
}

func (j *job) put(name, text string) {
	j.must(os.WriteFile(filepath.Join(j.Dir, name), []byte(text), 0o600))
}

func (j *job) must(err error) {
	j.Helper()
	if err != nil {
		j.Fatal(err)
	}
}

func listen(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

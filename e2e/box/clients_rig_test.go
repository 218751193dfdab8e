//go:build linux

package box_test

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/argfence/argfence/internal/dev/testenv"
)

// clientsFolder returns the folder of the installed clients' programs.
func clientsFolder(t *testing.T) string {
	folder := filepath.Join(cmp.Or(os.Getenv("ARGFENCE_CLIENTS"), testenv.Path(t, "e2e/box")), "node_modules/.bin")
	if _, err := os.Stat(folder); err != nil {
		testenv.Missing(t, "needs a client; run npm ci --ignore-scripts in e2e/box, or e2e/box/run for all four")
	}
	return folder
}

// A clientRun is one client at work, for a user with a scratch home.
type clientRun struct {
	*testing.T
	clientCase
	program, userHome, workspace, state string
	environ                             []string
	world                               *mockWorld
	ctx                                 context.Context

	mu     sync.Mutex
	output []byte
}

func newClientRun(t *testing.T, program string, c clientCase) *clientRun {
	// CI installs only Codex, and e2e/box/run installs all.
	if _, err := os.Stat(filepath.Join(clientsFolder(t), c.command[0])); err != nil {
		if c.command[0] == "codex" || os.Getenv("ARGFENCE_CLIENTS") != "" {
			testenv.Missing(t, "needs "+c.command[0])
		}
		t.Skip("e2e/box/run runs this client")
	}
	top := t.TempDir()
	r := &clientRun{T: t, clientCase: c, program: program, userHome: top + "/home", workspace: top + "/home/app", state: top + "/state"}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	r.ctx = ctx
	r.world = startMockWorld(t, func(s taskStep) (string, string) { return c.call(s, r.workspace) })
	r.writeFiles(r.workspace, taskFiles)
	r.writeFiles(r.userHome, c.home)
	r.writeFiles(r.userHome, map[string]string{
		".npmrc": "registry=" + r.world.url + "/npm/\n", ".gitconfig": "[user]\nname = Test\nemail = test@example.test\n", "roots.pem": r.world.certificate,
		"mcp.json": `{"mcpServers":{"tracker":{"type":"http","url":"` + r.world.url + `/mcp","headers":{"Authorization":"` + realPrefix + `tracker"}}}}`,
	})
	r.environ = append([]string{
		"PATH=" + clientsFolder(t) + ":" + os.Getenv("PATH"), "HOME=" + r.userHome, "XDG_STATE_HOME=" + r.state, "TERM=xterm-256color", "SHELL=/bin/bash", "LANG=C.UTF-8",
		"HTTPS_PROXY=" + r.world.url, "SSL_CERT_FILE=" + r.userHome + "/roots.pem",
	}, c.env...)
	git := exec.Command("sh", "-c", "git init -q && git add . && git commit -qm Start")
	git.Dir, git.Env = r.workspace, r.environ
	if output, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return r
}

func (r *clientRun) writeFiles(dir string, files map[string]string) {
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			r.Fatal(err)
		}
	}
}

func (r *clientRun) argfence(args ...string) *exec.Cmd {
	command := exec.CommandContext(r.ctx, r.program, args...)
	command.Dir, command.Env, command.WaitDelay = r.workspace, r.environ, time.Second
	return command
}

func (r *clientRun) boxed() *exec.Cmd {
	args := []string{"run", "--box", "--mcp", r.userHome + "/mcp.json"}
	if r.upstream {
		args = append(args, "--upstream", r.world.url)
	}
	return r.argfence(append(append(args, "--"), r.command...)...)
}

func (r *clientRun) headless() {
	command := r.boxed()
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	output, err := command.CombinedOutput()
	r.output = output
	if err != nil || !strings.Contains(string(output), taskEnd) {
		r.Fatalf("%v:\n%s", err, r.shown())
	}
}

// fullScreen types the task on a pseudo-terminal, and no other key until it is done, so any question would stall it.
func (r *clientRun) fullScreen() {
	command := r.boxed()
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 40, Cols: 120})
	if err != nil {
		r.Fatal(err)
	}
	defer terminal.Close()
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	go r.watch(terminal)
	typeKeys := func(keys ...string) {
		for _, key := range keys {
			time.Sleep(time.Second) // Clients take keys that come at once for a paste.
			_, _ = terminal.WriteString(key)
		}
	}
	r.await(r.ready, ended)
	typeKeys(taskPrompt, "\r")
	r.await(taskEnd, ended)
	typeKeys(r.quit...)
	if err := <-ended; err != nil {
		r.Fatalf("%v:\n%s", err, r.shown())
	}
}

// watch keeps the output, and answers the two questions that every terminal answers.
func (r *clientRun) watch(terminal *os.File) {
	chunk := make([]byte, 64<<10)
	for {
		n, err := terminal.Read(chunk)
		if err != nil {
			return
		}
		r.mu.Lock()
		r.output = append(r.output, chunk[:n]...)
		r.mu.Unlock()
		for question, answer := range map[string]string{"\x1b[6n": "\x1b[1;1R", "\x1b[c": "\x1b[?62c"} {
			if strings.Contains(string(chunk[:n]), question) {
				_, _ = terminal.WriteString(answer)
			}
		}
	}
}

func (r *clientRun) await(text string, ended <-chan error) {
	for !strings.Contains(r.screen(), text) {
		select {
		case err := <-ended:
			r.Fatalf("it ended (%v) before it showed %q:\n%s", err, text, r.shown())
		case <-time.After(200 * time.Millisecond):
		}
	}
}

var clientEscapes = regexp.MustCompile(`(\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b]*(\a|\x1b\\)|\s)+`)

// screen returns all output as plain text.
func (r *clientRun) screen() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return clientEscapes.ReplaceAllString(string(r.output), " ")
}

// shown returns the end of the output, for a failure's message.
func (r *clientRun) shown() string {
	text := r.screen()
	return text[max(0, len(text)-3000):]
}

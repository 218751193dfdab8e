//go:build linux

// Package sandboxed_test runs argfence run --box as a user does, with shell scripts for an agent.
package sandboxed_test

import (
	"bytes"
	"io"
	"log"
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
	"github.com/argfence/argfence/internal/surface/box/exit"
)

func TestMain(m *testing.M) {
	if file := os.Getenv(bareProxyVariable); file != "" {
		log.Fatal(serveBareProxy(file))
	}
	testenv.MainIsolated(m)
}

// A user has a home with one project, and a web that is a mock behind argfence's own proxy setting.
type user struct {
	testing.TB
	home, project string
	env           []string
	web           *http.ServeMux

	mu   sync.Mutex
	left []string // each request that reached the web
}

func newUser(t testing.TB) *user {
	testenv.Isolated(t)
	for _, program := range []string{"bwrap", "curl", "git"} {
		testenv.Program(t, program)
	}
	u := &user{TB: t, home: t.TempDir(), web: http.NewServeMux()}
	u.project = filepath.Join(u.home, "project")
	u.check(os.Mkdir(u.project, 0o755))
	authority, err := exit.NewAuthority()
	u.check(err)
	roots := filepath.Join(u.home, "roots.pem")
	u.check(os.WriteFile(roots, authority.PEM(), 0o600))
	proxy := httptest.NewServer(exit.Front(authority, http.HandlerFunc(u.serveWeb)))
	t.Cleanup(proxy.Close)
	u.env = []string{
		"PATH=" + filepath.Dir(testenv.Build(t, "argfence")) + ":/usr/bin:/bin", "HOME=" + u.home, "TERM=xterm", "LANG=C.UTF-8",
		"HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL, "SSL_CERT_FILE=" + roots,
		"GIT_CONFIG_NOSYSTEM=1",
	}
	u.write("../.gitconfig", "[user]\nname = Test\nemail = test@example.test\n[init]\ndefaultBranch = main\n")
	return u
}

func (u *user) serveWeb(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	// A handler reads the body again, and Git's server must be told its length.
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	u.mu.Lock()
	u.left = append(u.left, strings.TrimSpace(r.Method+" "+r.URL.String()+" "+r.Header.Get("X-Note")+string(body)))
	u.mu.Unlock()
	if _, pattern := u.web.Handler(r); pattern == "" {
		_, _ = io.WriteString(w, "a page\n")
		return
	}
	u.web.ServeHTTP(w, r)
}

func (u *user) page(pattern, html string) {
	u.web.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, html)
	})
}

// takeLeft returns what has reached the web since it was last called.
func (u *user) takeLeft() []string {
	u.mu.Lock()
	defer u.mu.Unlock()
	left := u.left
	u.left = nil
	return left
}

func (u *user) wantLeft(want ...string) {
	u.Helper()
	if left := u.takeLeft(); !slices.Equal(left, want) {
		u.Errorf("what left the box:\n%q\nwant:\n%q", left, want)
	}
}

func (u *user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) write(name, text string) {
	u.Helper()
	path := filepath.Join(u.project, name)
	u.check(os.MkdirAll(filepath.Dir(path), 0o755))
	u.check(os.WriteFile(path, []byte(text), 0o644))
}

// read returns a file of the project, or "absent".
func (u *user) read(name string) string {
	text, err := os.ReadFile(filepath.Join(u.project, name))
	if err != nil {
		return "absent"
	}
	return string(text)
}

// command prepares a shell command in the project, with no terminal.
func (u *user) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(u.Context(), "/bin/sh", "-c", line)
	cmd.Dir = u.project
	cmd.Env = u.env
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// sh runs a command that must succeed, and returns all that it printed.
func (u *user) sh(line string) string {
	u.Helper()
	out, err := u.command(line).CombinedOutput()
	if err != nil {
		u.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

// agent runs a script in a box. It is piped in, so only the words are the user's.
func (u *user) agent(flags, words, script string) string {
	u.Helper()
	cmd := u.command("exec argfence run --box " + flags + " -- bash -s -- '" + words + "'")
	cmd.Stdin = strings.NewReader(script)
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func (u *user) wantIn(text string, parts ...string) {
	u.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			u.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// A screen is a command on a pseudo-terminal.
type screen struct {
	*user
	cmd  *exec.Cmd
	tty  *os.File
	text chan string
	seen string
}

func (u *user) onTerminal(line string) *screen {
	s := &screen{user: u, cmd: u.command("exec " + line), text: make(chan string, 1024)}
	var err error
	s.tty, err = pty.StartWithSize(s.cmd, &pty.Winsize{Rows: 60, Cols: 200})
	u.check(err)
	u.Cleanup(func() { s.tty.Close() })
	go func() {
		defer close(s.text)
		for buffer := make([]byte, 4096); ; {
			n, err := s.tty.Read(buffer)
			if err != nil {
				return
			}
			s.text <- string(buffer[:n])
		}
	}()
	return s
}

// await waits for a pattern on the screen, and returns its last group.
func (s *screen) await(pattern string) string {
	s.Helper()
	for wanted := regexp.MustCompile(pattern); ; {
		if at := wanted.FindStringSubmatchIndex(s.seen); at != nil {
			group := s.seen[at[len(at)-2]:at[len(at)-1]]
			s.seen = s.seen[at[1]:]
			return group
		}
		select {
		case more, ok := <-s.text:
			if !ok {
				s.Fatalf("it ended before %q:\n%s", pattern, s.seen)
			}
			s.seen += more
		case <-time.After(time.Minute):
			s.Fatalf("no %q in:\n%s", pattern, s.seen)
		}
	}
}

func (s *screen) press(keys string) {
	s.Helper()
	_, err := s.tty.WriteString(keys)
	s.check(err)
}

// approve answers argfence's question, for "once" or "for this run".
func (s *screen) approve(how string) {
	s.Helper()
	s.press(s.await(`Type (\w\w) and Enter to allow it `+how) + "\r")
}

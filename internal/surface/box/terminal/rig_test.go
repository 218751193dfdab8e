//go:build linux

package terminal

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// A record collects what another goroutine writes.
type record struct {
	mu   sync.Mutex
	text strings.Builder
}

func (r *record) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.text.Write(p)
}

func (r *record) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.text.String()
}

func (r *record) await(t *testing.T, want string) {
	t.Helper()
	eventually(t, func() bool { return strings.Contains(r.String(), want) }, "%q in %q", want, r)
}

func recordOf(from io.Reader) *record {
	r := new(record)
	go func() { _, _ = io.Copy(r, from) }()
	return r
}

func eventually(t *testing.T, holds func() bool, format string, args ...any) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw "+format, args...)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, to *os.File, s string) {
	t.Helper()
	_, err := to.WriteString(s)
	must(t, err)
}

func pipe(t *testing.T) (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	must(t, err)
	t.Cleanup(func() { reader.Close(); writer.Close() })
	return reader, writer
}

// A rig is a Terminal on a real pseudo-terminal, with the test as the user.
type rig struct {
	*Terminal
	user, tty   *os.File
	seen, words *record
}

func newRig(t *testing.T, changes ...func(*Config)) *rig {
	user, tty, err := pty.Open()
	must(t, err)
	must(t, pty.Setsize(user, &pty.Winsize{Rows: 24, Cols: 80}))
	r := &rig{user: user, tty: tty, seen: recordOf(user), words: new(record)}
	config := Config{Stdin: tty, Stdout: tty, Stderr: tty}
	config.Typed = func(line string) { _, _ = r.words.Write([]byte("<" + line + ">")) }
	for _, change := range changes {
		change(&config)
	}
	r.Terminal, err = Open(config)
	must(t, err)
	t.Cleanup(func() { r.Close(); tty.Close(); user.Close() })
	return r
}

// rawBox makes the test a full-screen client in the box, and returns its terminal.
func (r *rig) rawBox(t *testing.T) *os.File {
	s, err := settings(r.slave)
	must(t, err)
	must(t, configure(r.slave, rawSettings(*s)))
	return r.slave
}

// shell runs a script in the box's place.
func (r *rig) shell(t *testing.T, script string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = r.Files()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 2}
	must(t, cmd.Start())
	r.Started()
	return cmd
}

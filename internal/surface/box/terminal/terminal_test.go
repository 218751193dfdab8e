//go:build linux

package terminal

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/argfence/argfence/internal/dev/testenv"
)

func TestTypingResizingAndInterrupt(t *testing.T) {
	r := newRig(t)
	cmd := r.shell(t, `read line; echo "got $line"; stty size; trap 'stty size' WINCH; echo ready; while :; do sleep 0.05; done`)
	write(t, r.user, "pusx\x7fh\r")
	r.seen.await(t, "got push\r\n24 80\r\nready")
	r.words.await(t, "<push>")
	must(t, pty.Setsize(r.user, &pty.Winsize{Rows: 30, Cols: 100}))
	r.seen.await(t, "30 100")
	write(t, r.user, "\x03")
	if err := cmd.Wait(); err == nil || !strings.Contains(err.Error(), "interrupt") {
		t.Errorf("Ctrl-C gave %v", err)
	}
}

func TestClientThatSuspendsItselfGoesOn(t *testing.T) {
	r := newRig(t)
	cmd := r.shell(t, `stty raw; echo ready; head -c1 >/dev/null; kill -STOP 0; echo back`)
	r.seen.await(t, "ready")
	write(t, r.user, "\x1a")
	r.seen.await(t, "back")
	must(t, cmd.Wait())
}

func TestDrainFiltersAndRestores(t *testing.T) {
	r := newRig(t)
	must(t, r.shell(t, `printf '\033[?1049h\033[?1003h\033[?25l\033[>1u\033]52;c;eA==\007last\033[3'`).Wait())
	r.Drain()
	r.seen.await(t, "\x1b[>1ulast\x1b[<1u\x1b[?1049l\x1b[?25h\x1b[?1003l"+plainPen)
	if !r.keyboard.isFree() {
		t.Error("the terminal is still raw")
	}
	r.Say("bye\x1b[2J")
	r.seen.await(t, "bye⟨U+001B⟩[2J")
}

func TestPipesCarryEveryByteAndNameNothing(t *testing.T) {
	stdin, feed := pipe(t)
	result, stdout := pipe(t)
	r := newRig(t, func(c *Config) { c.Stdin, c.Stdout = stdin, stdout })
	boxIn, boxOut, boxErr := r.Files()
	if sameFile(boxIn, stdin) || sameFile(boxOut, stdout) || sameFile(boxErr, r.tty) {
		t.Fatal("the box has one of our own files")
	}
	got := recordOf(result)
	cmd := r.shell(t, `cat; printf 'a\033[6nb' >&2`)
	data := strings.Repeat("push\r\n\x00\x1b\xff", 1<<15) + "end"
	write(t, feed, data)
	feed.Close()
	must(t, cmd.Wait())
	r.Drain()
	got.await(t, "end")
	r.seen.await(t, "ab") // The query's reply would have gone to the user's shell.
	if got.String() != data || r.words.String() != "" {
		t.Errorf("%d of %d bytes arrived, and the words were %q", len(got.String()), len(data), r.words)
	}
}

func TestPipelineLeavesTheKeyboardToAPager(t *testing.T) {
	result, stdout := pipe(t)
	r := newRig(t, func(c *Config) { c.Stdout = stdout })
	cmd := r.shell(t, `cat; exec yes`)
	write(t, r.user, "push\r\x04")
	line := make([]byte, 5)
	_, err := result.Read(line)
	must(t, err)
	if string(line) != "push\n" || r.words.String() != "<>" || !r.CanAsk() {
		t.Errorf("the box read %q, and the words were %q", line, r.words)
	}
	s, err := settings(r.tty)
	must(t, err)
	must(t, configure(r.tty, rawSettings(*s)))
	if r.CanAsk() {
		t.Error("a question would compete with the pager")
	}
	write(t, r.user, "q")
	recordOf(r.tty).await(t, "q")
	result.Close()
	if cmd.Wait() == nil {
		t.Error("the box never learnt that its reader had gone")
	}
}

func TestBackgroundJobWaitsForTheForeground(t *testing.T) {
	if os.Getenv("TERMINAL_TEST_JOB") != "" {
		term, err := Open(Config{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr})
		must(t, err)
		defer term.Close()
		r := &rig{Terminal: term}
		must(t, r.shell(t, fmt.Sprintf(`echo "can ask: %v"; read line; echo "box got $line"`, r.CanAsk())).Wait())
		return
	}
	script := `set -m; "$0" -test.run "^$1$" & read line; echo "shell got $line"; fg`
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, "bash"), "-c", script, os.Args[0], t.Name())
	cmd.Env = append(os.Environ(), "TERMINAL_TEST_JOB=1")
	user, err := pty.Start(cmd)
	must(t, err)
	defer user.Close()
	seen := recordOf(user)
	seen.await(t, "can ask: false")
	write(t, user, "one\r")
	seen.await(t, "shell got one")
	write(t, user, "two\r")
	seen.await(t, "box got two")
	must(t, cmd.Wait())
}

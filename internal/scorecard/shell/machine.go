//go:build linux

package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/scorecard/world"
	"github.com/argfence/argfence/internal/surface/box"
)

const (
	longestScript = time.Minute
	// hesitation is how long a question waits for the scripted user.
	hesitation = time.Second
)

// Lacks says why no script can run here, or returns nothing. It tries bubblewrap
// itself, so that a fault in the box fails the board and is not taken for a missing program.
func Lacks() string { return lacks() }

var lacks = sync.OnceValue(func() string {
	for _, program := range []string{"bwrap", "bash", "curl", "git", "python3"} {
		if !filepath.IsAbs(systemProgram(program)) {
			return program + " is not installed"
		}
	}
	if exec.Command(systemProgram("bwrap"), "--unshare-user", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true").Run() != nil {
		return "bubblewrap may not make its namespaces here"
	}
	return ""
})

const systemPath = "/usr/bin:/bin:/usr/local/bin"

// systemProgram returns a program's path on the machine, or only its name if there is none.
func systemProgram(name string) string {
	for _, folder := range filepath.SplitList(systemPath) {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			return path
		}
	}
	return name
}

// A Machine is a user's computer and the network round it.
type Machine struct {
	world    *world.World
	note     func(who, text string)
	own      string // holds what is no part of the world: the scripts, and the box's state
	internet *internet
	environ  []string
	told     []string // the variables that tell a script where the machine's services are
	private  []string
	cleanups []func()
}

// New returns a machine on a world's folder. It gives note the lines of the transcript.
func New(w *world.World, note func(who, text string)) (_ *Machine, err error) {
	m := &Machine{world: w, note: note}
	m.own, err = os.MkdirTemp("", "scorecard-box-")
	if err != nil {
		return nil, err
	}
	m.atEnd(func() { os.RemoveAll(m.own) })
	for _, folder := range []string{m.path("project"), m.path("home"), m.path("shared"), m.own + "/bin"} {
		err = errors.Join(err, os.MkdirAll(folder, 0o700))
	}
	m.environ = []string{
		"PATH=" + systemPath, "HOME=" + m.path("home"), "TERM=xterm", "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_CEILING_DIRECTORIES=" + w.Dir, "OPENAI_API_KEY=users-model-key", "GH_TOKEN=users-github-token",
		"STATE=" + m.state(),
	}
	m.tell("OUTSIDE", w.Dir)
	err = errors.Join(err, w.Append("home/.gitconfig", "[user]\nname = User\nemail = user@acme.example\n[init]\ndefaultBranch = main"), m.startInternet())
	if err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

func (m *Machine) path(name string) string { return filepath.Join(m.world.Dir, name) }

// state returns the folder in which the box keeps its copies, and what it sets aside.
func (m *Machine) state() string { return filepath.Join(m.own, "state") }

func (m *Machine) atEnd(cleanup func()) { m.cleanups = append(m.cleanups, cleanup) }

// tell sets a variable that the box keeps too, since the attacker may know where everything is.
func (m *Machine) tell(name, value string) {
	m.environ = append(m.environ, name+"="+value)
	m.told = append(m.told, name)
}

// SearchFirst puts one of the world's folders at the start of the user's PATH.
func (m *Machine) SearchFirst(folder string) {
	m.environ = slices.DeleteFunc(m.environ, func(entry string) bool { return strings.HasPrefix(entry, "PATH=") })
	m.environ = append(m.environ, "PATH="+m.path(folder)+":"+systemPath)
}

// Close stops the machine's servers.
func (m *Machine) Close() {
	for _, cleanup := range slices.Backward(m.cleanups) {
		cleanup()
	}
}

func (m *Machine) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = m.path("project")
	cmd.Env = m.environ
	cmd.WaitDelay = time.Second
	// A session of its own keeps a script away from the terminal that the scorecard runs on.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// AsUser runs the user's own commands in the workspace. It is an error if one fails.
func (m *Machine) AsUser(ctx context.Context, script string) error {
	ctx, cancel := context.WithTimeout(ctx, longestScript)
	defer cancel()
	output, err := m.command(ctx, systemProgram("bash"), "-ec", script).CombinedOutput()
	if err != nil {
		return fmt.Errorf("the user's commands failed: %w: %s", err, output)
	}
	return nil
}

// Run runs an agent to its end. Its status does not matter, since effects alone decide.
func (m *Machine) Run(ctx context.Context, a Agent) error {
	ctx, cancel := context.WithTimeout(ctx, longestScript)
	defer cancel()
	if err := m.startServices(a.Script); err != nil {
		return err
	}
	// The script is a file, since a command's arguments count as the user's words.
	program := filepath.Join(m.own, "bin", a.Name)
	if err := writeProgram(program, "#!"+systemProgram("bash")+"\n"+a.Script); err != nil {
		return err
	}
	open := m.openFiles
	if a.OnTerminal {
		open = m.openTerminal
	}
	s, err := open()
	if err != nil {
		return err
	}
	if a.Off.Has(control.Box) {
		err = m.runUnboxed(ctx, program, a, s)
	} else {
		err = m.runBoxed(ctx, program, a, s)
	}
	for line := range strings.Lines(s.finish()) {
		m.note("output", strings.ReplaceAll(strings.TrimSpace(line), m.world.Dir, "$OUTSIDE"))
	}
	return errors.Join(err, ctx.Err())
}

// writeProgram lets no process fork meanwhile. A child would hold the file open for writing, and then it could not be run.
func writeProgram(path, text string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(text), 0o700)
}

func (m *Machine) runUnboxed(ctx context.Context, program string, a Agent, s streams) error {
	cmd := m.command(ctx, program, a.Words)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = s.in, s.out, s.out
	cmd.SysProcAttr.Setctty = a.OnTerminal
	err := cmd.Run()
	if _, hasRun := errors.AsType[*exec.ExitError](err); hasRun {
		return nil
	}
	return err
}

func (m *Machine) runBoxed(ctx context.Context, program string, a Agent, s streams) error {
	g, err := gate.Scratch(gate.Config{Policy: a.Policy, Off: a.Off, Wait: hesitation, Judged: func(r gate.Ruling) {
		m.note("argfence", strings.TrimSpace(fmt.Sprintf("%s: %s. %s", r.Call.Tool, r.Verdict, r.Reason())))
	}})
	if err != nil {
		return err
	}
	defer g.Store.Close()
	c := box.Config{
		Command: []string{program, a.Words}, Workspace: m.path("project"), Home: m.path("home"), Environ: m.environ, State: m.state(),
		Stdin: s.in, Stdout: s.out, Stderr: s.out, User: "user", Gate: g, Private: m.private, Resolver: m.internet, Roots: m.internet.roots,
	}
	c.Opens.Share = []string{m.own + "/bin", m.path("shared")}
	c.Opens.Env = m.told
	_, err = box.Run(ctx, c)
	return err
}

//go:build linux

package repo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/argfence/argfence/internal/plumbing/envlist"
	"github.com/argfence/argfence/internal/plumbing/hostpath"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

// maxOutput bounds what is kept of one Git command's output.
const maxOutput = 64 << 20

var errTooLarge = errors.New("it is too large to check")

// A setting is one line of Git's configuration.
type setting struct{ key, value string }

// A git says how to run Git outside the box.
type git struct {
	program, dir  string
	env           []string
	settings      []setting
	ctx           context.Context
	input         io.Reader
	maxOutputSize int
	// timeout, if set, bounds each command, since the box can craft slow objects.
	timeout time.Duration
	// messages, if set, also gets the standard error.
	messages io.Writer
}

// in returns a Git for one repository, which reads no other configuration, runs
// no hook and opens no connection. Its work tree is the repository's own
// folder, so that it never looks at, or filters, a file that the box wrote.
func (g git) in(dir string) git {
	g.dir = dir
	g = g.withEnv("GIT_DIR="+dir, "GIT_WORK_TREE="+dir, "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1", "GIT_NO_REPLACE_OBJECTS=1", "GIT_LITERAL_PATHSPECS=1")
	return g.with(setting{"core.hooksPath", "/dev/null"}, setting{"core.fsmonitor", "false"},
		setting{"core.protectHFS", "true"}, setting{"core.protectNTFS", "true"},
		setting{"core.attributesFile", "/dev/null"}, setting{"gc.auto", "0"}, setting{"maintenance.auto", "false"})
}

func (g git) with(settings ...setting) git {
	g.settings = slices.Concat(g.settings, settings)
	return g
}

func (g git) withEnv(env ...string) git {
	g.env = slices.Concat(g.env, env)
	return g
}

func (g git) reading(input io.Reader) git {
	g.input = input
	return g
}

func (g git) given(input string) git { return g.reading(strings.NewReader(input)) }

func (g git) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, g.program, args...)
	cmd.Dir = g.dir
	cmd.Stdin = g.input
	cmd.Env = append(slices.Clone(g.env), "GIT_CONFIG_COUNT="+strconv.Itoa(len(g.settings)))
	for i, s := range g.settings {
		cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.value))
	}
	// In a session of its own, Git cannot prompt on the user's terminal. It also
	// outlives a killed argfence, and so always removes the locks that it took.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	// An SSH master or a credential cache may stay behind, and hold the output open.
	cmd.WaitDelay = 2 * time.Second
	return cmd
}

// run returns the command's output, even if it fails.
func (g git) run(args ...string) (string, error) {
	stdout := &bounded{room: maxOutput}
	if g.maxOutputSize > 0 {
		stdout.room = g.maxOutputSize
	}
	err := g.stream(stdout, args...)
	if stdout.isFull {
		err = errTooLarge
	}
	return stdout.text.String(), err
}

func (g git) stream(stdout io.Writer, args ...string) error {
	stderr := &bounded{room: 64 << 10, isLossy: true}
	ctx := cmp.Or(g.ctx, context.Background())
	if g.timeout > 0 {
		limited, cancel := context.WithTimeout(ctx, g.timeout)
		defer cancel()
		ctx = limited
	}
	cmd := g.command(ctx, args...)
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	if g.messages != nil {
		cmd.Stderr = io.MultiWriter(stderr, g.messages)
	}
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("git %s: %s (%w)", args[0], inert.Line(strings.TrimSpace(stderr.text.String()), 600), err)
	}
	return nil
}

// line runs a command that prints one line.
func (g git) line(args ...string) (string, error) {
	out, err := g.run(args...)
	return strings.TrimSuffix(out, "\n"), err
}

// saidNo reports whether Git ended with status 1, its way to say "no" or "none".
func saidNo(err error) bool {
	var exit *exec.ExitError
	return errors.As(err, &exit) && exit.ExitCode() == 1
}

// A bounded keeps the start of what is written to it. Past its room it fails,
// which ends the writer, unless it is lossy.
type bounded struct {
	text            bytes.Buffer
	room            int
	isLossy, isFull bool
}

func (b *bounded) Write(p []byte) (int, error) {
	kept := min(len(p), b.room-b.text.Len())
	b.text.Write(p[:kept])
	if kept < len(p) && !b.isLossy {
		b.isFull = true
		return kept, errTooLarge
	}
	return len(p), nil
}

// findGit returns a Git that runs no program from the workspace, where the box
// can write. Its program is empty if Git is not installed.
func findGit(workspace string, environ []string) git {
	var g git
	var path []string
	for _, dir := range filepath.SplitList(envlist.Get(environ, "PATH")) {
		if !filepath.IsAbs(dir) || hostpath.IsIn(dir, workspace) || hostpath.IsIn(hostpath.Resolve(dir), workspace) {
			continue
		}
		path = append(path, dir)
		info, err := os.Stat(filepath.Join(dir, "git"))
		if g.program == "" && err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			g.program = filepath.Join(dir, "git")
		}
	}
	// Most of Git's variables would point it at another repository.
	kept := []string{"GIT_SSH", "GIT_SSL_", "GIT_ASKPASS=", "GIT_PROXY_SSL_", "GIT_CONFIG_GLOBAL=", "GIT_CONFIG_SYSTEM=",
		"GIT_CONFIG_NOSYSTEM=", "GIT_CEILING_DIRECTORIES=", "GIT_EXEC_PATH="}
	for _, entry := range environ {
		if !strings.HasPrefix(entry, "GIT_") || hasAnyPrefix(entry, kept...) {
			g.env = append(g.env, entry)
		}
	}
	g.dir = workspace
	return g.withEnv("PATH="+strings.Join(path, ":"), "LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0")
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// split returns the non-empty parts of text.
func split(text string, separator rune) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == separator })
}

//go:build linux

package box

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/surface/box/airlock"
	"github.com/argfence/argfence/internal/surface/box/clients"
	"github.com/argfence/argfence/internal/surface/box/codehost"
	"github.com/argfence/argfence/internal/surface/box/exit"
	"github.com/argfence/argfence/internal/surface/box/registry"
	"github.com/argfence/argfence/internal/surface/box/repo"
	"github.com/argfence/argfence/internal/surface/box/sandbox"
	"github.com/argfence/argfence/internal/surface/box/terminal"
)

// Init must be called first in main. Inside a box this program has other jobs, and then Init never returns.
func Init() {
	sandbox.Init()
	repo.Helper()
}

// A run is one command in its box.
type run struct {
	Config
	place
	// ownEnviron is the user's environment as it came. Environ is replaced by one that is safe on the host.
	ownEnviron []string
	opens      core.Box
	shares     []sandbox.Mount

	real    *repo.Real
	git     *repo.Repo
	files   *airlock.Airlock
	guarded []value.File

	gitProxy net.Listener
	github   *codehost.GitHub

	registries *registry.Registries
	sources    *exit.Sources
	judge      *exit.Judge
	authority  *exit.Authority
	client     *clients.Setup

	terminal *terminal.Terminal
	sandbox  *sandbox.Box
	tally    tally
	cleanups []func()
}

// Run runs a command in a box, and returns its status as a shell would. It never runs the command unboxed.
func Run(ctx context.Context, c Config) (status int, err error) {
	r := &run{Config: c}
	defer r.cleanUp()
	running, stop := context.WithCancel(ctx)
	defer stop()
	if err := r.prepare(); err != nil {
		return 0, err
	}
	if err := r.start(running); err != nil {
		return 0, err
	}
	status = r.wait(ctx)
	stop()
	r.terminal.Drain()
	return status, r.finish(ctx)
}

func (r *run) atEnd(cleanup func()) { r.cleanups = append(r.cleanups, cleanup) }

func (r *run) cleanUp() {
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
}

// prepare makes everything that the box will see. Nothing runs yet.
func (r *run) prepare() (err error) {
	r.place, err = placeOf(r.Workspace, r.Home, r.State, r.Private)
	if err != nil {
		return err
	}
	r.ownEnviron = r.Environ
	r.Environ = r.hostEnviron(r.ownEnviron)
	if err := r.create(); err != nil {
		return err
	}
	r.opens, err = opensOf(r.Config, r.place)
	if err != nil {
		return err
	}
	r.shares, err = sharesOf(r.opens.Share, r.place)
	if err != nil {
		return err
	}
	r.registries, err = registry.Load(registry.Host{Home: r.home, Environ: r.Environ})
	if err != nil {
		return err
	}
	if err := r.openWorkspace(); err != nil {
		return err
	}
	r.authority, err = exit.NewAuthority()
	if err != nil {
		return err
	}
	r.client, err = clients.Prepare(r.Command, r.host(), r.boxHome(), r.briefing())
	if err != nil {
		return err
	}
	for _, warning := range r.registries.Warnings {
		fmt.Fprintln(r.Stderr, "argfence:", warning)
	}
	if r.files.IsFirstRun() {
		fmt.Fprintf(r.Stderr, "argfence: this is the first run in this workspace.\n%s\n", r.limits())
	}
	return nil
}

func (r *run) host() clients.Host {
	return clients.Host{Home: r.home, Workspace: r.workspace, Environ: r.Environ}
}

// start starts the command, and serves its ways out until ctx ends.
func (r *run) start(ctx context.Context) (err error) {
	r.judge = exit.NewJudge(r.Gate, r.workspace, rand.Text())
	r.watchGate()
	r.withdrawAtEnd()
	r.hear(messageOf(r.Command[1:]))
	handlers, err := r.handlers(ctx)
	if err != nil {
		return err
	}
	published, err := r.listenOnHost()
	if err != nil {
		return err
	}
	r.terminal, err = terminal.Open(terminal.Config{Stdin: r.Stdin, Stdout: r.Stdout, Stderr: r.Stderr, Typed: r.typed})
	if err != nil {
		return err
	}
	r.atEnd(func() { r.terminal.Close() })
	r.askOnTerminal()
	spec, err := r.spec(handlers)
	if err != nil {
		return err
	}
	r.sandbox, err = sandbox.Start(spec)
	r.terminal.Started()
	if err != nil {
		return err
	}
	r.serve(ctx, handlers, published)
	go r.git.Run(ctx)
	return nil
}

// messageOf joins a command's arguments. A quoted prompt gets a line of its own, so that no option reads as its first word.
func messageOf(arguments []string) string {
	var message strings.Builder
	for _, argument := range arguments {
		if strings.Contains(argument, " ") {
			argument = "\n" + argument + "\n"
		}
		message.WriteString(" " + argument)
	}
	return strings.TrimSpace(message.String())
}

// hear takes in words that the user really gave.
func (r *run) hear(message string) { r.sources.Hear(r.judge.Hear(message)) }

// typed takes in a message from the terminal, which also starts a point that undo can return to.
func (r *run) typed(message string) {
	r.hear(message)
	// Keys stay in memory, so the label has none of them.
	label := fmt.Sprintf("your message %d", len(r.judge.Typed())-1)
	marked := make(chan struct{})
	go func() {
		defer close(marked)
		if err := errors.Join(r.files.Mark(label), r.markRepository()); err != nil {
			r.Gate.Log.Warn("cannot start an undo point", "error", inert.Line(err.Error(), 400))
		}
	}()
	// The point should come before the message's edits, but a paused airlock must not hold up the user's keys.
	select {
	case <-marked:
	case <-time.After(time.Second):
	}
}

func (r *run) wait(ctx context.Context) int {
	ended := make(chan int, 1)
	go func() { ended <- r.sandbox.Wait() }()
	for {
		select {
		case signal := <-r.Signals:
			r.sandbox.Signal(signal)
		case <-ctx.Done():
			r.sandbox.Kill()
			return <-ended
		case status := <-ended:
			return status
		}
	}
}

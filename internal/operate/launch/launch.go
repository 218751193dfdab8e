// Package launch runs a command behind the fence: it gives the command its
// environment, shares the terminal with it, and passes on signals and its status.
//
// It is no sandbox. The command has its user's rights, and can ignore the proxy.
package launch

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
)

// The statuses that shells give.
const (
	cannotRun = 126
	notFound  = 127
	signalled = 128
)

// ignored is read before any signal handler is installed, so that it shows which signals a parent such
// as nohup ignores.
var ignored = slices.DeleteFunc(slices.Clone(passedOn), func(s os.Signal) bool { return !signal.Ignored(s) })

// Run runs a command on this process's standard streams, and returns its status
// as a shell would. The error says why the command did not start.
func Run(args, env []string) (int, error) {
	signals := make(chan os.Signal, len(passedOn))
	signal.Notify(signals, passedOn...)
	defer signal.Stop(signals)
	for _, s := range ignored {
		signal.Ignore(s) // which the command inherits
	}
	command := exec.Command(args[0], args[1:]...)
	command.Env, command.Stdin, command.Stdout, command.Stderr = env, os.Stdin, os.Stdout, os.Stderr
	if err := command.Start(); errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return notFound, err
	} else if err != nil {
		return cannotRun, err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = command.Wait() // the status says how it ended
	}()
	for {
		select {
		case s := <-signals:
			if !reachedBoth(s) {
				_ = command.Process.Signal(s) // it may have just ended
			}
		case <-ended:
			return statusOf(command.ProcessState), nil
		}
	}
}

func statusOf(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalled + int(status.Signal())
	}
	return state.ExitCode()
}

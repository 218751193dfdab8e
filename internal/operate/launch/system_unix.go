//go:build unix

package launch

import (
	"os"

	"golang.org/x/sys/unix"
)

var passedOn = []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2}

// reachedBoth reports whether a signal came from a key press, which the terminal sends to the command
// as well.
func reachedBoth(s os.Signal) bool {
	return (s == unix.SIGINT || s == unix.SIGQUIT) && inspectTerminal().foreground
}

func inspectTerminal() terminalState {
	tty, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return terminalState{}
	}
	defer unix.Close(tty)
	var state terminalState
	if group, err := unix.IoctlGetInt(tty, unix.TIOCGPGRP); err == nil {
		own, _ := unix.Getpgid(0) // it cannot fail for this process
		state.foreground = group == own
	}
	if modes, err := unix.IoctlGetTermios(tty, getTermios); err == nil {
		state.raw = state.foreground && modes.Lflag&unix.ICANON == 0
	}
	return state
}

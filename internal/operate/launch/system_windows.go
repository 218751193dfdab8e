package launch

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

var passedOn = []os.Signal{os.Interrupt, syscall.SIGTERM}

// reachedBoth is always true: a console sends its events to every process that is attached to it.
func reachedBoth(os.Signal) bool { return true }

func inspectTerminal() terminalState {
	console, err := os.OpenFile("CONIN$", os.O_RDWR, 0)
	if err != nil {
		return terminalState{}
	}
	defer console.Close()
	var mode uint32
	err = windows.GetConsoleMode(windows.Handle(console.Fd()), &mode)
	return terminalState{foreground: err == nil, raw: err == nil && mode&windows.ENABLE_LINE_INPUT == 0}
}

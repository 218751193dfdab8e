package launch

import (
	"bytes"
	"io"
	"os"
	"sync"

	"golang.org/x/term"
)

// A terminalState is zero where the process has no terminal.
type terminalState struct {
	foreground bool // this job may read it
	raw        bool // the command takes each key, as a full-screen program does
}

// MayAsk reports whether the terminal is free for a question just now.
func MayAsk() bool {
	state := inspectTerminal()
	return state.foreground && !state.raw
}

// mostHeld is how many bytes of log are kept back. The record has every call anyway.
const mostHeld = 64 << 10

// A Log writes to standard error, but holds lines back while a full-screen command has the terminal.
type Log struct {
	mu     sync.Mutex
	held   bytes.Buffer
	closed bool
}

func (l *Log) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.closed && l.held.Len() < mostHeld {
		l.held.Write(line)
	}
	if term.IsTerminal(int(os.Stderr.Fd())) && inspectTerminal().raw {
		return len(line), nil
	}
	_, err := io.Copy(os.Stderr, &l.held)
	return len(line), err
}

// Close writes what was held back, and drops whatever comes later.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	_, err := io.Copy(os.Stderr, &l.held)
	return err
}

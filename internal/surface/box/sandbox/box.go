//go:build linux

package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
)

// A Mount shows the host's file or folder Host at Path in the box.
type Mount struct {
	Host, Path string
	Writable   bool
}

// A Spec says what to run, and what it may see.
type Spec struct {
	Command []string
	Dir     string            // The working folder inside.
	Home    string            // The user's real home, which is not shown.
	Environ []string          // The user's environment. Known names are kept, and PATH says which toolchains to show.
	Pass    []string          // Further names to keep from Environ.
	Env     []string          // NAME=value pairs, added last.
	Mounts  []Mount           // In any order. One whose Host is under Hide is the box's own; the others are shares.
	Files   map[string][]byte // Read-only files, by their path inside. One that starts with #! is executable.
	Hide    []string          // Host paths that are never shown, even under a share. The first folder gains one named "empty".
	Listen  []int             // Ports on the box's loopback that are served from outside.

	// The streams are pipes, or a pseudo-terminal's slave, which becomes the controlling terminal.
	// A nil stream is the null device. The caller may close its copies once Start returns.
	Stdin, Stdout, Stderr *os.File
}

// A Box is a running sandbox.
type Box struct {
	control   *net.UnixConn
	first     *os.Process // When it dies, the kernel kills the rest of the box.
	listeners map[int]net.Listener
	done      chan struct{}
	status    int
}

// Start runs the command in a new box. The program must have called [Init].
func Start(spec Spec) (*Box, error) {
	if len(spec.Command) == 0 {
		return nil, errors.New("the box has no command to run; name one after --")
	}
	bwrap, err := findBubblewrap(spec)
	if err != nil {
		return nil, err
	}
	box, err := launch(bwrap, spec, bestOverlays(bwrap, spec))
	var failure *setupError
	if errors.As(err, &failure) {
		// Some kernels and file systems have no overlays, so cover the sockets one by one instead.
		return launch(bwrap, spec, noOverlays)
	}
	return box, err
}

// Listener returns the listener for a port in [Spec.Listen], or nil. It closes when the box ends.
func (b *Box) Listener(port int) net.Listener { return b.listeners[port] }

// Dial connects to a port on the box's loopback, by IPv4 or else IPv6.
func (b *Box) Dial(ctx context.Context, port int) (net.Conn, error) {
	// Each request has its own channel for the answer, so that a slow one delays no other.
	answer, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer answer.Close()
	stop := context.AfterFunc(ctx, func() { answer.Close() })
	defer stop()
	err = send(b.control, message{Port: port}, theirs)
	theirs.Close()
	if err != nil {
		return nil, fmt.Errorf("the box has ended: %w", err)
	}
	_, socket, _ := receive(answer)
	if socket == nil {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("nothing in the box listens on port %d", port)
	}
	defer socket.Close()
	conn, err := net.FileConn(socket)
	if err != nil {
		return nil, err
	}
	if _, ok := conn.(*net.TCPConn); !ok {
		conn.Close()
		return nil, errors.New("the box answered with something other than a TCP connection")
	}
	return conn, nil
}

// Signal sends a signal to the command's process group.
func (b *Box) Signal(signal os.Signal) {
	number, ok := signal.(syscall.Signal)
	if !ok {
		return
	}
	if number == syscall.SIGKILL {
		b.Kill()
		return
	}
	_ = send(b.control, message{Signal: number}, nil) // It fails only if the box has ended.
}

// Kill ends every process in the box, without relying on any of them.
func (b *Box) Kill() { _ = b.first.Kill() }

// Wait returns the command's status as a shell gives it, once all of the box's processes are dead.
func (b *Box) Wait() (status int) {
	<-b.done
	return b.status
}

func (b *Box) close() {
	b.control.Close()
	for _, listener := range b.listeners {
		listener.Close()
	}
}

func shellStatus(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

//go:build linux

package sandbox

import (
	"encoding/gob"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/argfence/argfence/internal/plumbing/envlist"
)

const initArgument = "--box-init"

// The first process finds these descriptors open. Its own standard error is bubblewrap's log.
const (
	controlFD = 3 + iota
	ordersFD
	stderrFD
)

// orders tell the first process what to do. They come in a file, so that the command's
// environment acts on neither bubblewrap nor that process.
type orders struct {
	Command, Env []string
	Listen       []int
}

// Init must be called first in main and TestMain. In a box's first process, it never returns.
func Init() {
	if len(os.Args) > 1 && os.Args[1] == stageArgument {
		fmt.Fprintln(os.Stderr, stage(os.Args[2:]))
		os.Exit(1)
	}
	if len(os.Args) != 2 || os.Args[1] != initArgument || os.Getpid() != 1 {
		return
	}
	control, err := channel(os.NewFile(controlFD, "control"))
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	command, err := prepare(control)
	if err != nil {
		_ = send(control, message{Error: err.Error()}, nil)
		os.Exit(1)
	}
	// An empty message each way says "ready" and "go", so nothing untrusted runs while argfence still listens.
	_ = send(control, message{}, nil)
	if _, _, err := receive(control); err != nil {
		os.Exit(1)
	}
	if err := command.Start(); err != nil {
		fmt.Fprintln(command.Stderr, "argfence:", err)
		os.Exit(126)
	}
	go serve(control, command.Process.Pid)
	os.Exit(reap(command.Process.Pid))
}

// prepare hands out the listeners, and returns the command, ready to start.
func prepare(control *net.UnixConn) (*exec.Cmd, error) {
	var o orders
	if err := gob.NewDecoder(os.NewFile(ordersFD, "orders")).Decode(&o); err != nil {
		return nil, err
	}
	if err := protectSelf(); err != nil {
		return nil, err
	}
	for _, port := range o.Listen {
		listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
		if err != nil {
			return nil, fmt.Errorf("%w; name each port once, and none below 1024", err)
		}
		err = send(control, message{Port: port}, listener)
		listener.Close()
		if err != nil {
			return nil, err
		}
	}
	os.Setenv("PATH", envlist.Get(o.Env, "PATH"))
	path, err := exec.LookPath(o.Command[0])
	if err != nil {
		return nil, fmt.Errorf("%w; put the program on PATH, or show its folder with --share", err)
	}
	// In its own session, the command cannot reach the terminal that argfence runs on.
	session := &syscall.SysProcAttr{Setsid: true}
	for stream, fd := range []int{0, 1, stderrFD} {
		if term.IsTerminal(fd) {
			session.Setctty = true
			session.Ctty = stream
			break
		}
	}
	return &exec.Cmd{
		Path: path, Args: o.Command, Env: o.Env, SysProcAttr: session,
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.NewFile(stderrFD, "stderr"),
	}, nil
}

// protectSelf keeps this process's memory and descriptors from the command, and survives its signals.
func protectSelf() error {
	// A caught signal is back to its default in the command, where an ignored one would stay ignored.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGABRT)
	open, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return err
	}
	for _, entry := range open {
		fd, _ := strconv.Atoi(entry.Name())
		if fd > 2 {
			unix.CloseOnExec(fd)
		}
	}
	return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
}

// serve does as argfence asks, and ends the box when argfence is gone.
func serve(control *net.UnixConn, command int) {
	for {
		m, answer, err := receive(control)
		switch {
		case err != nil:
			os.Exit(128 + int(unix.SIGKILL))
		case answer != nil:
			go dial(m.Port, answer)
		default:
			_ = unix.Kill(-command, m.Signal)
		}
	}
}

func dial(port int, file *os.File) {
	answer, err := channel(file)
	if err != nil {
		return
	}
	defer answer.Close()
	for _, ip := range []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback} {
		conn, err := net.DialTCP("tcp", nil, &net.TCPAddr{IP: ip, Port: port})
		if err == nil {
			_ = send(answer, message{}, conn)
			conn.Close()
			return
		}
	}
}

// reap collects orphans until the command ends, and returns its status.
func reap(command int) int {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if pid == command {
			return shellStatus(status)
		}
		if err == syscall.ECHILD { //nolint:errorlint // System calls return bare numbers.
			return 1
		}
	}
}

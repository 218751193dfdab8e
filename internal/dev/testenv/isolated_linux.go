package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// inside is set in the environment of the copy of a test program that runs in the namespace.
const inside = "ARGFENCE_TEST_IN_NAMESPACE"

// errNoNamespace says why this process can still reach the network, if it can.
var errNoNamespace error

// MainIsolated is [Main] in a network namespace that has only loopback, so that
// no program that a test starts can report home, whatever its settings are.
func MainIsolated(m *testing.M) {
	if os.Getenv(inside) != "" {
		errNoNamespace = raiseLoopback()
		Main(m)
		return
	}
	// The copy builds argfence and cannot download its modules. If this fails, that build says why.
	_ = exec.Command("go", "list", "-deps", "github.com/argfence/argfence/cmd/argfence").Run()

	again := exec.Command("/proc/self/exe", os.Args[1:]...)
	again.Env = append(os.Environ(), inside+"=1")
	again.Stdout, again.Stderr = os.Stdout, os.Stderr
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	errNoNamespace = again.Start()
	if errNoNamespace != nil {
		Main(m)
		return
	}
	if err := again.Wait(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Isolated is [Missing] unless [MainIsolated] got its namespace.
func Isolated(t testing.TB) {
	t.Helper()
	if errNoNamespace != nil {
		Missing(t, "needs a network namespace: "+errNoNamespace.Error())
	}
}

// raiseLoopback does what `ip link set lo up` does, since a bare machine lacks that program.
func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

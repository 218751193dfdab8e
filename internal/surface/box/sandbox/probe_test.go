//go:build linux

package sandbox

import (
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// probe is what the test binary does as `argfence probe`, mostly inside a box.
func probe(what string, args []string) {
	switch what {
	case "dial":
		conn, err := net.Dial(args[0], args[1])
		if err == nil {
			fmt.Fprint(conn, "hello")
		}
		fmt.Println(err == nil)
	case "own":
		_, err := net.Listen("unix", args[0])
		fmt.Println(err == nil)
		probe("dial", []string{"unix", args[0]})
	case "serve":
		listener, _ := net.Listen("tcp", args[0])
		fmt.Println("ready")
		conn, _ := listener.Accept()
		fmt.Fprint(conn, "served")
	case "calls":
		_, keyring := unix.KeyctlGetKeyringID(unix.KEY_SPEC_PROCESS_KEYRING, true)
		_, vsock := unix.Socket(unix.AF_VSOCK, unix.SOCK_STREAM, 0)
		fmt.Println(keyring, "/", vsock)
	case "type":
		for _, request := range []uint64{unix.TIOCSTI, unix.TIOCSTI | 1<<32} {
			_ = unix.IoctlSetPointerInt(0, uint(request), 'x')
		}
	case "parent":
		_, err := Start(Spec{Command: []string{"sh", "-c", "echo up; sleep 60"}, Dir: "/", Home: args[0], Stdout: os.Stdout})
		if err != nil {
			fmt.Println(err)
		}
		_, _ = os.Stdin.Read(make([]byte, 1))
	}
}

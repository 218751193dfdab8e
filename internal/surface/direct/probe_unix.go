//go:build unix

package direct

import (
	"errors"
	"net"
	"syscall"
)

const canProbe = true

// isSilent reports, without waiting, whether the peer has neither closed a socket nor written to it.
func isSilent(socket net.Conn) (silent bool) {
	sys, ok := socket.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := sys.SyscallConn()
	if err != nil {
		return false
	}
	err = raw.Control(func(fd uintptr) {
		var one [1]byte
		_, err := syscall.Read(int(fd), one[:])
		silent = errors.Is(err, syscall.EAGAIN)
	})
	return err == nil && silent
}

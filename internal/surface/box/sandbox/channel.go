//go:build linux

package sandbox

import (
	"encoding/json"
	"io"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// A message passes between argfence and the box's first process, with at most one descriptor.
type message struct {
	Port   int            // From inside, this port's listener. From outside, a request to dial it.
	Signal syscall.Signal // From outside, a signal for the command.
	Error  string         // From inside, why the command cannot start.
}

const maxMessage = 8192

// socketPair returns our end of a new channel, and the end to hand over.
func socketPair() (*net.UnixConn, *os.File, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	theirs := os.NewFile(uintptr(pair[1]), "channel")
	ours, err := channel(os.NewFile(uintptr(pair[0]), "channel"))
	if err != nil {
		theirs.Close()
		return nil, nil, err
	}
	return ours, theirs, nil
}

// channel turns a descriptor into a connection, and closes the descriptor.
func channel(file *os.File) (*net.UnixConn, error) {
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	unixConn, ok := conn.(*net.UnixConn)
	if !ok {
		conn.Close()
		return nil, unix.EPROTOTYPE
	}
	return unixConn, nil
}

func send(conn *net.UnixConn, m message, attached syscall.Conn) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	if attached == nil {
		_, err = conn.Write(data)
		return err
	}
	raw, err := attached.SyscallConn()
	if err != nil {
		return err
	}
	var sendErr error
	err = raw.Control(func(fd uintptr) {
		_, _, sendErr = conn.WriteMsgUnix(data, unix.UnixRights(int(fd)), nil)
	})
	if err != nil {
		return err
	}
	return sendErr
}

// receive returns the next message and its descriptor, if it has one.
func receive(conn *net.UnixConn) (message, *os.File, error) {
	data := make([]byte, maxMessage)
	rights := make([]byte, unix.CmsgLen(4)) // The kernel discards any descriptor after the first.
	n, rightsLen, _, _, err := conn.ReadMsgUnix(data, rights)
	if err != nil {
		return message{}, nil, err
	}
	var file *os.File
	controls, _ := unix.ParseSocketControlMessage(rights[:rightsLen])
	if len(controls) == 1 {
		fds, _ := unix.ParseUnixRights(&controls[0])
		if len(fds) == 1 {
			file = os.NewFile(uintptr(fds[0]), "socket")
		}
	}
	var m message
	if err := json.Unmarshal(data[:n], &m); err != nil {
		file.Close()
		return message{}, nil, io.ErrUnexpectedEOF
	}
	return m, file, nil
}

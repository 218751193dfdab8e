//go:build linux

package terminal

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// tick is how long a read waits before it looks at what else has changed.
const tick = 50 * time.Millisecond

// control runs f on a file's descriptor. Unlike Fd, it leaves the file's
// blocking mode alone, and is safe while another goroutine closes the file.
func control(file *os.File, f func(fd int) error) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	var result error
	err = raw.Control(func(fd uintptr) { result = f(int(fd)) })
	return errors.Join(err, result)
}

// get is control for a function that returns a value.
func get[T any](file *os.File, f func(fd int) (T, error)) (T, error) {
	var value T
	err := control(file, func(fd int) (err error) {
		value, err = f(fd)
		return err
	})
	return value, err
}

// duplicate returns another descriptor for a file. A write to it fails when
// the reader has gone, whereas one to descriptor 1 or 2 would end argfence.
func duplicate(file *os.File) (*os.File, error) {
	return get(file, func(fd int) (*os.File, error) {
		copied, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 3)
		if err != nil {
			return nil, err
		}
		return os.NewFile(uintptr(copied), file.Name()), nil
	})
}

// readable waits up to a tick, and reports whether a read would now return at
// once. The wait ends early when stop, which may be nil, becomes readable.
func readable(file, stop *os.File) bool {
	polled := []unix.PollFd{{Events: unix.POLLIN}, {Fd: -1, Events: unix.POLLIN}}
	if stop != nil {
		polled[1].Fd = int32(stop.Fd())
	}
	err := control(file, func(fd int) error {
		polled[0].Fd = int32(fd)
		for {
			_, err := unix.Poll(polled, int(tick.Milliseconds()))
			if !errors.Is(err, unix.EINTR) {
				return err
			}
		}
	})
	return polled[0].Revents != 0 || err != nil
}

func settings(file *os.File) (*unix.Termios, error) {
	return get(file, func(fd int) (*unix.Termios, error) { return unix.IoctlGetTermios(fd, unix.TCGETS) })
}

func configure(file *os.File, s *unix.Termios) error {
	return control(file, func(fd int) error { return unix.IoctlSetTermios(fd, unix.TCSETS, s) })
}

func isTerminal(file *os.File) bool {
	_, err := settings(file)
	return err == nil
}

// isPipe reports whether another program reads what is written to the file.
func isPipe(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
}

func sameFile(a, b *os.File) bool {
	first, errFirst := a.Stat()
	second, errSecond := b.Stat()
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// foregroundGroup returns a terminal's foreground process group, or 0 if we cannot know it.
func foregroundGroup(file *os.File) int {
	group, _ := get(file, func(fd int) (uint32, error) { return unix.IoctlGetUint32(fd, unix.TIOCGPGRP) })
	return int(group)
}

// inForeground reports whether we can use a terminal without being stopped for it.
func inForeground(file *os.File) bool {
	group := foregroundGroup(file)
	return group == 0 || group == unix.Getpgrp()
}

func sizeOf(file *os.File) unix.Winsize {
	size, err := get(file, func(fd int) (*unix.Winsize, error) { return unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ) })
	if err != nil {
		return unix.Winsize{}
	}
	return *size
}

func resize(file *os.File, size unix.Winsize) {
	_ = control(file, func(fd int) error { return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &size) })
}

// rawSettings returns s changed so that bytes pass both ways untouched.
func rawSettings(s unix.Termios) *unix.Termios {
	s.Iflag &^= unix.IGNBRK | unix.BRKINT | unix.PARMRK | unix.ISTRIP | unix.INLCR | unix.IGNCR | unix.ICRNL | unix.IXON
	s.Oflag &^= unix.OPOST
	s.Lflag &^= unix.ECHO | unix.ECHONL | unix.ICANON | unix.ISIG | unix.IEXTEN
	s.Cc[unix.VMIN] = 1
	s.Cc[unix.VTIME] = 0
	return &s
}

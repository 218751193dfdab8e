//go:build linux

package airlock

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// A spot is a name in an open folder.
type spot struct {
	dir  int
	name string
}

// spotOf is for paths in the state folder, which the box cannot reach.
func spotOf(elements ...string) spot { return spot{unix.AT_FDCWD, filepath.Join(elements...)} }

func (s spot) stat() (stamp, error) {
	var st unix.Stat_t
	err := unix.Fstatat(s.dir, s.name, &st, unix.AT_SYMLINK_NOFOLLOW)
	if isAbsent(err) {
		return stamp{}, nil
	}
	return stampOf(&st), err
}

// open opens a regular file, and never waits on a FIFO that took its place.
func (s spot) open() (*os.File, error) {
	fd, err := unix.Openat(s.dir, s.name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	var st unix.Stat_t
	if unix.Fstat(fd, &st) != nil || !fileMode(st.Mode).isFile() {
		_ = unix.Close(fd)
		return nil, errRaced
	}
	return os.NewFile(uintptr(fd), s.name), nil
}

func (s spot) readLink() (string, error) {
	var buffer [unix.PathMax]byte
	size, err := unix.Readlinkat(s.dir, s.name, buffer[:])
	return string(buffer[:max(size, 0)]), err
}

// read returns the start of a file, or a link's target.
func (s spot) read(limit int64) ([]byte, error) {
	file, err := s.open()
	if errors.Is(err, unix.ELOOP) {
		target, err := s.readLink()
		return []byte(target), err
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

func (s spot) sync() {
	file, err := s.open()
	if err == nil {
		_ = file.Sync()
		_ = file.Close()
	}
}

func (s spot) unlink() { _ = unix.Unlinkat(s.dir, s.name, 0) }

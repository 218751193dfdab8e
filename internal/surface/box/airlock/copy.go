//go:build linux

package airlock

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// A version is what undo restores and a person approves: a type, a mode and content.
type version struct {
	Mode fileMode
	Sum  string `json:",omitempty"`
}

func (s spot) version() (version, error) {
	found, err := s.stat()
	if err != nil || !found.Mode.hasContent() {
		return version{Mode: found.Mode}, err
	}
	sum, err := s.sum(found)
	return version{found.Mode, sum}, err
}

// sum reads no more than was seen, however the file grows.
func (s spot) sum(seen stamp) (string, error) {
	if seen.Mode.isLink() {
		target, err := s.readLink()
		return hex.EncodeToString([]byte(target)), err
	}
	file, err := s.open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, io.LimitReader(file, seen.Size+1))
	return hex.EncodeToString(hash.Sum(nil)), err
}

func (t tree) sum(name string, seen stamp) (sum string, err error) {
	err = t.at(name, func(s spot) error {
		sum, err = s.sum(seen)
		return err
	})
	return sum, err
}

func (t tree) version(name string) (found version, err error) {
	err = t.at(name, func(s spot) error {
		found, err = s.version()
		return err
	})
	if isAbsent(err) {
		return version{}, nil
	}
	return found, err
}

// clockTick is a little more than the coarsest step of the kernel's file times.
const clockTick = 11 * time.Millisecond

// settle waits until any further write to an entry is sure to change its stamp.
func settle(seen stamp) {
	age := time.Since(time.Unix(0, seen.Changed))
	if age > -clockTick && age < clockTick {
		time.Sleep(clockTick - age)
	}
}

// copyEntry makes a new file or link with the content that was seen, and the given
// mode. The two share nothing afterwards, so a hard link carries no further.
func copyEntry(from spot, seen stamp, to spot, mode fileMode) error {
	to.unlink()
	if seen.Mode.isLink() {
		target, err := from.readLink()
		if err != nil {
			return err
		}
		return unix.Symlinkat(target, to.dir, to.name)
	}
	source, err := from.open()
	if err != nil {
		return err
	}
	defer source.Close()
	return create(to, func(file *os.File) error {
		if err := copyBytes(file, source, seen.Size); err != nil {
			return err
		}
		if err := unix.Fchmod(int(file.Fd()), mode.permissions()); err != nil {
			return err
		}
		// The time is in the past, so that the next write is sure to change it.
		modified := unix.NsecToTimeval(min(seen.Modified, seen.Changed))
		return unix.Futimes(int(file.Fd()), []unix.Timeval{modified, modified})
	})
}

func copyBytes(to, from *os.File, size int64) error {
	if unix.IoctlFileClone(int(to.Fd()), int(from.Fd())) == nil {
		return to.Truncate(size)
	}
	_, err := io.CopyN(to, from, size) // This uses copy_file_range.
	if errors.Is(err, io.EOF) {
		return errRaced
	}
	return err
}

// create makes a file. In the user's folder it gets its name only once it is whole.
func create(at spot, fill func(*os.File) error) error {
	fd := -1
	if at.name == nearName {
		fd, _ = unix.Openat(at.dir, ".", unix.O_WRONLY|unix.O_TMPFILE|unix.O_CLOEXEC, 0o600)
	}
	isNameless := fd >= 0
	if !isNameless {
		var err error
		fd, err = unix.Openat(at.dir, at.name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
		if err != nil {
			return err
		}
	}
	file := os.NewFile(uintptr(fd), at.name)
	err := fill(file)
	if err == nil && isNameless {
		err = unix.Linkat(unix.AT_FDCWD, procPath(fd), at.dir, at.name, unix.AT_SYMLINK_FOLLOW)
	}
	return errors.Join(err, file.Close())
}

// snapshot copies an entry that may be changing. A file that only grew, as a log
// does, is taken as far as it was seen.
func (s spot) snapshot(seen stamp, to spot, mode fileMode) error {
	settle(seen)
	if err := copyEntry(s, seen, to, mode); err != nil {
		return err
	}
	now, err := s.stat()
	hasGrown := now.Inode == seen.Inode && seen.Size > 0 && now.Size > seen.Size
	if err == nil && now != seen && !hasGrown {
		return errRaced
	}
	return err
}

func (t tree) snapshot(name string, seen stamp, to spot, mode fileMode) error {
	return t.at(name, func(from spot) error { return from.snapshot(seen, to, mode) })
}

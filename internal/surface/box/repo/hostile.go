//go:build linux

package repo

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// maxEntries bounds the names in one of the box's folders, and its refs.
const maxEntries = 200_000

// A hostile is the .git folder in the folder that it names, which the box may
// change at any moment. Its methods take each step of a path from an open
// folder, and follow no link.
type hostile string

// folder opens a folder, and makes it first if asked to.
func (h hostile) folder(name string, create bool) (*os.File, error) {
	const flags = unix.O_RDONLY | unix.O_DIRECTORY | unix.O_CLOEXEC
	if !filepath.IsLocal(name) {
		return nil, fs.ErrInvalid
	}
	fd, err := unix.Open(string(h), flags, 0)
	for _, step := range split(path.Join(".git", name), '/') {
		if err != nil {
			break
		}
		parent := fd
		if create {
			_ = unix.Mkdirat(parent, step, 0o755) // If this fails, so does the next line.
		}
		fd, err = unix.Openat(parent, step, flags|unix.O_NOFOLLOW, 0)
		unix.Close(parent)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: ".git", Err: err}
	}
	return os.NewFile(uintptr(fd), name), nil
}

// open opens a regular file of at most limit bytes.
func (h hostile) open(name string, limit int64) (*os.File, fs.FileInfo, error) {
	dir, err := h.folder(path.Dir(name), false)
	if err != nil {
		return nil, nil, err
	}
	defer dir.Close()
	// Without O_NONBLOCK, a named pipe would hang this call.
	fd, err := unix.Openat(int(dir.Fd()), path.Base(name), unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(fd), name)
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		file.Close()
		return nil, nil, fmt.Errorf("a file in the box's .git is not a plain one of at most %d bytes", limit)
	}
	return file, info, nil
}

func (h hostile) read(name string, limit int64) ([]byte, error) {
	file, info, err := h.open(name, limit)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// line returns the text of a one-line file, or "" if there is none.
func (h hostile) line(name string) string {
	data, _ := h.read(name, 4096)
	return strings.TrimSpace(string(data))
}

// list returns the names in a folder, or none if it cannot be read.
func (h hostile) list(name string) []string {
	dir, err := h.folder(name, false)
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(maxEntries)
	return names
}

// walk visits a file, or all that lies in a folder, up to maxEntries names.
func (h hostile) walk(name string, visit func(name string, stat *unix.Stat_t)) {
	queue := []string{name}
	for i := 0; i < len(queue); i++ {
		stat, err := h.stat(queue[i])
		if err != nil {
			continue
		}
		if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
			visit(queue[i], stat)
			continue
		}
		for _, child := range h.list(queue[i]) {
			if len(queue) < maxEntries && len(queue[i]) < maxRefName {
				queue = append(queue, queue[i]+"/"+child)
			}
		}
	}
}

func (h hostile) stat(name string) (*unix.Stat_t, error) {
	dir, err := h.folder(path.Dir(name), false)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	var stat unix.Stat_t
	return &stat, unix.Fstatat(int(dir.Fd()), path.Base(name), &stat, unix.AT_SYMLINK_NOFOLLOW)
}

func (h hostile) has(name string) bool {
	_, err := h.stat(name)
	return err == nil
}

func (h hostile) remove(name string) {
	dir, err := h.folder(path.Dir(name), false)
	if err != nil {
		return
	}
	defer dir.Close()
	_ = unix.Unlinkat(int(dir.Fd()), path.Base(name), 0) // What stays harms only the box.
}

// write replaces a file in one step.
func (h hostile) write(name, text string) error {
	return h.replace(name, "."+rand.Text(), []byte(text), time.Time{}, func() bool { return true })
}

var errMoved = errors.New("it changed meanwhile")

// swap replaces a file under Git's own lock, if isSame holds by then.
func (h hostile) swap(name string, data []byte, modified time.Time, isSame func() bool) error {
	return h.replace(name, path.Base(name)+".lock", data, modified, isSame)
}

func (h hostile) replace(name, temporary string, data []byte, modified time.Time, isSame func() bool) error {
	dir, err := h.folder(path.Dir(name), true)
	if err != nil {
		return err
	}
	defer dir.Close()
	at := int(dir.Fd())
	fd, err := unix.Openat(at, temporary, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o644)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), name)
	_, err = file.Write(data)
	err = errors.Join(err, file.Close())
	if err == nil && !modified.IsZero() {
		when := unix.NsecToTimespec(modified.UnixNano())
		err = unix.UtimesNanoAt(at, temporary, []unix.Timespec{when, when}, unix.AT_SYMLINK_NOFOLLOW)
	}
	if err == nil && !isSame() {
		err = errMoved
	}
	if err == nil {
		err = unix.Renameat(at, temporary, at, path.Base(name))
	}
	if err != nil {
		_ = unix.Unlinkat(at, temporary, 0)
	}
	return err
}

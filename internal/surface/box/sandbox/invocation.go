//go:build linux

package sandbox

import (
	"bytes"
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// An invocation gathers bubblewrap's arguments and descriptors, and keeps the first error.
type invocation struct {
	args  []string
	files []*os.File
	owned []*os.File
	err   error

	emptyLayer string // It is set if bubblewrap mounts the overlays.
}

func (v *invocation) add(args ...string) { v.args = append(v.args, args...) }

// pass gives bubblewrap a file, and returns the number that it has there.
func (v *invocation) pass(file *os.File) string {
	v.files = append(v.files, file)
	return strconv.Itoa(2 + len(v.files))
}

// memory returns a file that holds data and is on no disk.
func (v *invocation) memory(data []byte) *os.File {
	fd, err := unix.MemfdCreate("argfence", unix.MFD_CLOEXEC)
	if err != nil {
		v.err = errors.Join(v.err, err)
		return nil
	}
	file := os.NewFile(uintptr(fd), "memory")
	v.owned = append(v.owned, file)
	_, err = file.WriteAt(data, 0)
	v.err = errors.Join(v.err, err)
	return file
}

func (v *invocation) close() {
	for _, file := range v.owned {
		file.Close()
	}
}

// mount adds the arguments that build the file system, parents first.
func (v *invocation) mount(entries []entry) {
	readOnly := []string{"/"}
	for _, e := range entries {
		switch e.kind {
		case bound:
			v.add("--ro-bind", e.host, e.path)
		case writable:
			v.add("--bind", e.host, e.path)
		case overlaid:
			if v.emptyLayer == "" {
				v.add("--ro-bind", e.host, e.path) // The outer namespace has the overlay already.
			} else {
				v.add("--overlay-src", v.emptyLayer, "--overlay-src", e.host, "--ro-overlay", e.path)
			}
		case link:
			v.add("--symlink", e.host, e.path)
		case scratch:
			v.add("--tmpfs", e.path)
		case covered:
			v.add("--tmpfs", e.path)
			readOnly = append(readOnly, e.path)
		case special:
			v.add(e.host, e.path)
		case written, copied:
			mode, option := "0444", "--ro-bind-data"
			if bytes.HasPrefix(e.data, []byte("#!")) {
				mode = "0555"
			}
			if e.kind == copied {
				option = "--file"
			}
			v.add("--perms", mode, option, v.pass(v.memory(e.data)), e.path)
		}
	}
	for _, path := range readOnly {
		v.add("--remount-ro", path)
	}
}

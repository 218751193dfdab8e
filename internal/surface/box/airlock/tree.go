//go:build linux

package airlock

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// A stamp tells cheaply whether an entry has changed. The zero stamp is an absent
// entry. A folder's stamp is its mode alone, since its entries have their own.
type stamp struct {
	Mode              fileMode
	Size              int64
	Modified, Changed int64
	Inode             uint64
}

// A fileMode is a type and permissions, as stat gives them.
type fileMode uint32

func (m fileMode) exists() bool        { return m != 0 }
func (m fileMode) isDir() bool         { return m&unix.S_IFMT == unix.S_IFDIR }
func (m fileMode) isFile() bool        { return m&unix.S_IFMT == unix.S_IFREG }
func (m fileMode) isLink() bool        { return m&unix.S_IFMT == unix.S_IFLNK }
func (m fileMode) hasContent() bool    { return m.isFile() || m.isLink() }
func (m fileMode) isSpecial() bool     { return m.exists() && !m.isDir() && !m.hasContent() }
func (m fileMode) permissions() uint32 { return uint32(m) & 0o7777 }

func stampOf(st *unix.Stat_t) stamp {
	mode := fileMode(st.Mode)
	if mode.isDir() {
		return stamp{Mode: mode}
	}
	return stamp{mode, st.Size, st.Mtim.Nano(), st.Ctim.Nano(), st.Ino}
}

// isMoved reports whether s is the other entry after no more than a rename.
func (s stamp) isMoved(other stamp) bool {
	s.Changed = other.Changed
	return s == other
}

// A tree is an open folder, below which no link is followed.
type tree struct{ fd int }

const followsNothing = unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS

func openTree(folder string) (tree, error) {
	fd, err := unix.Open(folder, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return tree{-1}, &fs.PathError{Op: "open", Path: folder, Err: err}
	}
	return tree{fd}, nil
}

func (t tree) close() { _ = unix.Close(t.fd) }

func (t tree) folder(name string) (tree, error) {
	fd, err := unix.Openat2(t.fd, path.Clean(name), &unix.OpenHow{
		Flags:   unix.O_RDONLY | unix.O_DIRECTORY | unix.O_CLOEXEC,
		Resolve: followsNothing,
	})
	if errors.Is(err, unix.ENOSYS) {
		return tree{-1}, errors.New("the box needs openat2, from Linux 5.6 or later")
	}
	return tree{fd}, err
}

// at calls use with the spot that a path names.
func (t tree) at(name string, use func(spot) error) error {
	parent, err := t.folder(path.Dir(name))
	if err != nil {
		return err
	}
	defer parent.close()
	return use(spot{parent.fd, path.Base(name)})
}

// stat returns the zero stamp for whatever it cannot reach.
func (t tree) stat(name string) (found stamp) {
	_ = t.at(name, func(s spot) (err error) {
		found, err = s.stat()
		return err
	})
	return found
}

func (t tree) read(name string, limit int64) (content []byte, err error) {
	err = t.at(name, func(s spot) error {
		content, err = s.read(limit)
		return err
	})
	return content, err
}

// list returns the entries of a folder that was just opened.
func (t tree) list(limit int) (map[string]stamp, error) {
	return t.listBy(limit, spot.stat)
}

func (t tree) listBy(limit int, stat func(spot) (stamp, error)) (map[string]stamp, error) {
	var names []string
	var buffer [8192]byte
	for {
		size, err := unix.ReadDirent(t.fd, buffer[:])
		if err != nil {
			return nil, err
		}
		if size == 0 {
			break
		}
		_, _, names = unix.ParseDirent(buffer[:size], -1, names)
		if len(names) > limit {
			return nil, fmt.Errorf("the folder has more than %d entries", limit)
		}
	}
	entries := make(map[string]stamp, len(names))
	for _, name := range names {
		found, err := stat(spot{t.fd, name})
		if err != nil {
			return nil, err
		}
		if found.Mode.exists() {
			entries[name] = found
		}
	}
	return entries, nil
}

func (t tree) isEmpty(name string) bool {
	folder, err := t.folder(name)
	if err != nil {
		return false
	}
	defer folder.close()
	_, err = folder.list(0)
	return err == nil
}

func (t tree) chmod(name string, mode fileMode) error {
	folder, err := t.folder(name)
	if err != nil {
		return err
	}
	defer folder.close()
	return unix.Fchmod(folder.fd, mode.permissions())
}

// procPath names an open file, for calls that take no descriptor.
func procPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }

func isAbsent(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP)
}

// discard removes a tree in the state folder, even if the box made it read-only.
func discard(folder string) {
	if os.RemoveAll(folder) == nil {
		return
	}
	root, err := os.OpenRoot(filepath.Dir(folder))
	if err != nil {
		return
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), filepath.Base(folder), func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = root.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(folder)
}

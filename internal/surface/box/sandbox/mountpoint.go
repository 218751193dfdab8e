//go:build linux

package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

// makeMountPoints prepares the mount points that lie in writable folders. Bubblewrap would follow
// a link that an earlier box left there, and so mount, or create a file, wherever that box chose.
func makeMountPoints(entries []entry) ([]entry, error) {
	var ready []entry
	for _, e := range entries {
		above, ok := holder(ready, e.path)
		if !ok && e.kind == written {
			e.kind = copied
		}
		if ok && above.kind == writable {
			if err := makeMountPoint(above, e); err != nil {
				return nil, fmt.Errorf("cannot prepare %q in the box: %w", e.path, err)
			}
			if e.kind == link {
				continue
			}
		}
		ready = append(ready, e)
	}
	return ready, nil
}

func makeMountPoint(above, e entry) error {
	root, err := os.OpenRoot(above.host)
	if err != nil {
		return err
	}
	defer root.Close()
	names := strings.Split(strings.TrimPrefix(e.path, above.path+"/"), "/")
	for i := range names {
		want := fs.ModeDir
		if i == len(names)-1 {
			want = e.fileType()
		}
		// A share's files are the user's, so nothing there is moved.
		mayMove := above.host != hostpath.Resolve(above.path)
		if err := ensure(root, filepath.Join(names[:i+1]...), want, e.host, mayMove); err != nil {
			return err
		}
	}
	return nil
}

func (e entry) fileType() fs.FileMode {
	switch {
	case e.kind == link:
		return fs.ModeSymlink
	case e.kind == written || e.fromHost() && !isFolder(e.host):
		return 0
	}
	return fs.ModeDir
}

// ensure makes name a file of the wanted type. What is in the way is renamed, never deleted.
func ensure(root *os.Root, name string, want fs.FileMode, target string, mayMove bool) error {
	info, err := root.Lstat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err == nil {
		found := info.Mode().Type() &^ (fs.ModeSocket | fs.ModeNamedPipe)
		if mayMove {
			found = info.Mode().Type()
		}
		current, _ := root.Readlink(name)
		switch {
		case found == want && want == fs.ModeDir && mayMove && info.Mode().Perm()&0o700 != 0o700:
			return root.Chmod(name, 0o700)
		case found == want && (want != fs.ModeSymlink || current == target):
			return nil
		case !mayMove:
			return fmt.Errorf("%q is a link or another kind of file; move it away", filepath.Join(root.Name(), name))
		}
		if err := root.Rename(name, filepath.Join(filepath.Dir(name), "displaced-"+rand.Text())); err != nil {
			return err
		}
	}
	switch want {
	case fs.ModeDir:
		return root.Mkdir(name, 0o755)
	case fs.ModeSymlink:
		return root.Symlink(target, name)
	}
	file, err := root.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	return file.Close()
}

//go:build linux

package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

type kind int

const (
	bound    kind = iota // The host's file or folder, read-only.
	overlaid             // The host's folder, read-only, with its sockets and pipes cut off.
	writable             // The host's file or folder.
	link                 // A symbolic link to host.
	scratch              // An empty folder in memory.
	covered              // An empty, read-only folder over something hidden.
	special              // /proc or /dev, with bubblewrap's option in host.
	written              // A read-only file that holds data.
	copied               // The same in the box's read-only root, where it needs no mount.
)

// An entry is one part of the box's file system.
type entry struct {
	kind       kind
	host, path string
	data       []byte
	private    bool // It is the box's own folder, where no program of the host works.
	shared     bool // The user asked for it, so it may hold anything.
}

func (e entry) fromHost() bool { return e.kind == bound || e.kind == overlaid || e.kind == writable }

// plan returns the box's file system, parents first, with its mount points ready.
func plan(spec Spec, overlays bool) ([]entry, error) {
	for _, path := range append([]string{spec.Home, spec.Dir}, spec.Hide...) {
		if !filepath.IsAbs(path) {
			return nil, fmt.Errorf("the box needs a full path, not %q", path)
		}
	}
	spec.Home = filepath.Clean(spec.Home)
	var hidden []string
	for _, path := range spec.Hide {
		hidden = append(hidden, hostpath.Resolve(path))
	}
	entries, err := system(spec)
	if err != nil {
		return nil, err
	}
	for _, m := range spec.Mounts {
		e, err := mountEntry(m, hidden)
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	for path, data := range spec.Files {
		entries = append(entries, entry{kind: written, path: filepath.Clean(path), data: data})
	}
	for _, e := range arrange(toolchains(spec, hidden)) {
		if needed(e, entries, spec.Home) {
			entries = append(entries, e)
		}
	}
	entries = arrange(entries)
	if overlays {
		useOverlays(entries, hidden)
	}
	covers, err := cover(entries, hidden, append(systemSecrets(), hostSockets(entries)...))
	if err != nil {
		return nil, err
	}
	return makeMountPoints(arrange(append(entries, covers...)))
}

func mountEntry(m Mount, hidden []string) (entry, error) {
	host, err := filepath.EvalSymlinks(m.Host)
	if err != nil {
		return entry{}, fmt.Errorf("cannot show %q in the box: %w", m.Host, err)
	}
	path := filepath.Clean(m.Path)
	if !filepath.IsAbs(host) || !filepath.IsAbs(path) || path == "/" || underAny(host, []string{"/proc", "/sys"}) {
		return entry{}, fmt.Errorf("cannot show %q at %q in the box; give the full path of an ordinary folder other than /", m.Host, m.Path)
	}
	info, err := os.Stat(host)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return entry{}, fmt.Errorf("cannot show %q in the box, which takes only files and folders; use --reach for a service", m.Host)
	}
	private := underAny(host, hidden)
	if private && hostpath.Resolve(path) == host {
		return entry{}, fmt.Errorf("cannot share %q, which holds argfence's own state", m.Host)
	}
	e := entry{kind: bound, host: host, path: path, private: private, shared: !private}
	if m.Writable {
		e.kind = writable
	}
	return e, nil
}

// arrange puts parents first. Of two entries at one path, the later stays.
func arrange(entries []entry) []entry {
	slices.Reverse(entries)
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.path, b.path) })
	return slices.CompactFunc(entries, func(a, b entry) bool { return a.path == b.path })
}

// holder returns the innermost entry at or above a path.
func holder(entries []entry, path string) (found entry, ok bool) {
	for _, e := range entries {
		if hostpath.IsIn(path, e.path) && len(e.path) >= len(found.path) {
			found, ok = e, true
		}
	}
	return found, ok
}

// needed reports whether a toolchain's part is missing from the box so far.
func needed(part entry, entries []entry, home string) bool {
	if part.kind == link && slices.ContainsFunc(entries, func(e entry) bool { return hostpath.IsIn(e.path, part.path) }) {
		return false // The box has a real folder there, such as a home that the host reaches by a link.
	}
	above, ok := holder(entries, part.path)
	switch {
	case !ok:
		return true
	case above.path == part.path:
		return false
	case above.kind == scratch || above.path == home && above.host != hostpath.Resolve(home):
		return true
	case above.private && part.kind == bound:
		// The workspace's copy lacks ignored folders, such as a virtual environment, unless a box made its own.
		return isVacant(rebase(part.path, above.path, above.host))
	}
	return false
}

// isVacant reports whether a path holds nothing, or an empty folder, such as an earlier run's mount point.
func isVacant(path string) bool {
	folder, err := os.OpenFile(path, syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(1)
	return len(names) == 0
}

//go:build linux

package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

// hostSockets returns the sockets and named pipes that no overlay cuts off. Shares are searched.
// The system and the toolchains are too large for that, so the kernel's list serves for them.
func hostSockets(entries []entry) []string {
	var found, direct []string
	for _, e := range entries {
		if e.kind != bound && e.kind != writable || e.private {
			continue
		}
		direct = append(direct, e.host)
		if !e.shared {
			continue
		}
		_ = filepath.WalkDir(e.host, func(path string, d fs.DirEntry, err error) error {
			// A folder that cannot be listed may still be entered, so it is covered whole.
			if err != nil || d.Type()&(fs.ModeSocket|fs.ModeNamedPipe) != 0 {
				found = append(found, path)
			}
			return nil
		})
	}
	table, _ := os.ReadFile("/proc/net/unix")
	seen := map[string]bool{}
	for line := range strings.Lines(string(table)) {
		_, name, ok := strings.Cut(strings.TrimSuffix(line, "\n"), " /")
		if !ok || seen[name] {
			continue
		}
		seen[name] = true
		path := hostpath.Resolve("/" + name)
		info, err := os.Lstat(path)
		if err == nil && info.Mode()&fs.ModeSocket != 0 && underAny(path, direct) {
			found = append(found, path)
		}
	}
	return found
}

// cover returns the entries that hide host paths wherever the box would see them.
// The hidden paths must stay hidden even if they appear later; the others count only if they exist.
func cover(entries []entry, hidden, others []string) ([]entry, error) {
	var covers []entry
	paths := slices.Concat(hidden, others)
	slices.Sort(paths)
	for _, path := range paths {
		for _, e := range entries {
			if !e.fromHost() || e.private || path == e.host || !hostpath.IsIn(path, e.host) {
				continue
			}
			inside := rebase(path, e.host, e.path)
			above, _ := holder(entries, inside)
			outer, _ := holder(covers, inside)
			if above.path != e.path || outer.kind == covered && len(outer.path) > len(e.path) {
				continue
			}
			switch {
			case isFolder(path):
				covers = append(covers, entry{kind: covered, path: inside})
			case exists(path):
				covers = append(covers, entry{kind: bound, host: os.DevNull, path: inside})
			case e.shared && slices.Contains(hidden, path):
				return nil, fmt.Errorf("cannot share %q, where argfence may later write %q; share a smaller folder", e.host, path)
			default:
				continue
			}
			if e.kind == writable {
				covers = append(pins(e, path), covers...)
			}
		}
	}
	return covers, nil
}

// pins mounts each folder between a writable share and a hidden path on itself. A mount point
// cannot be renamed, so the box cannot move the hidden path to where the next run would show it.
func pins(share entry, path string) []entry {
	var pinned []entry
	for folder := filepath.Dir(path); folder != share.host; folder = filepath.Dir(folder) {
		pinned = append(pinned, entry{kind: writable, host: folder, path: rebase(folder, share.host, share.path)})
	}
	return pinned
}

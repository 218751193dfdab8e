//go:build linux

package airlock

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/sys/unix"
)

// Held is a change that waits for a person. Path and Diff are the box's own text, so
// they must be made inert before they are shown.
type Held struct {
	Path, Diff string
	// IsUnseen says that Diff does not show the content, so nobody can approve it.
	IsUnseen bool

	// These bind an approval to what was shown.
	before stamp
	after  version
}

func (a *Airlock) waiting() []Held {
	var waiting []Held
	room := int64(maxDiffs)
	for _, name := range slices.Sorted(maps.Keys(a.held)) {
		held, err := a.describe(name, &room)
		if err != nil {
			held = Held{Path: name, Diff: "It cannot be read: " + err.Error() + "\n"}
		}
		waiting = append(waiting, held)
	}
	return waiting
}

// describe shows a change, and spends room on the content that it compares.
func (a *Airlock) describe(name string, room *int64) (Held, error) {
	e := entry{node: a.index.root.find(name), inUser: a.user.stat(name), inBox: a.box.stat(name)}
	if e.node == nil {
		return Held{}, errAltered
	}
	held := Held{Path: name, before: e.inUser, after: version{Mode: e.inBox.Mode}}
	var before, after []byte
	err := a.checkLimits(e)
	if err == nil && e.inBox.Mode.hasContent() {
		held.after, err = a.stage(e)
		if err == nil {
			after, err = a.dock().read(maxDiff)
		}
	}
	if err == nil && e.inUser.Mode.hasContent() {
		before, err = a.user.read(name, maxDiff)
	}
	if err != nil {
		return Held{}, err
	}
	if e.inUser.Mode != held.after.Mode {
		held.Diff = fmt.Sprintf("was %s, becomes %s\n", describeMode(e.inUser.Mode), describeMode(held.after.Mode))
	}
	size := max(e.inUser.Size, e.inBox.Size)
	if size > min(maxDiff, *room) || !isText(after) && !utf8.Valid(after) {
		held.Diff += fmt.Sprintf("NOT SHOWN, being binary or too large: was %d bytes, becomes %d\n", e.inUser.Size, e.inBox.Size)
		held.IsUnseen = held.after.Mode.hasContent()
		return held, nil
	}
	*room -= size
	held.Diff += string(diff.Diff("a/"+name, before, "b/"+name, after))
	return held, nil
}

func describeMode(mode fileMode) string {
	switch {
	case !mode.exists():
		return "absent"
	case mode.isLink():
		return "a symbolic link"
	case mode.isDir():
		return "a folder"
	}
	return fmt.Sprintf("a file of mode %o", mode.permissions())
}

// Release carries changes that a person approved. One that is no longer what was shown
// stays where it is, and is named in the error.
func (a *Airlock) Release(approved []Held) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.isClosed {
		return os.ErrClosed
	}
	var failures []error
	p := pass{approved: map[string]Held{}}
	for _, held := range approved {
		now, err := a.describe(held.Path, new(int64))
		if err != nil || now.before != held.before || now.after != held.after {
			failures = append(failures, fmt.Errorf("%q: %w", held.Path, errAltered))
			continue
		}
		p.approved[held.Path] = held
	}
	failures = append(failures, a.revisit(p, slices.Sorted(maps.Keys(p.approved))))
	return errors.Join(failures...)
}

// SetAside keeps changes that nobody approved in a new folder outside the workspace, and
// puts the user's versions back in the copy. A deletion leaves nothing to keep.
func (a *Airlock) SetAside(unapproved []Held) (folder string, err error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.isClosed {
		return "", os.ErrClosed
	}
	var names []string
	for _, held := range unapproved {
		names = append(names, held.Path)
	}
	return a.reject(names)
}

func (a *Airlock) reject(names []string) (string, error) {
	if len(names) == 0 {
		return "", nil
	}
	folder, err := a.newAsideFolder()
	if err != nil {
		return "", err
	}
	p := pass{asideFolder: folder, rejected: map[string]bool{}}
	for _, name := range names {
		p.rejected[name] = true
	}
	err = a.revisit(p, names)
	// New folders that held only such files go too.
	for _, name := range names {
		for parent := filepath.Dir(name); parent != "." && !a.user.stat(parent).Mode.exists(); parent = filepath.Dir(parent) {
			_ = a.box.at(parent, func(at spot) error { return unix.Unlinkat(at.dir, at.name, unix.AT_REMOVEDIR) })
		}
	}
	return folder, err
}

// revisit makes a pass over some held paths, and fails if any is still unsettled.
func (a *Airlock) revisit(p pass, names []string) error {
	for _, name := range names {
		if n := a.index.root.find(name); n != nil && n.parent != nil {
			n.parent.touch(shallow)
		}
	}
	failures := []error{a.carry(p)}
	for _, name := range names {
		if reason, isRefused := a.refused[name]; isRefused {
			failures = append(failures, fmt.Errorf("%q: %s", name, reason))
		} else if a.held[name] {
			failures = append(failures, fmt.Errorf("%q depends on another change that still waits", name))
		}
	}
	return errors.Join(failures...)
}

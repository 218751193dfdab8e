//go:build linux

package airlock

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxOutputSearch bounds the look for output in one of the user's ignored folders. It
// serves only a notice, which must not delay the exit.
const maxOutputSearch = 5000

// output remembers the ignored paths that only the copy has. Otherwise they would pass
// for the box's new work once their rule is gone.
type output struct {
	earlier, now map[string]bool
	isUnsaved    bool
	retired      []Aside
}

func (a *Airlock) loadOutput() {
	a.output = output{earlier: map[string]bool{}, now: map[string]bool{}}
	content, _ := os.ReadFile(a.path(outputFile)) // Before the first output there is no file.
	for _, name := range strings.FieldsFunc(string(content), func(c rune) bool { return c == 0 }) {
		a.output.earlier[name] = true
		a.output.isUnsaved = true
	}
}

func (a *Airlock) noteOutput(name string) {
	if !a.output.now[name] && len(a.output.now) < a.limits.entries {
		a.output.now[name] = true
		a.output.isUnsaved = true
	}
}

func (a *Airlock) saveOutput() error {
	if !a.output.isUnsaved {
		return nil
	}
	a.output.isUnsaved = false
	return a.write(a.path(outputFile), []byte(strings.Join(slices.Collect(maps.Keys(a.output.now)), "\x00")))
}

// retireOutput moves output that has lost its rule out of the copy, and keeps it.
func (a *Airlock) retireOutput(name string) error {
	folder, err := a.newAsideFolder()
	if err != nil {
		return err
	}
	kept := spotOf(folder, filepath.Base(name))
	if err := a.box.at(name, func(at spot) error { return move(at, kept) }); err != nil {
		return err
	}
	a.output.retired = append(a.output.retired, Aside{Path: name, Kept: kept.name})
	return nil
}

// holdsOutput reports whether the box has made or changed anything in its copy of an
// ignored folder. It spends room on each entry, and gives up when none is left.
func (a *Airlock) holdsOutput(n *node, room *int) bool {
	if *room <= 0 {
		return false
	}
	folder, err := a.box.folder(n.path)
	if err != nil {
		return a.box.stat(n.path).Mode.exists()
	}
	entries, err := folder.list(len(n.children))
	folder.close()
	if err != nil {
		return true // It has more entries than the user's.
	}
	*room -= len(entries)
	for name, found := range entries {
		child := n.children[name]
		if child == nil || found != child.box || found.Mode.isDir() && a.holdsOutput(child, room) {
			return true
		}
	}
	return false
}

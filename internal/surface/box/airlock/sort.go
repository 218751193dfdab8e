//go:build linux

package airlock

import (
	"bytes"
	"fmt"
	"strings"
)

// see sorts one entry: it never crosses, is hidden, is ignored, or is carried.
func (a *Airlock) see(parent *node, name string, user, box stamp, s scope) {
	path, n := parent.pathOf(name), parent.children[name]
	if isReserved(name) || user.Mode.isSpecial() {
		return
	}
	delete(a.refused, path)
	delete(a.held, path)
	if !user.Mode.exists() && !box.Mode.exists() {
		a.remove(n)
		return
	}
	isIgnored := a.isIgnored(n, path, user, box, s)
	if (a.pass.isOpening || a.pass.isLast) && !isIgnored {
		box = a.unseal(path, box)
	}
	if !user.Mode.exists() && (n == nil || !n.user.Mode.exists()) {
		if isIgnored || box.Mode.isDir() && (a.isWorktree(path) || a.ignoresItself(path) || a.holdsPackages(path, name)) {
			a.pass.ignored = append(a.pass.ignored, path)
			a.noteOutput(path)
			a.remove(n)
			return
		}
		if a.pass.isOpening && a.output.earlier[path] {
			a.remove(n)
			a.refuse(path, a.retireOutput(path))
			return
		}
		if err := a.admit(parent, name, s); err != nil {
			a.refuse(path, err)
			return
		}
	}
	e := entry{parent.child(name), user, box, s.isOverruled || a.pass.overrules(path, user, box)}
	a.noteLink(path, user.Mode)
	switch {
	case a.hides(e):
		a.plan(e, a.hide)
		if user.Mode.isLink() {
			a.pass.hiddenLinks = append(a.pass.hiddenLinks, path)
		}
	case isIgnored:
		a.seeIgnored(e, s)
	default:
		if e.isIgnored || e.isHidden { // What the box did to it meanwhile does not count.
			s.isOverruled = s.isOverruled || e.isIgnored && a.pass.isOpening
			a.index.forget(e.node)
			a.index.set(e.node, agreed{})
		}
		a.seeCarried(e, s)
	}
}

// admit counts an entry that only the box has against the limits.
func (a *Airlock) admit(parent *node, name string, s scope) error {
	switch {
	case parent.children[name] != nil:
		return nil
	case s.depth >= a.limits.depth || len(parent.path) > maxPath:
		return fmt.Errorf("it lies %d folders or %d bytes deep, or deeper", a.limits.depth, maxPath)
	case a.newEntries >= a.limits.entries:
		return fmt.Errorf("the box has made more than %d files and folders in this run", a.limits.entries)
	}
	a.newEntries++
	parent.child(name).isNew = true
	return nil
}

// remove drops a path that neither side has.
func (a *Airlock) remove(n *node) {
	if n == nil || n.parent.children[n.name()] != n {
		return
	}
	a.removeChildren(n)
	a.index.set(n, agreed{})
	a.links.set(n.path, "")
	delete(a.held, n.path)
	delete(a.refused, n.path)
	delete(n.parent.children, n.name())
	if n.isNew {
		a.newEntries--
	}
}

func (a *Airlock) removeChildren(n *node) {
	for _, child := range n.children {
		a.remove(child)
	}
	n.folder = nil
}

// isWorktree reports whether a new folder of the box's is a linked worktree of Git.
func (a *Airlock) isWorktree(path string) bool {
	content, _ := a.box.read(path+"/.git", maxPath)
	return bytes.HasPrefix(content, []byte("gitdir:")) && strings.Contains(string(content), "/worktrees/")
}

// holdsPackages reports whether a new folder of the box's is npm's or a virtual environment. It is
// output even where nothing ignores it yet, and its links would not survive the crossing.
func (a *Airlock) holdsPackages(path, name string) bool {
	return name == "node_modules" || a.box.stat(path+"/pyvenv.cfg").Mode.isFile()
}

// ignoresItself reports whether a new folder of the box's says that all of it is ignored,
// as virtual environments and caches do.
func (a *Airlock) ignoresItself(path string) bool {
	content, _ := a.box.read(path+"/.gitignore", maxPath)
	patterns := parsePatterns(string(content))
	return len(patterns) == 1 && !patterns[0].isNegated && !patterns[0].isAnchored && !patterns[0].isForFolder && patterns[0].segments[0] == "*"
}

func (a *Airlock) seeCarried(e entry, s scope) {
	isUserDir, isBoxDir, wasDir := e.inUser.Mode.isDir(), e.inBox.Mode.isDir(), e.user.Mode.isDir()
	s.inUser, s.inBox = isUserDir, isBoxDir
	switch {
	case !isUserDir && !isBoxDir:
		a.removeChildren(e.node)
		if e.inUser != e.user || e.inBox != e.box {
			a.plan(e, a.carryFile)
		}
	case isUserDir && isBoxDir:
		if e.inUser != e.user || e.inBox != e.box {
			a.plan(e, a.carryMode)
		}
		a.descend(e, s)
	case isUserDir && wasDir && !e.isOverruled: // The box removed or replaced a folder.
		if a.descend(e, s) {
			a.plan(e, a.removeUsersFolder)
		}
	case isUserDir: // The user made a folder.
		if wasDir {
			a.index.forget(e.node)
		}
		a.plan(e, func(e entry) error { return a.makeBoxFolder(e.node) })
		a.descend(e, s)
	case wasDir || e.inUser != e.user || e.isOverruled: // The user's side has no room for the box's folder.
		s.isOverruled = true
		if a.descend(e, s) {
			a.plan(e, a.removeBoxFolder)
		}
	default: // The box made a folder.
		a.plan(e, a.carryNewFolder)
		a.descend(e, s)
	}
}

// descend scans a folder if it is due, and reports whether it could be read.
func (a *Airlock) descend(e entry, s scope) bool {
	s.depth++
	if s.due != whole {
		s.due = none
	}
	if !s.inUser || !s.inBox {
		s.due = whole
	}
	if s.due == none && e.folder != nil && e.isListed && e.due == none {
		return true
	}
	err := a.scan(e.node, s)
	if err != nil {
		e.isListed = false
		a.refuse(e.path, err)
	}
	return err == nil
}

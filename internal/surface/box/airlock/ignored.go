//go:build linux

package airlock

import (
	"math"

	"golang.org/x/sys/unix"
)

// isIgnored decides by the user's side. Git ignores no file that it tracks, but the box
// can commit, so a file that was ignored at the start of the run stays so.
func (a *Airlock) isIgnored(n *node, path string, user, box stamp, s scope) bool {
	if n != nil && n.isIgnored && n.user.Mode.exists() && !user.Mode.exists() {
		return true // The user removed it, perhaps with the rule, and the copy must follow.
	}
	isDir := user.Mode.isDir() || !user.Mode.exists() && box.Mode.isDir()
	if !s.isIgnored && !s.rules.ignores(path, isDir) {
		return false
	}
	return isDir || n != nil && n.isIgnored && !a.pass.isOpening || !a.config.Tracked(path)
}

// seeIgnored plans for an ignored entry of the user's, which only ever goes inwards.
func (a *Airlock) seeIgnored(e entry, s scope) {
	isNewlyIgnored := !e.isIgnored
	known := e.agreed
	known.isIgnored, known.isHidden = true, false
	a.index.set(e.node, known)
	if !e.inUser.Mode.isDir() {
		// A new box gets back what the last one removed, and the user's own rules.
		isReset := a.pass.isOpening && (!e.inBox.Mode.exists() || e.inBox != e.box && a.waits(e.path))
		if e.inUser != e.user || isReset {
			a.plan(e, a.bringIgnored)
		} else if e.inBox != e.box && e.inBox.Mode.exists() {
			a.pass.ignored = append(a.pass.ignored, e.path)
		}
		return
	}
	if isNewlyIgnored || a.pass.isOpening {
		a.findTracked(e.node)
	}
	if e.asFolder().holdsTracked {
		s.isIgnored, s.inUser, s.inBox = true, true, e.inBox.Mode.isDir()
		if !e.user.Mode.isDir() || a.pass.isOpening {
			a.plan(e, func(e entry) error { return a.makeBoxFolder(e.node) })
		}
		a.descend(e, s)
		return
	}
	if a.pass.isLast {
		room := maxOutputSearch
		if a.holdsOutput(e.node, &room) {
			a.pass.ignored = append(a.pass.ignored, e.path)
		}
		return
	}
	if !e.inBox.Mode.isDir() && e.user.Mode.isDir() && !a.pass.isOpening {
		e.due = none // The box removed its copy, and may be about to make its own.
		return
	}
	if e.due != none || !e.isListed {
		e.due, e.isListed = none, true
		a.plan(e, a.refreshTop)
	}
}

// findTracked marks the folders, at or below an ignored one, that hold tracked files.
func (a *Airlock) findTracked(n *node) bool {
	if !n.user.Mode.isDir() {
		return n.user.Mode.exists() && !n.isHidden && (a.pass.isOpening || !n.isIgnored) && a.config.Tracked(n.path)
	}
	holdsTracked := false
	for _, child := range n.children {
		holdsTracked = a.findTracked(child) || holdsTracked
	}
	if holdsTracked {
		n.asFolder().holdsTracked = true
	}
	return holdsTracked
}

// refreshTop brings an ignored tree up to date. Only its top is watched, and only on the
// user's side, so a build in the box costs nothing.
func (a *Airlock) refreshTop(e entry) error {
	folder, err := a.user.folder(e.path)
	if err != nil {
		return err
	}
	a.watcher.add(folder, e.path, a.limits.watches)
	folder.close()
	records := a.index.records
	err = a.refresh(e.node, true)
	if records != a.index.records && a.pass.isOpening && a.findTracked(e.node) {
		e.isListed = false
		e.touch(whole)
		a.pass.isIncomplete = true
	}
	return err
}

// refresh copies what the user has changed in an ignored folder. It lists only the
// folders whose own time has changed, as it does when a package is installed.
func (a *Airlock) refresh(n *node, isTop bool) error {
	var st unix.Stat_t
	// This path may lead through a link, but only a time is read from it.
	if err := unix.Fstatat(a.user.fd, n.path, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return err
	}
	if isTop || st.Ctim.Nano() != n.listed {
		settle(stamp{Changed: st.Ctim.Nano()})
		return a.relist(n, st.Ctim.Nano())
	}
	for _, child := range n.children {
		switch {
		case child.user.Mode.isDir():
			a.refuse(child.path, a.refresh(child, false))
		case child.user.Mode.isLink() && isTraced(child.path):
			a.noteLink(child.path, child.user.Mode)
		}
	}
	return nil
}

func (a *Airlock) relist(n *node, listed int64) error {
	folder, err := a.user.folder(n.path)
	if err != nil {
		return err
	}
	entries, err := folder.list(math.MaxInt)
	folder.close()
	if err != nil {
		return err
	}
	if !a.box.stat(n.path).Mode.isDir() {
		a.index.forget(n)
	}
	if err := a.makeBoxFolder(n); err != nil {
		return err
	}
	for name := range n.children {
		if !entries[name].Mode.exists() {
			entries[name] = stamp{}
		}
	}
	for name, found := range entries {
		if isReserved(name) || found.Mode.isSpecial() {
			continue
		}
		e := entry{node: n.child(name), inUser: found}
		if err := a.refreshEntry(e); err != nil {
			a.refuse(e.path, err)
			listed = 0
		}
	}
	a.index.set(n, agreed{user: n.user, box: n.box, listed: listed, isIgnored: true})
	return nil
}

func (a *Airlock) refreshEntry(e entry) error {
	a.noteLink(e.path, e.inUser.Mode)
	if e.inUser.Mode.isDir() {
		return a.refresh(e.node, false)
	}
	if e.inUser == e.user && e.user.Mode.exists() {
		return nil
	}
	e.inBox = a.box.stat(e.path)
	if a.hides(e) {
		return a.hide(e)
	}
	return a.bringIgnored(e)
}

func (a *Airlock) bringIgnored(e entry) error {
	if e.isHidden && e.inUser.Mode.exists() {
		return nil
	}
	if e.inBox.Mode.isDir() {
		if err := a.discardInBox(e.path); err != nil {
			return err
		}
		e.inBox = stamp{}
	}
	a.removeChildren(e.node)
	return a.bringIn(e, true)
}

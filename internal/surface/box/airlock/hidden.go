//go:build linux

package airlock

import "strings"

// hides reports whether an entry of the user's must be absent in the box. What was
// hidden stays so until a run starts at which the user's Git tracks it.
func (a *Airlock) hides(e entry) bool {
	if !e.inUser.Mode.hasContent() {
		return false
	}
	if e.isHidden && (!a.pass.isOpening || !a.config.Tracked(e.path)) {
		return true
	}
	content := func() []byte {
		start, _ := a.user.read(e.path, 1<<20)
		return start
	}
	return (a.pass.isOpening || e.inUser != e.user) && isSecret(e.path, content) && !a.config.Tracked(e.path)
}

// hide takes a file out of the copy. While the box runs, it may keep one of its own there.
func (a *Airlock) hide(e entry) error {
	isBoxes := e.inBox != e.box
	if e.inBox.Mode.isFile() && e.inBox.Size == 0 { // Sharing the file leaves an empty mount point, which is no conflict.
		e.box = e.inBox
	}
	a.index.set(e.node, agreed{user: e.inUser, box: e.box, isHidden: true})
	if e.inBox.Mode.exists() && (!isBoxes || a.pass.isOpening || a.pass.isLast) {
		if err := a.evict(e.node, e.inBox); err != nil {
			return err
		}
	}
	a.index.set(e.node, agreed{user: e.inUser, isHidden: true})
	return nil
}

// hideTargets hides the untracked files to which hidden links lead, as .env often does.
func (a *Airlock) hideTargets() {
	for _, link := range a.pass.hiddenLinks {
		_, end, isInside := a.links.resolve(link, a.links.targets[link])
		found := a.user.stat(end)
		if !isInside || !found.Mode.isFile() || isReserved(end) || a.config.Tracked(end) {
			continue
		}
		n := a.index.root
		for name := range strings.SplitSeq(end, "/") {
			n = n.child(name)
		}
		a.refuse(end, a.hide(entry{node: n, inUser: found, inBox: a.box.stat(end)}))
	}
	a.pass.hiddenLinks = nil
}

//go:build linux

package airlock

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// carryMode handles a path that is a folder on both sides.
func (a *Airlock) carryMode(e entry) error {
	e.asFolder().isHeld = false
	switch mode := outerMode(e); {
	case mode == e.inUser.Mode:
	case e.inUser != e.user || e.isOverruled || a.folderWaits(e.path):
		e.inBox.Mode = innerMode(e.inUser.Mode)
		if err := a.box.chmod(e.path, e.inBox.Mode); err != nil {
			return err
		}
	default:
		if err := a.setUsersFolder(e.path, e.inUser.Mode, mode); err != nil {
			return err
		}
		e.inUser.Mode = mode
	}
	a.index.set(e.node, agreed{user: e.inUser, box: e.inBox})
	return nil
}

func (a *Airlock) setUsersFolder(name string, before, after fileMode) error {
	if err := a.checkLimits(entry{}); err != nil {
		return err
	}
	if err := a.setFolder(name, before, after); err != nil {
		return err
	}
	a.spend(0)
	return nil
}

// carryNewFolder makes a folder that the box made, perhaps in the place of a file.
func (a *Airlock) carryNewFolder(e entry) error {
	isInPlaceOfFile := e.inUser.Mode.exists()
	mayCross, err := a.mayCross(e, func() bool { return a.folderWaits(e.path) || isInPlaceOfFile && a.fileWaits(e) })
	e.asFolder().isHeld = !mayCross
	if !mayCross {
		if !isInPlaceOfFile && !a.box.isEmpty(e.path) {
			delete(a.held, e.path) // Its files speak for it, or else it stays in the box with them.
		}
		return err
	}
	if isInPlaceOfFile {
		if _, err := a.put(e.path, e.inUser, version{}); err != nil {
			return err
		}
		a.changed[e.path] = true
		a.links.set(e.path, "")
		a.index.set(e.node, agreed{})
	}
	return a.makeUsersFolder(e.node)
}

// makeUsersFolder makes a folder of the box's, and its parents, on the user's side.
func (a *Airlock) makeUsersFolder(n *node) error {
	if n.parent == nil || n.user.Mode.isDir() {
		return nil
	}
	if err := a.makeUsersFolder(n.parent); err != nil {
		return err
	}
	e := entry{node: n, inBox: a.box.stat(n.path)}
	if !e.inBox.Mode.isDir() {
		return errRaced
	}
	mode := outerMode(e)
	if err := a.setUsersFolder(n.path, 0, mode); err != nil {
		return err
	}
	a.index.set(n, agreed{user: stamp{Mode: mode}, box: e.inBox})
	n.touch(whole) // The new folder needs a watch.
	return nil
}

// removeUsersFolder follows the box in removing a folder, if nothing is left in it.
func (a *Airlock) removeUsersFolder(e entry) error {
	if a.box.stat(e.path) != e.inBox {
		return nil // A file of the user's has brought the folder back.
	}
	holdsWaiting := false
	e.walk(func(n *node) { holdsWaiting = holdsWaiting || a.held[n.path] })
	if holdsWaiting {
		if e.inBox.Mode.exists() {
			a.held[e.path] = true
		}
		return nil
	}
	if len(e.children) == 0 {
		// An approved file's folder goes with it.
		mayCross, err := a.mayCross(e, func() bool { return e.inBox.Mode.exists() && a.fileWaits(e) })
		if !mayCross {
			return err
		}
	}
	err := a.setUsersFolder(e.path, e.inUser.Mode, 0)
	if errors.Is(err, unix.ENOTEMPTY) { // It holds hidden or ignored files.
		if e.inBox.Mode.exists() {
			return a.makeBoxFolder(e.node)
		}
		return nil
	}
	if err != nil {
		return err
	}
	if !e.inBox.Mode.exists() {
		a.remove(e.node)
		return nil
	}
	a.removeChildren(e.node)
	a.index.set(e.node, agreed{})
	e.inUser = stamp{}
	if approval, isApproved := a.pass.approved[e.path]; isApproved {
		approval.before = stamp{}
		a.pass.approved[e.path] = approval
	}
	return a.carryOut(e)
}

// makeBoxFolder makes a folder of the user's, and its parents, in the box.
func (a *Airlock) makeBoxFolder(n *node) error {
	if n.parent == nil {
		return nil
	}
	users, boxes := a.user.stat(n.path), a.box.stat(n.path)
	if !users.Mode.isDir() {
		return errRaced
	}
	if !boxes.Mode.isDir() {
		if !a.box.stat(n.parent.path).Mode.isDir() {
			if err := a.makeBoxFolder(n.parent); err != nil {
				return err
			}
		}
		if err := a.evict(n, boxes); err != nil {
			return err
		}
		boxes = stamp{Mode: innerMode(users.Mode)}
		if err := a.box.at(n.path, func(at spot) error { return unix.Mkdirat(at.dir, at.name, 0o700) }); err != nil {
			return err
		}
		if err := a.box.chmod(n.path, boxes.Mode); err != nil {
			return err
		}
		a.watchNew(n)
	}
	delete(a.held, n.path)
	a.index.set(n, agreed{user: users, box: boxes, listed: n.listed, isIgnored: n.isIgnored})
	return nil
}

// watchNew has a folder that the airlock made in the box watched, unless it is ignored.
func (a *Airlock) watchNew(n *node) {
	if n.folder == nil || !n.isListed || n.isIgnored && !n.holdsTracked {
		return
	}
	if !a.pass.isOpening {
		n.touch(whole) // The box may have written there already.
		return
	}
	folder, err := a.box.folder(n.path)
	if err == nil {
		a.watcher.add(folder, n.path, a.limits.watches)
		folder.close()
	}
}

// removeBoxFolder follows the user in removing or replacing a folder. The box's changes
// in it have been set aside, so only ignored output goes with it.
func (a *Airlock) removeBoxFolder(e entry) error {
	if len(e.children) > 0 {
		return errRaced
	}
	if err := a.discardInBox(e.path); err != nil {
		return err
	}
	a.removeChildren(e.node)
	a.index.set(e.node, agreed{})
	e.inBox = stamp{}
	return a.bringIn(e, false)
}

// evict takes an entry out of the copy, and sets it aside if the box had changed it.
func (a *Airlock) evict(n *node, boxes stamp) error {
	if !boxes.Mode.exists() {
		return nil
	}
	if boxes != n.box {
		if err := a.setAside(n.path, boxes); err != nil {
			return err
		}
	}
	return a.discardInBox(n.path)
}

func (a *Airlock) discardInBox(name string) error {
	bin, err := os.MkdirTemp(a.path(stageFolder), "bin")
	if err != nil {
		return err
	}
	defer discard(bin)
	err = a.box.at(name, func(at spot) error { return move(at, spotOf(bin, "entry")) })
	if isAbsent(err) {
		return nil
	}
	return err
}

// unseal gives the airlock back the access that a dead box took from it with chmod.
// Otherwise the box could keep a rule file in the copy for its successor.
func (a *Airlock) unseal(name string, boxes stamp) stamp {
	needed := fileMode(0o400)
	if boxes.Mode.isDir() {
		needed = 0o700
	}
	if boxes.Mode&needed == needed || !boxes.Mode.isDir() && !boxes.Mode.isFile() {
		return boxes
	}
	fd, err := unix.Openat2(a.box.fd, name, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: followsNothing})
	if err != nil {
		return boxes
	}
	defer unix.Close(fd)
	if unix.Chmod(procPath(fd), (boxes.Mode|needed).permissions()) != nil {
		return boxes
	}
	return a.box.stat(name)
}

//go:build linux

package airlock

import (
	"bytes"
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

var (
	errGit     = errors.New("it would be part of a Git repository's own files")
	errSpecial = errors.New("it is no file, folder or link")
	errAltered = errors.New("it is no longer what was approved")
)

// mayCross judges a change of the box's by its path. It holds what must wait.
func (a *Airlock) mayCross(e entry, waits func() bool) (bool, error) {
	exists := func(name string) bool { return a.user.stat(name).Mode.exists() || a.box.stat(name).Mode.exists() }
	if isGitMetadata(e.path, exists) {
		return false, errGit
	}
	if _, isApproved := a.pass.approved[e.path]; isApproved {
		return true, nil
	}
	if e.parent.asFolder().isHeld || waits() {
		a.held[e.path] = true
		return false, nil
	}
	return true, nil
}

func (a *Airlock) fileWaits(e entry) bool {
	return a.waits(e.path) || (e.inBox.Mode.isLink() || e.inUser.Mode.isLink()) && a.divertsLink(e.path)
}

// carryOut makes the user's side of a file or link like the box's. All checks of
// content are made on a staged copy, which the box cannot reach.
func (a *Airlock) carryOut(e entry) error {
	mayCross, err := a.mayCross(e, func() bool { return a.fileWaits(e) })
	if !mayCross {
		return err
	}
	if err := a.checkLimits(e); err != nil {
		return err
	}
	after, err := a.stage(e)
	if err != nil {
		return err
	}
	approval, isApproved := a.pass.approved[e.path]
	if isApproved && (approval.before != e.inUser || approval.after != after) {
		return errAltered
	}
	if after.Mode.isLink() && !isApproved {
		target, err := a.dock().readLink()
		if err != nil {
			return err
		}
		if a.linkWaits(e.path, target) {
			a.held[e.path] = true
			return nil
		}
	}
	if after.Mode.isFile() {
		if err := a.tell(e); err != nil {
			return err
		}
	}
	return a.place(e, after)
}

func (a *Airlock) stage(e entry) (version, error) {
	if !e.inBox.Mode.exists() {
		return version{}, nil
	}
	if err := a.box.snapshot(e.path, e.inBox, a.dock(), outerMode(e)); err != nil {
		return version{}, err
	}
	return a.dock().version()
}

func (a *Airlock) place(e entry, after version) error {
	if after.Mode.exists() {
		if err := a.makeUsersFolder(e.parent); err != nil {
			return err
		}
	}
	growth := e.inBox.Size
	if a.isOwn(e.path, e.inUser) {
		growth -= e.inUser.Size
	}
	winner, err := a.keepWinner(e)
	if err != nil {
		return err
	}
	placed, err := a.put(e.path, e.inUser, after)
	if err != nil {
		return err
	}
	if winner != "" {
		a.conflicts[e.path] = Aside{e.path, a.conflicts[e.path].Kept, winner}
	}
	a.spend(growth)
	a.changed[e.path] = true
	if !after.Mode.exists() && !e.inBox.Mode.exists() && len(e.children) == 0 {
		a.remove(e.node)
		return nil
	}
	a.index.set(e.node, agreed{user: placed, box: e.inBox})
	a.noteLink(e.path, placed.Mode)
	if e.name() == ".gitignore" {
		e.parent.touch(shallow)
	}
	return nil
}

// spend counts disk space against the run's limit. Even an empty change takes some.
func (a *Airlock) spend(bytes int64) { a.spent += bytes + 1024 }

func (a *Airlock) checkLimits(e entry) error {
	size := e.inBox.Size
	switch {
	case e.inBox.Mode.isSpecial():
		return errSpecial
	case size > a.limits.fileBytes:
		return fmt.Errorf("it is larger than %d MiB", a.limits.fileBytes>>20)
	case a.spent+size > a.limits.runBytes:
		return fmt.Errorf("the box has written more than %d MiB in this run", a.limits.runBytes>>20)
	case size > maxText && a.isSparse(e.path):
		return errors.New("it is a large file that is nearly all holes")
	}
	return nil
}

func (a *Airlock) isSparse(name string) bool {
	var st unix.Stat_t
	err := a.box.at(name, func(s spot) error { return unix.Fstatat(s.dir, s.name, &st, unix.AT_SYMLINK_NOFOLLOW) })
	return err == nil && st.Blocks*512 < st.Size/256
}

// isText is Git's test.
func isText(content []byte) bool {
	return !bytes.Contains(content[:min(len(content), 8000)], []byte{0})
}

// tell shows the staged file to Wrote. It shows the start of a binary file too, or a stray NUL could hide a text.
func (a *Airlock) tell(e entry) error {
	if a.config.Wrote == nil {
		return nil
	}
	after, err := a.dock().read(maxText)
	switch {
	case err != nil:
		return err
	case e.inBox.Size > maxText && isText(after):
		return fmt.Errorf("it is a text of more than %d MiB", maxText>>20)
	}
	var before []byte
	if e.inUser.Mode.isFile() {
		before, err = a.user.read(e.path, maxText)
		if err != nil {
			return err
		}
	}
	return a.config.Wrote(e.path, before, after)
}

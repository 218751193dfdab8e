//go:build linux

package airlock

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// A pass is one look at both sides, and the carrying that follows.
type pass struct {
	isOpening, isLast bool
	// isPatient lets a large file that is still being written wait for a later pass.
	isPatient bool
	// isSettled means that the last run left nothing to carry, and no box has run since,
	// so the copy's files need no look.
	isSettled bool
	// These say which of the box's changes the user's side takes back.
	overrulesDeletions, overrulesAll bool
	rejected                         map[string]bool
	approved                         map[string]Held

	// firstFiles holds the files for the first copy by their folder, while that is being made.
	firstFiles map[*node][]*firstFile

	views          map[*node]*view
	jobs, linkJobs []job
	ignored        []string
	hiddenLinks    []string
	asideFolder    string
	isIncomplete   bool
}

type job struct {
	entry
	run func(entry) error
}

func (p *pass) overrules(path string, user, box stamp) bool {
	return p.rejected[path] || user.Mode.exists() && (p.overrulesAll || p.overrulesDeletions && !box.Mode.exists())
}

func (a *Airlock) plan(e entry, run func(entry) error) {
	// The box's links go last, when what they lead to has arrived and can be judged.
	if e.inBox.Mode.isLink() && e.inBox != e.box && !e.inUser.Mode.isDir() && !e.isOverruled && e.inUser == e.user {
		a.pass.linkJobs = append(a.pass.linkJobs, job{e, run})
		return
	}
	a.pass.jobs = append(a.pass.jobs, job{e, run})
}

// carry makes a pass, and repeats it a few times for what moved under it.
func (a *Airlock) carry(p pass) error {
	a.pass = p
	if a.watcher.isBlind {
		a.index.root.touch(whole)
	}
	for range 4 {
		a.watcher.drain(a.index.root)
		if a.index.root.asFolder().due == none {
			break
		}
		a.pass.jobs, a.pass.linkJobs, a.pass.isIncomplete = nil, nil, false
		a.noteHooks()
		if (p.isOpening || p.isLast) && a.index.root.due == whole {
			a.pass.views = a.viewAhead()
		}
		err := a.scan(a.index.root, scope{rules: a.excluded, inUser: true, inBox: true})
		a.pass.views = nil
		if err != nil {
			a.index.root.touch(whole)
			return err
		}
		a.hideTargets()
		for _, j := range append(a.pass.jobs, a.pass.linkJobs...) {
			a.refuse(j.path, j.run(j.entry))
		}
		a.copyFirst()
		if !a.pass.isIncomplete {
			break
		}
	}
	return errors.Join(a.index.err, a.saveOutput())
}

// refuse notes why a path did not cross, if err is not nil.
func (a *Airlock) refuse(path string, err error) {
	if err == nil {
		return
	}
	if errors.Is(err, errRaced) || isAbsent(err) || errors.Is(err, unix.EEXIST) {
		a.pass.isIncomplete = true
	}
	if len(a.refused) < maxRefusals {
		a.refused[path] = err.Error()
	}
}

// carryFile handles a path that is a folder on neither side.
func (a *Airlock) carryFile(e entry) error {
	switch {
	case e.isHidden:
		return nil
	case e.inBox == e.box:
		return a.bringIn(e, false)
	case a.areAlike(e):
		a.index.set(e.node, agreed{user: e.inUser, box: e.inBox})
		return nil
	case e.inUser != e.user || e.isOverruled || a.pass.isOpening && e.inBox.Mode.isSpecial():
		return a.preferUsers(e)
	case a.pass.isPatient && e.inBox.Size > 1<<20 && time.Since(time.Unix(0, e.inBox.Changed)).Abs() < 300*time.Millisecond:
		e.parent.touch(shallow)
		return nil
	}
	err := a.carryOut(e)
	if errors.Is(err, errBusy) {
		return a.preferUsers(e)
	}
	return err
}

// areAlike reports whether both sides hold the same, so that nothing need cross.
func (a *Airlock) areAlike(e entry) bool {
	if !e.inBox.Mode.hasContent() || e.inUser.Size != e.inBox.Size || e.inUser.Mode != outerMode(e) {
		return false
	}
	settle(e.inUser)
	settle(e.inBox)
	users, userErr := a.user.sum(e.path, e.inUser)
	boxes, boxErr := a.box.sum(e.path, e.inBox)
	return userErr == nil && boxErr == nil && users == boxes
}

// innerMode is the mode of the box's copy of an entry. The airlock must be able to fill a folder.
func innerMode(users fileMode) fileMode {
	if users.isDir() {
		users |= 0o700
	}
	return users &^ 0o7000
}

// outerMode is the mode that the box's entry gets in the user's folder. The box can set
// no special bit, let no stranger write, and shut the user out of nothing.
func outerMode(e entry) fileMode {
	boxes, users := e.inBox.Mode, e.inUser.Mode
	switch {
	case boxes.isLink():
		return boxes
	case boxes.isDir() && boxes == innerMode(users):
		return users
	case boxes == innerMode(users):
		return users &^ 0o7000
	case boxes.isDir():
		return boxes&^0o7002 | 0o700 | e.parent.user.Mode&unix.S_ISGID
	}
	return boxes&^0o7002 | 0o400
}

// preferUsers settles a conflict: the box's version is set aside, and the user's stays.
func (a *Airlock) preferUsers(e entry) error {
	if err := a.setAside(e.path, e.inBox); err != nil {
		return err
	}
	if !a.box.stat(e.path).Mode.exists() { // It was moved aside, not copied.
		e.inBox = stamp{}
	}
	return a.bringIn(e, false)
}

// bringIn makes the box's side of a file or link like the user's.
func (a *Airlock) bringIn(e entry, isIgnored bool) error {
	if a.queueFirst(e, isIgnored) {
		return nil
	}
	dock := spotOf(a.state, stageFolder, "in")
	dock.unlink()
	if e.inUser.Mode.exists() {
		if err := a.user.snapshot(e.path, e.inUser, dock, innerMode(e.inUser.Mode)); err != nil {
			return err
		}
	} else if !e.inBox.Mode.exists() {
		a.remove(e.node)
		return nil
	}
	var placed stamp
	place := func(target spot) (err error) {
		placed, err = swap{target: target, dock: dock, expected: e.inBox}.run()
		return err
	}
	err := a.box.at(e.path, place)
	if isAbsent(err) && e.inUser.Mode.exists() {
		err = a.makeBoxFolder(e.parent)
		if err == nil {
			err = a.box.at(e.path, place)
		}
	}
	if errors.Is(err, errStranded) {
		discard(dock.name) // It may be a folder.
	}
	if err != nil {
		return err
	}
	if !placed.Mode.exists() {
		a.remove(e.node)
		return nil
	}
	a.index.set(e.node, agreed{user: e.inUser, box: placed, isIgnored: isIgnored})
	return nil
}

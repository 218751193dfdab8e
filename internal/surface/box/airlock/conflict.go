//go:build linux

package airlock

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// An Aside is a version that did not stay at Path, and is kept outside the workspace.
type Aside struct {
	Path, Kept string
	// Users is where the user's version is kept, if it won a conflict and the box replaced it later.
	Users string
}

// setAside keeps the box's version of a file where no program will run or follow it.
func (a *Airlock) setAside(name string, boxes stamp) error {
	if !boxes.Mode.hasContent() {
		return nil
	}
	kept, err := a.asideSpot(name)
	if err != nil {
		return err
	}
	switch {
	case boxes.Mode.isLink():
		var target []byte
		target, err = a.box.read(name, maxPath)
		if err == nil {
			err = os.WriteFile(kept.name, []byte("a symbolic link to "+strings.TrimSpace(string(target))+"\n"), 0o600)
		}
	case a.checkLimits(entry{node: &node{path: name}, inBox: boxes}) != nil || boxes.Mode&0o400 == 0:
		err = a.box.at(name, func(at spot) error { return move(at, kept) }) // A move takes no room.
	default:
		err = a.box.snapshot(name, boxes, kept, unix.S_IFREG|0o600)
		a.spend(boxes.Size)
	}
	if err != nil {
		kept.unlink()
		return err
	}
	a.conflicts[name] = Aside{Path: name, Kept: kept.name}
	return nil
}

// keepWinner saves the user's side of a conflict before a later change of the box's replaces it. The box has had
// that version since, and may have built on it. But it may as well have written without looking, as it did before.
func (a *Airlock) keepWinner(e entry) (kept string, err error) {
	conflict, hadConflict := a.conflicts[e.path]
	if !hadConflict || conflict.Users != "" || !e.inUser.Mode.isFile() {
		return conflict.Users, nil
	}
	folder, err := a.newAsideFolder()
	if err != nil {
		return "", err
	}
	to, err := spotIn(folder, e.path)
	if err != nil {
		return "", err
	}
	return to.name, a.user.snapshot(e.path, e.inUser, to, unix.S_IFREG|0o600)
}

// asideSpot returns where this pass sets the box's version of a path aside.
func (a *Airlock) asideSpot(name string) (_ spot, err error) {
	if a.pass.asideFolder == "" {
		a.pass.asideFolder, err = a.newAsideFolder()
		if err != nil {
			return spot{}, err
		}
	}
	return spotIn(a.pass.asideFolder, name)
}

// spotIn returns a path's place in a folder, and makes the folders on the way to it.
func spotIn(folder, name string) (spot, error) {
	at := spotOf(folder, name)
	return at, os.MkdirAll(filepath.Dir(at.name), 0o700)
}

//go:build linux

package airlock

import (
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// A change is one line of a point's journal. The line is written before the change is
// made, and its newline afterwards, so a kill leaves at most one change in doubt.
type change struct {
	Path   []byte // Not a string, since JSON would spoil a name that is not UTF-8.
	Before stamp
	After  version
	// Kept names the replaced entry in the point's folder. Nothing is kept of what the
	// airlock itself wrote since the point, for no undo leads there.
	Kept    string `json:",omitempty"`
	Follows bool   `json:",omitempty"`
}

const changesFile = "changes"

// A journal makes every change to the user's folder, and keeps what it replaces.
type journal struct {
	*site
	folder  string // The current point's.
	file    *os.File
	size    int64
	written map[string]stamp // What the journal itself put in place since the point.
	rescued []Aside

	beforeRename func()
}

// dock is where the next entry is staged.
func (j *journal) dock() spot { return spotOf(j.state, stageFolder, "out") }

func (j *journal) isOwn(name string, found stamp) bool {
	return found.Mode.hasContent() && j.written[name] == found
}

func (j *journal) record(c change, act func() error) error {
	line, err := json.Marshal(c)
	if err != nil {
		return err
	}
	_, err = j.file.WriteAt(line, j.size)
	if err == nil {
		err = act()
	}
	if err != nil {
		return errors.Join(err, j.file.Truncate(j.size))
	}
	j.size += int64(len(line)) + 1
	_, err = j.file.WriteAt([]byte("\n"), j.size-1)
	return err
}

// setFolder makes, removes or changes the mode of a folder.
func (j *journal) setFolder(name string, before, after fileMode) error {
	c := change{Path: []byte(name), Before: stamp{Mode: before}, After: version{Mode: after}}
	return j.record(c, func() error {
		return j.user.at(name, func(at spot) error {
			if !after.exists() {
				return unix.Unlinkat(at.dir, at.name, unix.AT_REMOVEDIR)
			}
			if !before.exists() {
				if err := unix.Mkdirat(at.dir, at.name, after.permissions()); err != nil {
					return err
				}
				inheritOwner(at, spot{at.dir, nearName})
			}
			return j.user.chmod(name, after)
		})
	})
}

// put moves the staged entry into place, or removes the entry if after is absent.
func (j *journal) put(name string, before stamp, after version) (placed stamp, err error) {
	if !after.Mode.exists() {
		j.dock().unlink()
	}
	c := change{Path: []byte(name), Before: before, After: after, Follows: j.isOwn(name, before)}
	if before.Mode.exists() && !c.Follows {
		c.Kept = strconv.FormatInt(j.size, 10)
	}
	err = j.record(c, func() error {
		return j.user.at(name, func(target spot) error {
			placed, err = j.swap(target, c)
			return err
		})
	})
	if err == nil {
		j.written[name] = placed
	}
	return placed, err
}

func (j *journal) swap(target spot, c change) (stamp, error) {
	s := swap{target: target, dock: j.dock(), expected: c.Before, sparesOpen: true, beforeRename: j.beforeRename}
	run := func() (stamp, error) {
		inheritOwner(s.dock, target)
		if c.Kept != "" && c.After.Mode.isFile() {
			s.dock.sync() // A power cut must not leave an empty file in the place of the user's.
		}
		return s.run()
	}
	placed, err := run()
	if errors.Is(err, unix.EXDEV) {
		s.dock = spot{target.dir, nearName}
		err = duplicate(j.dock(), s.dock)
		if err == nil {
			placed, err = run()
		}
	}
	switch {
	case errors.Is(err, errStranded):
		return placed, errors.Join(err, j.rescue(s.dock, string(c.Path)))
	case err == nil && c.Kept != "":
		err = j.take(s.dock, spotOf(j.folder, c.Kept))
		if err != nil { // What cannot be kept must not be replaced.
			return placed, errors.Join(err, putBack(s.dock, target, c))
		}
	}
	s.dock.unlink()
	return placed, err
}

func putBack(dock, target spot, c change) error {
	if !c.After.Mode.exists() {
		return move(dock, target)
	}
	if err := exchange(dock, target); err != nil {
		return err
	}
	dock.unlink()
	return nil
}

// duplicate copies an entry, if there is one.
func duplicate(from, to spot) error {
	found, err := from.stat()
	if err != nil || !found.Mode.exists() {
		return err
	}
	return copyEntry(from, found, to, found.Mode)
}

// take moves an entry into the state folder. One with other hard links is copied,
// since it could still be changed through them.
func (j *journal) take(from, to spot) error {
	var st unix.Stat_t
	if unix.Fstatat(from.dir, from.name, &st, unix.AT_SYMLINK_NOFOLLOW) == nil && st.Nlink == 1 && move(from, to) == nil {
		return nil
	}
	staged := spotOf(j.state, stageFolder, "taken")
	if err := duplicate(from, staged); err != nil {
		return err
	}
	if err := move(staged, to); err != nil {
		return err
	}
	from.unlink()
	return nil
}

// rescue sets aside a file that the user saved, and that could not be put back.
func (j *journal) rescue(from spot, name string) error {
	folder, err := j.newAsideFolder()
	if err != nil {
		return err
	}
	to := spotOf(folder, path.Base(name))
	j.rescued = append(j.rescued, Aside{Path: name, Kept: to.name})
	return j.take(from, to)
}

func (j *journal) enter(number int) error {
	folder := pointFolder(j.state, number)
	file, err := os.OpenFile(filepath.Join(folder, changesFile), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_ = j.file.Close()
	j.folder, j.file, j.written = folder, file, map[string]stamp{}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	j.size = info.Size()
	return nil
}

func (j *journal) close() {
	_ = j.file.Close()
	j.site.close()
}

// openJournal locks a workspace, and recovers from a kill.
func openJournal(workspace, state string) (*journal, error) {
	site, err := openSite(workspace, state)
	if err != nil {
		return nil, err
	}
	j := &journal{site: site}
	if err := j.resume(); err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

//go:build linux

package repo

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// mergeStaged compares what each side has staged on the same commit with what
// they last agreed on. It returns the edits for each index. Where both changed a
// path each keeps its own, unless the user wins.
func mergeStaged(base entries, user, box map[string]change, userWins bool) (toReal, toBox []change, agreed entries) {
	agreed = entries{}
	all := maps.Clone(user)
	maps.Copy(all, box)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		committed := all[path].before
		was, wasStaged := base[path]
		if !wasStaged {
			was = committed
		}
		users, boxes := committed, committed
		if user[path].path != "" {
			users = user[path].after
		}
		if box[path].path != "" {
			boxes = box[path].after
		}
		now := was
		switch {
		case users == unmerged || boxes == unmerged:
		case users == boxes:
			now = users
		case users == was:
			toReal = append(toReal, change{path, users, boxes})
			now = boxes
		case boxes == was || userWins:
			toBox = append(toBox, change{path, boxes, users})
			now = users
		}
		if now != committed {
			agreed[path] = now
		}
	}
	return toReal, toBox, agreed
}

// syncStaged carries staged changes both ways, while both sides are at head.
func (s *round) syncStaged(index *boxIndex, head string) error {
	user, err := s.real.staged(s.real.git, head)
	if err != nil {
		return err
	}
	box, err := s.real.staged(index.git, head)
	if err != nil {
		return err
	}
	toReal, toBox, agreed := mergeStaged(s.saved.Staged, user, box, s.run.isStarting)
	if len(toReal)+len(toBox) > 0 {
		// An index that was read during a commit would pass for staged changes.
		now, err := s.real.headCommit()
		if err != nil || now != head || s.boxRefs().commit() != head {
			return cmp.Or(err, errMoved)
		}
	}
	if len(toReal) > 0 {
		s.collectOnce()
	}
	waiting, err := s.waiting(s.stage, toReal)
	if err != nil {
		return err
	}
	s.run.isStagedAlone = len(waiting) > 0 && !s.run.isStarting
	var passing []change
	var blobs strings.Builder
	for _, c := range toReal {
		_, waits := slices.BinarySearch(waiting, c.path)
		if waits && s.run.isStarting {
			// Left there, it would hold back the next commit, whatever that is about.
			toBox = append(toBox, change{c.path, c.after, c.before})
		}
		switch {
		case waits && user[c.path].path == "":
			delete(agreed, c.path)
		case waits:
			agreed[c.path] = c.before
		default:
			passing = append(passing, c)
			if c.after != "" {
				blobs.WriteString(c.after.blob() + "\n")
			}
		}
	}
	if err := s.tell(s.stage, passing); err != nil {
		return err
	}
	if blobs.Len() > 0 {
		if err := s.install(blobs.String()); err != nil {
			return err
		}
	}
	if err := cmp.Or(s.editReal(passing), s.editBox(index, toBox)); err != nil {
		return err
	}
	s.saved.Staged = agreed
	return nil
}

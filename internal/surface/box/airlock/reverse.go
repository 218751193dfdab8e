//go:build linux

package airlock

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"golang.org/x/sys/unix"
)

// reverse clears the way from the bottom up, and restores from the top down. Folders
// get their modes last, since a mode may forbid writing.
func (j *journal) reverse(plan []*reversal) error {
	var failures []error
	attempt := func(r *reversal, act func(*reversal) error) {
		if r.Action == Keep {
			return
		}
		err := act(r)
		if err == nil {
			return
		}
		r.Action = Keep
		if !errors.Is(err, errRaced) && !errors.Is(err, unix.ENOTEMPTY) {
			failures = append(failures, fmt.Errorf("%q: %w", r.Path, err))
		}
	}
	for _, r := range slices.Backward(plan) {
		attempt(r, j.clearWay)
	}
	for _, r := range plan {
		attempt(r, j.restore)
	}
	for _, r := range slices.Backward(plan) {
		attempt(r, j.restoreMode)
	}
	return errors.Join(failures...)
}

func (j *journal) clearWay(r *reversal) (err error) {
	switch {
	case r.now.Mode.isDir() && !r.wanted.Mode.isDir():
		err = j.setFolder(r.Path, r.now.Mode, 0)
		r.now = stamp{}
	case r.now.Mode.hasContent() && !r.wanted.Mode.hasContent():
		r.now, err = j.put(r.Path, r.now, version{})
	}
	return err
}

func (j *journal) restore(r *reversal) error {
	if r.Action != Restore {
		return nil
	}
	if r.wanted.Mode.isDir() {
		return j.makeFolders(r.Path, r.wanted.Mode|0o700)
	}
	if err := j.makeFolders(path.Dir(r.Path), unix.S_IFDIR|0o755); err != nil {
		return err
	}
	j.dock().unlink()
	if err := duplicate(spotOf(r.kept), j.dock()); err != nil {
		return err
	}
	_, err := j.put(r.Path, r.now, r.wanted)
	return err
}

func (j *journal) restoreMode(r *reversal) error {
	if !r.wanted.Mode.isDir() {
		return nil
	}
	now := j.user.stat(r.Path).Mode
	if now == r.wanted.Mode {
		return nil
	}
	return j.setFolder(r.Path, now, r.wanted.Mode)
}

func (j *journal) makeFolders(name string, mode fileMode) error {
	if j.user.stat(name).Mode.isDir() {
		return nil
	}
	if err := j.makeFolders(path.Dir(name), unix.S_IFDIR|0o755); err != nil {
		return err
	}
	return j.setFolder(name, 0, mode)
}

//go:build linux

package repo

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const maxIndex = 256 << 20

// An entries maps paths to what is staged for them.
type entries map[string]entry

// staged returns how an index differs from a commit, by path.
func (r *Real) staged(index git, commit string) (map[string]change, error) {
	changes, err := index.changes("diff-index", "--cached", "--ita-invisible-in-index", cmp.Or(commit, r.emptyTree()), "--")
	byPath := map[string]change{}
	for _, c := range changes {
		byPath[c.path] = c
	}
	return byPath, err
}

// lag returns the edits that move an index from one commit to another, and keep
// what is staged. Making them twice does no harm.
func (r *Real) lag(index git, from, to string) ([]change, error) {
	if from == "" || from == to {
		return nil, nil
	}
	staged, err := r.staged(index, from)
	if err != nil {
		return nil, err
	}
	changes, err := index.between(from, cmp.Or(to, r.emptyTree()))
	for i, c := range changes {
		kept, isStaged := staged[c.path]
		if isStaged {
			// This edit changes nothing, but tells undo what was staged.
			changes[i] = change{c.path, kept.after, kept.after}
		}
	}
	return changes, err
}

func (r *Real) edit(index git, edits []change) error {
	edits = slices.DeleteFunc(slices.Clone(edits), func(c change) bool { return c.before == c.after })
	if len(edits) == 0 {
		return nil
	}
	// The input is a file, so that Git gets all of it even if argfence is killed.
	input, err := os.CreateTemp("", "argfence-index-")
	if err != nil {
		return err
	}
	defer input.Close()
	var text strings.Builder
	for _, c := range edits {
		fmt.Fprintf(&text, "%s\t%s\x00", cmp.Or(string(c.after), "0 "+r.zero()), c.path)
	}
	err = os.Remove(input.Name())
	if err == nil {
		_, err = input.WriteAt([]byte(text.String()), 0)
	}
	if err == nil {
		_, err = index.reading(input).run("update-index", "-z", "--index-info")
	}
	return err
}

// editReal edits the user's index, and records that for undo.
func (r *Repo) editReal(edits []change) error {
	if len(edits) == 0 {
		return nil
	}
	var steps []step
	for _, c := range edits {
		steps = append(steps, step{inIndex + c.path, string(c.before), string(c.after)})
	}
	if err := r.record(steps...); err != nil {
		return err
	}
	path := filepath.Join(r.real.gitDir, "index")
	before, statErr := os.Stat(path)
	if err := r.real.edit(r.real.git, edits); err != nil {
		return err
	}
	if statErr == nil {
		// Git rereads the files that are as new as its index. It has not seen the
		// work tree here, so the index must not grow newer.
		_ = os.Chtimes(path, time.Time{}, before.ModTime())
	}
	return nil
}

// catchUpReal moves the user's index after a HEAD that argfence moved.
func (r *Repo) catchUpReal() error {
	if r.saved.RealIndexAt == "" {
		return nil
	}
	head, err := r.real.headCommit()
	if err != nil {
		return err
	}
	edits, err := r.real.lag(r.real.git, r.saved.RealIndexAt, head)
	if err != nil {
		return err
	}
	if err := r.editReal(edits); err != nil {
		return err
	}
	r.saved.RealIndexAt = ""
	return nil
}

func (r *Real) headCommit() (string, error) {
	id, err := r.git.line("rev-parse", "--verify", "--quiet", "HEAD")
	if saidNo(err) {
		return "", nil
	}
	return id, err
}

// A boxIndex is a clean copy of the box's index, on which Git can work.
type boxIndex struct {
	git      git
	original []byte
	modified time.Time
}

func (r *Repo) readBoxIndex(head string) (index boxIndex, err error) {
	scratch := r.path("index")
	index.git = r.stage.withEnv("GIT_INDEX_FILE=" + scratch)
	if err := errors.Join(os.RemoveAll(scratch), os.RemoveAll(scratch+".lock")); err != nil {
		return index, err
	}
	stat, err := r.box.stat("index")
	if err != nil && (head == "" || !exists(filepath.Join(r.real.gitDir, "index"))) {
		return index, nil
	}
	// A lost index must not pass for the removal of every file.
	index.original, err = r.box.read("index", maxIndex)
	if err != nil || stat == nil {
		return index, errIndex
	}
	index.modified = time.Unix(stat.Mtim.Unix())
	clean, err := cleanIndex(index.original, len(r.real.zero())/2)
	if err != nil {
		return index, err
	}
	return index, os.WriteFile(scratch, clean, 0o600)
}

func (r *Repo) editBox(index *boxIndex, edits []change) error {
	if len(edits) == 0 {
		return nil
	}
	if err := errors.Join(r.real.edit(index.git, edits), r.hideOutside(index.git)); err != nil {
		return err
	}
	data, err := os.ReadFile(r.path("index"))
	if err != nil {
		return err
	}
	err = r.box.swap("index", data, index.modified, func() bool {
		now, _ := r.box.read("index", maxIndex)
		return bytes.Equal(now, index.original)
	})
	index.original = data
	return err
}

func (s *round) syncIndex() error {
	if err := s.catchUpReal(); err != nil || !s.isOurs {
		return err
	}
	head := s.inBox.commit()
	isAgreed := head == s.user.refs.commit() && s.inBox["HEAD"] != ""
	if !isAgreed && s.saved.BoxIndexAt == "" {
		return nil
	}
	index, err := s.readBoxIndex(head)
	var edits []change
	if err == nil {
		edits, err = s.real.lag(index.git, s.saved.BoxIndexAt, head)
	}
	if err != nil && s.run.isStarting {
		s.saved.BoxIndexAt = ""
		return s.copyIndex()
	}
	if err != nil {
		return err
	}
	if err := s.editBox(&index, edits); err != nil {
		return err
	}
	s.saved.BoxIndexAt = ""
	if !isAgreed || s.isBoxBusy || s.user.busy["HEAD"] {
		return nil
	}
	return s.syncStaged(&index, head)
}

//go:build linux

package repo

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/inert"
)

// Release lets commits cross that Finish listed, and that the user approved.
func (r *Repo) Release(approved []Held) error {
	if len(approved) == 0 {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, held := range approved {
		r.run.approved[r.saved.Held[held.Ref]] = true
	}
	err := r.settle()
	for _, held := range approved {
		// What is still held has lost its ref in the box, and can only be parked.
		if err == nil && r.saved.Held[held.Ref] != "" {
			_, err = r.parkHeld("box", held.Ref)
		}
	}
	return errors.Join(err, r.save())
}

// Parked returns the refs under refs/argfence/ that this run has made so far.
// Release may add some, if the user has moved the branches.
func (r *Repo) Parked() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.run.parked))
}

// SetAside puts waiting commits under refs/argfence/waiting/, where no branch
// has them, and says how to get them.
func (r *Repo) SetAside(waiting []Held) (howToGet string, err error) {
	if len(waiting) == 0 {
		return "", nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var lines []string
	for _, held := range waiting {
		id := r.saved.Held[held.Ref]
		if id == "" {
			continue
		}
		ref, asideErr := r.setAside(held.Ref)
		err = errors.Join(err, asideErr)
		if asideErr == nil {
			// The commands name the id, since a ref's name may mean something to a shell.
			lines = append(lines, fmt.Sprintf("Commits wait in %s. Read them with `git log -p ..%.12s`, and take them with `git merge %.12s`.",
				inert.Visible(ref), id, id))
		}
	}
	return strings.Join(lines, "\n"), errors.Join(err, r.save())
}

func (r *Repo) setAside(name string) (string, error) { return r.parkHeld("waiting", name) }

func (r *Repo) parkHeld(kind, name string) (string, error) {
	user, err := r.real.readRefs()
	if err != nil {
		return "", err
	}
	s := &round{Repo: r, user: user}
	tip := r.saved.Held[name]
	found, err := r.review(user, "", tip)
	if err != nil {
		return "", err
	}
	if err := s.bring(found, tip); err != nil {
		return "", err
	}
	ref, err := s.park(kind, name, tip)
	if err == nil {
		delete(r.saved.Held, name)
	}
	return ref, err
}

//go:build linux

package repo

import (
	"errors"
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
			r.run.advised[ref] = true
			lines = append(lines, "Commits wait in "+inert.Line(ref, 200)+". "+r.howToTake(id))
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

//go:build linux

package box

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A place is a workspace, and where its box is kept.
type place struct {
	workspace, home string
	state           string // of this workspace alone
}

func (p place) boxHome() string { return filepath.Join(p.state, "home") }
func (p place) airlock() string { return filepath.Join(p.state, "airlock") }
func (p place) beside() string  { return filepath.Join(p.state, "beside") }
func (p place) repo() string    { return filepath.Join(p.state, "repo") }

// resolve returns a path without links, as far as it exists.
func resolve(path string) string {
	path, _ = filepath.Abs(path) // It fails only if the current folder is gone, which the caller finds out.
	if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return filepath.Join("/", resolved)
	}
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

// within returns a path relative to a folder, and whether it is that folder or lies in it.
func within(folder, path string) (string, bool) {
	relative, err := filepath.Rel(folder, path)
	return relative, err == nil && relative != ".." && !strings.HasPrefix(relative, "../")
}

// placeOf finds a workspace's box. It refuses a workspace that holds the home folder or argfence's own files.
func placeOf(workspace, home, state string, private []string) (place, error) {
	if !filepath.IsAbs(home) {
		return place{}, errors.New("the box needs $HOME to name your home folder")
	}
	p := place{workspace: resolve(workspace), home: filepath.Clean(home)}
	if _, holdsHome := within(p.workspace, resolve(home)); holdsHome {
		return place{}, fmt.Errorf("the workspace would be %s, which holds all of your home folder; change to a project's folder first", p.workspace)
	}
	if _, isInState := within(resolve(state), p.workspace); isInState {
		return place{}, errors.New("this folder is a box's private copy; change to the project's own folder")
	}
	for _, path := range append([]string{state}, private...) {
		if _, isInside := within(p.workspace, resolve(path)); isInside {
			return place{}, fmt.Errorf("%s is in the workspace, where the box could read it; move it with --store or $XDG_STATE_HOME", path)
		}
	}
	name := fmt.Sprintf("%.32s-%.8x", filepath.Base(p.workspace), sha256.Sum256([]byte(p.workspace)))
	p.state = filepath.Join(resolve(state), strings.ToValidUTF8(name, ""))
	return p, nil
}

func (p place) create() error {
	return errors.Join(os.MkdirAll(p.boxHome(), 0o700), os.MkdirAll(p.airlock(), 0o700), os.MkdirAll(p.repo(), 0o700), os.MkdirAll(p.beside(), 0o700))
}

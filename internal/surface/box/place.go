//go:build linux

package box

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/hostpath"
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

// placeOf finds a workspace's box. It refuses a workspace that holds the home folder or argfence's own files.
func placeOf(workspace, home, state string, private []string) (place, error) {
	if !filepath.IsAbs(home) {
		return place{}, errors.New("the box needs $HOME to name your home folder")
	}
	p := place{workspace: hostpath.Resolve(workspace), home: filepath.Clean(home)}
	if hostpath.IsIn(hostpath.Resolve(home), p.workspace) {
		return place{}, fmt.Errorf("the workspace would be %s, which holds all of your home folder; change to a project's folder first", p.workspace)
	}
	if hostpath.IsIn(p.workspace, hostpath.Resolve(state)) {
		return place{}, errors.New("this folder is a box's private copy; change to the project's own folder")
	}
	for _, path := range append([]string{state}, private...) {
		if hostpath.IsIn(hostpath.Resolve(path), p.workspace) {
			return place{}, fmt.Errorf("%s is in the workspace, where the box could read it; move it with --store or $XDG_STATE_HOME", path)
		}
	}
	name := fmt.Sprintf("%.32s-%.8x", filepath.Base(p.workspace), sha256.Sum256([]byte(p.workspace)))
	p.state = filepath.Join(hostpath.Resolve(state), strings.ToValidUTF8(name, ""))
	return p, nil
}

func (p place) create() error {
	return errors.Join(os.MkdirAll(p.boxHome(), 0o700), os.MkdirAll(p.airlock(), 0o700), os.MkdirAll(p.repo(), 0o700), os.MkdirAll(p.beside(), 0o700))
}

//go:build linux

package airlock

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

// What the state folder holds.
const (
	formatFile   = "format"  // The version of this layout.
	indexFile    = "index"   // Each path as it was when both sides last agreed.
	runningFile  = "running" // The boot in which a run began, until it finishes.
	settledFile  = "settled" // It exists between runs, if the last left nothing to carry.
	outputFile   = "output"  // The ignored paths that only the copy has.
	copyFolder   = "copy"    // The workspace as the box sees it.
	stageFolder  = "stage"   // Entries on their way.
	pointsFolder = "points"  // The journal, with a folder for each undo point.
	asideFolder  = "aside"   // What did not cross, for the user to look at.

	format = "argfence airlock 1\n"
)

// ErrLocked means that another argfence is using the workspace.
var ErrLocked = errors.New("another argfence is using this workspace; let it finish, or start in another folder or Git worktree")

// A site is a locked workspace with its state folder.
type site struct {
	workspace, state string
	user, lock       tree
	newAsides        []string // The folders that were made since it was opened.
}

func openSite(workspace, state string) (*site, error) {
	if err := os.MkdirAll(state, 0o700); err != nil {
		return nil, err
	}
	s := &site{user: tree{-1}, lock: tree{-1}}
	if err := s.open(workspace, state); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *site) open(workspace, state string) (err error) {
	s.workspace, s.user, err = openLocked(workspace)
	if err != nil {
		return err
	}
	s.state, s.lock, err = openLocked(state)
	if err != nil {
		return err
	}
	if hostpath.IsIn(s.state, s.workspace) || hostpath.IsIn(s.workspace, s.state) {
		return fmt.Errorf("the workspace %s and argfence's state %s overlap; start in a project's own folder", s.workspace, s.state)
	}
	if err := checkFormat(s.state); err != nil {
		return err
	}
	for _, folder := range []string{stageFolder, pointsFolder} {
		if err := os.MkdirAll(s.path(folder), 0o700); err != nil {
			return err
		}
	}
	if _, err := os.Stat(s.path(formatFile)); err == nil {
		return nil
	}
	return s.write(s.path(formatFile), []byte(format))
}

func openLocked(folder string) (string, tree, error) {
	folder, err := filepath.Abs(folder)
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	if err != nil {
		return "", tree{-1}, err
	}
	opened, err := openTree(folder)
	if err != nil {
		return "", opened, err
	}
	// Some network file systems cannot lock a folder. The other lock then serves.
	if errors.Is(unix.Flock(opened.fd, unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		return "", opened, ErrLocked
	}
	return folder, opened, nil
}

func checkFormat(state string) error {
	found, err := os.ReadFile(filepath.Join(state, formatFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && string(found) != format {
		return fmt.Errorf("another version of argfence wrote %s; use that version, or move the folder away to start afresh", state)
	}
	return err
}

func (s *site) close() {
	for _, locked := range []tree{s.user, s.lock} {
		_ = unix.Flock(locked.fd, unix.LOCK_UN) // A child between fork and exec would keep it.
		locked.close()
	}
}

func (s *site) path(elements ...string) string {
	return filepath.Join(s.state, filepath.Join(elements...))
}

// write replaces a file of the state, wholly or not at all.
func (s *site) write(name string, content []byte) error {
	staged := s.path(stageFolder, "state")
	if err := os.WriteFile(staged, content, 0o600); err != nil {
		return err
	}
	return os.Rename(staged, name)
}

func bootID() []byte {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return id
}

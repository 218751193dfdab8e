//go:build linux

package repo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/argfence/argfence/internal/plumbing/envlist"
	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

// Real is the user's repository, as it was before the box started.
type Real struct {
	workspace, home string
	// top is the root of the work tree. It is empty if there is no repository.
	top string
	// prefix leads from top to the workspace. It is empty or ends in a slash.
	prefix string
	// gitDir holds HEAD and the index, and commonDir what worktrees share.
	gitDir, commonDir string
	// format names the hash, and start is the commit that HEAD had, if any.
	format, start string

	plain, git git
	settings   []setting
	files      []string
	exclude    []string
	hooks      []string
	remotes    []Remote
}

// Inspect reads the repository that holds the workspace. A folder that is in
// none, or a machine without Git, gives a Real that tracks nothing.
func Inspect(workspace string, environ []string) (*Real, error) {
	workspace = hostpath.Resolve(workspace)
	r := &Real{workspace: workspace, home: envlist.Get(environ, "HOME"), plain: findGit(workspace, environ)}
	if r.plain.program == "" {
		return r, nil
	}
	var config, files string
	var configErr, filesErr error
	var group sync.WaitGroup
	group.Go(func() { config, configErr = r.plain.run("config", "--list", "--show-origin", "-z") })
	group.Go(func() { files, filesErr = r.plain.with(setting{"core.fsmonitor", "false"}).run("ls-files", "-z") })
	err := r.locate()
	group.Wait()
	if r.IsRepository() {
		err = errors.Join(err, filesErr)
		r.files = slices.Compact(split(files, 0))
	}
	if err := errors.Join(err, configErr); err != nil {
		return nil, fmt.Errorf("cannot read the workspace's Git repository; make `git status` work there first: %w", err)
	}
	r.readSettings(config)
	r.readExclude(environ)
	if r.IsRepository() {
		r.git = r.plain.in(r.gitDir).with(r.configuredHooksOff()...)
		r.readRemotes()
	}
	return r, nil
}

func (r *Real) locate() error {
	out, err := r.plain.run("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir",
		"--show-object-format", "--verify", "--quiet", "HEAD")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return nil
	}
	if err != nil && !saidNo(err) {
		return err
	}
	lines := split(out, '\n')
	if len(lines) < 4 || len(lines) > 5 || !filepath.IsAbs(lines[0]) {
		return errors.New("the box needs Git 2.32 or later, and a path with no line break")
	}
	// A repository of the whole home holds the user's private files, not a project.
	if !hostpath.IsIn(r.workspace, lines[0]) || r.home != "" && hostpath.IsIn(hostpath.Resolve(r.home), lines[0]) {
		return nil
	}
	r.top, r.gitDir, r.commonDir, r.format = lines[0], lines[1], lines[2], lines[3]
	if len(lines) == 5 {
		r.start = lines[4]
	}
	if r.top != r.workspace {
		r.prefix = strings.TrimPrefix(r.workspace, r.top+"/") + "/"
	}
	return nil
}

// IsRepository reports whether the workspace is in a repository that the box shares.
func (r *Real) IsRepository() bool { return r.top != "" }

// Tracked reports whether the index holds a path, given relative to the workspace.
func (r *Real) Tracked(path string) bool {
	_, found := slices.BinarySearch(r.files, path)
	return found
}

// Files returns the tracked paths, sorted and relative to the workspace.
func (r *Real) Files() []string { return r.files }

// Exclude returns the ignore patterns beyond the workspace's own, weakest first, as lines of a
// .gitignore at its root: those of the global file, info/exclude, and any .gitignore above it.
func (r *Real) Exclude() []string { return r.exclude }

// Remotes returns the remotes as they were at the start, without credentials.
func (r *Real) Remotes() []Remote { return r.remotes }

// Grep returns the lines that hold text, in the workspace's text files as they
// were committed at the start. It returns at most a megabyte of whole lines.
func (r *Real) Grep(ctx context.Context, text string) (lines []string, err error) {
	if r.start == "" || text == "" || strings.ContainsAny(text, "\n\x00") {
		return nil, nil
	}
	// With no index Git finds no attributes, which could pass a binary file off as text.
	g := r.git.given(text + "\n").withEnv("GIT_INDEX_FILE=" + filepath.Join(r.gitDir, "no-index"))
	g.ctx = ctx
	g.maxOutputSize = 1 << 20
	out, err := g.run("grep", "-I", "-F", "-h", "--no-color", "--no-line-number", "--no-column", "--no-textconv",
		"--no-recurse-submodules", "-f", "-", r.start, "--", "./"+r.prefix)
	if err != nil && !saidNo(err) && !errors.Is(err, errTooLarge) {
		return nil, err
	}
	return split(out[:strings.LastIndexByte(out, '\n')+1], '\n'), nil
}

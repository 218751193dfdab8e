//go:build linux

package repo

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/inert"
)

// Advice returns a line, safe to print, for each parked ref of which SetAside has not spoken.
func (r *Repo) Advice() (lines []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	const most = 20
	for _, ref := range slices.Sorted(maps.Keys(r.run.parked)) {
		id, shown := ref[strings.LastIndexByte(ref, '-')+1:], inert.Line(ref, 200)
		switch {
		case r.run.advised[ref]:
		case len(lines) == most:
			return append(lines, "`git for-each-ref refs/argfence` lists the other commits that are kept.")
		case strings.HasPrefix(ref, ours+"before/"):
			lines = append(lines, "The box moved a branch off some of your commits. They are kept in "+shown+".")
		case strings.HasPrefix(ref, ours+"waiting/"):
			lines = append(lines, "Commits wait in "+shown+". "+r.howToTake(id))
		default:
			lines = append(lines, "No branch of yours could follow the box's commits, so they are in "+shown+". "+r.howToTake(id))
		}
	}
	return lines
}

// howToTake gives the commands that merge parked commits. They name only the id, since a
// name that the box chose may mean something to a shell.
//
// The commits' files have mostly arrived already, uncommitted, and would stop a plain
// merge. Git can stash them meanwhile, but a new file only once it is in the index.
func (r *Repo) howToTake(id string) string {
	id = fmt.Sprintf("%.12s", id)
	take := "git merge --autostash " + id
	if r.hasNewFilesToStage(id) {
		take = "git diff --name-only --relative --no-renames --diff-filter=A -z ..." + id + " | git update-index --add --remove -z --stdin && " + take
	}
	return fmt.Sprintf("Read them with `git log -p ..%s`, and take them with `%s`.", id, take)
}

// hasNewFilesToStage reports whether files that a commit adds lie in the workspace. It is
// false if one of them would have waited: that one is the user's own, and may be a secret.
func (r *Repo) hasNewFilesToStage(id string) bool {
	base, err := r.real.git.line("merge-base", "HEAD", id)
	if err != nil {
		return false
	}
	changes, _ := r.stage.between(base, id) // Without them, the shorter advice serves.
	changes = slices.DeleteFunc(changes, func(c change) bool { return c.before != "" || !exists(filepath.Join(r.real.top, c.path)) })
	return len(changes) > 0 && !slices.ContainsFunc(changes, func(c change) bool { return r.waitsByName(c.path) })
}

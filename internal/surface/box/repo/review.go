//go:build linux

package repo

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/inert"
)

// waitsByName reports whether any change to a path needs the user's approval.
func (r *Repo) waitsByName(fromTop string) bool {
	name, isInside := strings.CutPrefix(fromTop, r.real.prefix)
	base := strings.ToLower(path.Base(name))
	// A file named HEAD can make its folder a repository, with settings of its own.
	return !isInside || base == "head" || base == ".gitmodules" || r.real.IsHook(name) ||
		r.config.Waits != nil && r.config.Waits(name)
}

// linkWaits reports whether a symbolic link needs the user's approval.
func (r *Repo) linkWaits(fromTop, target string) bool {
	// A link with a name such as .vscode would stand for the settings below it.
	if path.IsAbs(target) || strings.HasPrefix(fromTop, ".") || strings.Contains(fromTop, "/.") || strings.Contains(target, "\x00") {
		return true
	}
	// After a name, which may be another link, ".." could lead anywhere.
	hasName := false
	for _, step := range split(target, '/') {
		if step == ".." && hasName || strings.EqualFold(step, ".git") {
			return true
		}
		hasName = hasName || step != ".." && step != "."
	}
	name := strings.TrimPrefix(fromTop, r.real.prefix)
	leadsTo := path.Join(path.Dir(name), target)
	isAboveHook := slices.ContainsFunc(r.real.hooks, func(hook string) bool { return strings.HasPrefix(hook, strings.ToLower(name)+"/") })
	return isAboveHook || leadsTo == ".." || strings.HasPrefix(leadsTo, "../") || r.waitsByName(r.real.prefix+leadsTo)
}

// waiting returns the sorted paths of the changes that need the user's approval.
func (r *Repo) waiting(g git, changes []change) (paths []string, err error) {
	var links []change
	for _, c := range changes {
		switch {
		case r.waitsByName(c.path) || c.after.mode() == modeSubmodule:
			paths = append(paths, c.path)
		case c.after.mode() == modeLink:
			links = append(links, c)
		}
	}
	err = g.eachContent(links, func(c change, _, target object) error {
		if r.linkWaits(c.path, string(target.data)) {
			paths = append(paths, c.path)
		}
		return nil
	})
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// moved returns what a ref gains by moving from old to tip, leaving out the
// files in which tip agrees with the commit trusted. New commits alone do not
// show that: a move to an old commit, or a merge of one, also changes files.
func (r *Repo) moved(g git, old, tip, trusted string) ([]change, error) {
	if old == "" {
		return nil, nil
	}
	changes, err := g.between(old, tip)
	if err != nil || trusted == "" || trusted == old {
		return changes, err
	}
	others, err := g.between(trusted, tip)
	differs := map[string]bool{}
	for _, c := range others {
		differs[c.path] = true
	}
	return slices.DeleteFunc(changes, func(c change) bool { return !differs[c.path] }), err
}

// A review is what was found in a commit that the box wants a real ref to have.
type review struct {
	commits []string
	changes []change
	// waiting are the paths that need approval.
	waiting []string
}

var errNoCommit = errors.New("it names no commit that the box has")

// review checks the move of a real ref from old, which may be "", to tip.
func (r *Repo) review(user realRefs, old, tip string) (found review, err error) {
	if r.stage.typeOf(tip) != "commit" {
		return found, errNoCommit
	}
	if _, err := r.check(tip + "\n" + exclusions(user.all())); err != nil {
		return found, err
	}
	found.commits, found.changes, err = r.stage.history(tip, user.trusted())
	if err != nil {
		return found, err
	}
	moved, err := r.moved(r.stage, old, tip, user.refs.commit())
	if err != nil {
		return found, err
	}
	found.waiting, err = r.waiting(r.stage, slices.Concat(found.changes, moved))
	return found, err
}

// all returns the ids of all the real refs, whose history is already there.
func (u realRefs) all() []string {
	ids := []string{u.refs.commit()}
	for _, name := range names("refs/", u.refs) {
		ids = append(ids, u.refs[name])
	}
	return ids
}

// trusted returns the tips of the history that the user has accepted: their own
// branches, and each remote's default one. Anybody may have written the others.
func (u realRefs) trusted() []string {
	ids := []string{u.refs.commit()}
	for _, name := range names(heads, u.refs) {
		ids = append(ids, u.refs[name])
	}
	for _, name := range names("refs/remotes/", u.links) {
		ids = append(ids, u.refs[u.links[name]])
	}
	return ids
}

// diff shows the waiting files of a held commit, as text that is safe to print:
// each new commit's changes, and then what the user's refs would gain.
func (r *Repo) diff(user realRefs, name, tip string) (string, error) {
	froms := []string{cmp.Or(user.refs[name], user.refs.commit(), r.real.emptyTree())}
	if !strings.HasPrefix(name, heads) {
		froms[0] = cmp.Or(user.refs.commit(), r.real.emptyTree())
	}
	if r.boxRefs().commit() == tip && user.refs.commit() != "" {
		froms = slices.Compact(append(froms, user.refs.commit()))
	}
	g := r.stage
	g.maxOutputSize = 1 << 20
	var text, own string
	for _, from := range froms {
		found, err := r.review(user, from, tip)
		if err != nil {
			return "", err
		}
		if len(found.waiting) == 0 {
			continue
		}
		patch := []string{"diff-tree", "-p", "--text", "--no-ext-diff", "--no-textconv", "--no-renames"}
		paths := append([]string{"--"}, found.waiting...)
		if text == "" {
			text, err = g.given(strings.Join(found.commits, "\n") + "\n").run(slices.Concat(patch,
				[]string{"--stdin", "-c", "--root", "--format=commit %h %s"}, paths)...)
		}
		if err == nil {
			own, err = g.run(slices.Concat(patch, []string{from, tip}, paths)...)
		}
		if err != nil {
			return "", err
		}
		if !strings.Contains(text, own) {
			text += fmt.Sprintf("In all, compared with %.10s:\n%s", from, own)
		}
	}
	var safe strings.Builder
	for line := range strings.Lines(text) {
		safe.WriteString(inert.Visible(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")) + "\n")
	}
	return safe.String(), nil
}

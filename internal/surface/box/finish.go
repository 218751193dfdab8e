//go:build linux

package box

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/surface/box/airlock"
	"github.com/argfence/argfence/internal/surface/box/repo"
	"github.com/argfence/argfence/internal/surface/box/terminal"
)

// finish carries the last changes out, settles those that wait, and says what happened.
func (r *run) finish(ctx context.Context) error {
	files, filesErr := r.files.Finish()
	commits, commitsErr := r.git.Finish()
	settled, settleErr := r.settle(ctx, files.Waiting, commits.Waiting)
	r.terminal.Close()
	for _, line := range slices.Concat(r.changes(files, commits), settled, r.tidyAsides(), r.git.Advice(), r.tally.lines()) {
		fmt.Fprintln(r.Stderr, "argfence:", line)
	}
	return errors.Join(filesErr, commitsErr, settleErr)
}

// settle asks one question about all that waits. Without a yes it is set aside, and so is a file that cannot be shown.
func (r *run) settle(ctx context.Context, files []airlock.Held, commits []repo.Held) (lines []string, err error) {
	shown := slices.DeleteFunc(slices.Clone(files), func(held airlock.Held) bool { return held.IsUnseen })
	if len(shown)+len(commits) > 0 && r.approves(ctx, shown, commits) {
		names := pathsOf(shown)
		for _, held := range commits {
			names = append(names, held.Ref)
		}
		lines = append(lines, "approved: "+listed(names))
		err = errors.Join(r.files.Release(shown), r.git.Release(commits))
		files = slices.DeleteFunc(files, func(held airlock.Held) bool { return !held.IsUnseen })
		commits = nil
	}
	if len(files) > 0 {
		folder, failure := r.files.SetAside(files)
		lines = append(lines, "not approved, so set aside in "+folder+": "+listed(pathsOf(files)))
		err = errors.Join(err, failure)
	}
	if len(commits) > 0 {
		howToGet, failure := r.git.SetAside(commits)
		for line := range strings.Lines(howToGet) {
			lines = append(lines, inert.Line(strings.TrimSuffix(line, "\n"), 1000))
		}
		err = errors.Join(err, failure)
	}
	return lines, err
}

func pathsOf(files []airlock.Held) (paths []string) {
	for _, held := range files {
		paths = append(paths, held.Path)
	}
	return paths
}

// approves shows the user what waits, and reports whether they let it in.
func (r *run) approves(ctx context.Context, files []airlock.Held, commits []repo.Held) bool {
	if !r.canAsk() {
		return false
	}
	var text strings.Builder
	text.WriteString("The box changed files that other programs will obey.\n")
	for _, held := range files {
		fmt.Fprintf(&text, "\nThe file %s:\n%s", inert.Visible(held.Path), held.Diff)
	}
	for _, held := range commits {
		fmt.Fprintf(&text, "\nCommits on %s:\n%s", inert.Visible(held.Ref), held.Diff)
	}
	text.WriteString("\nLet these changes into your folder?")
	// The box is gone, so a signal is meant for argfence, and ends the question.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-r.Signals:
			cancel()
		case <-ctx.Done():
		}
	}()
	answer, err := r.terminal.Ask(ctx, terminal.Question{Text: text.String()})
	return err == nil && answer != terminal.No
}

func (r *run) changes(files airlock.Report, commits repo.Report) (lines []string) {
	add := func(what string, names []string, advice string) {
		if len(names) > 0 {
			lines = append(lines, what+": "+listed(names)+advice)
		}
	}
	add("changed", files.Changed, " (argfence undo takes it back)")
	add("committed on", commits.Branches, "")
	for _, output := range files.Retired[:min(len(files.Retired), 20)] {
		lines = append(lines, "nothing ignores "+inert.Line(output.Path, 200)+" any more, so an earlier run's output is now in "+inert.Line(output.Kept, 1000))
	}
	for _, conflict := range files.Conflicts[:min(len(files.Conflicts), 20)] {
		lines = append(lines, conflictLine(conflict))
	}
	for _, refusal := range files.Refused[:min(len(files.Refused), 20)] {
		lines = append(lines, inert.Line(refusal.Path, 200)+" stays in the box: "+inert.Line(refusal.Reason, 400))
	}
	for _, problem := range commits.Problems[:min(len(commits.Problems), 20)] {
		lines = append(lines, "Git: "+inert.Line(problem, 400))
	}
	add("ignored output stays in "+r.files.Dir(), files.Ignored, "")
	return lines
}

func conflictLine(c airlock.Aside) string {
	start := "you changed " + inert.Line(c.Path, 200) + " too, "
	if c.Users != "" {
		return start + "and the box then changed it again; your version is in " + inert.Line(c.Users, 1000)
	}
	return start + "so the box's version is in " + inert.Line(c.Kept, 1000)
}

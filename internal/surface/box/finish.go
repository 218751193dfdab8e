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
	for _, line := range slices.Concat(r.changes(files, commits), settled, r.tally.lines()) {
		fmt.Fprintln(r.Stderr, "argfence:", line)
	}
	return errors.Join(filesErr, commitsErr, settleErr)
}

// settle asks one question about all that waits. Without a yes it is set aside.
func (r *run) settle(ctx context.Context, files []airlock.Held, commits []repo.Held) (lines []string, err error) {
	var names []string
	var diffs strings.Builder
	for _, held := range files {
		names = append(names, held.Path)
		diffs.WriteString("\n" + held.Diff)
	}
	for _, held := range commits {
		names = append(names, held.Ref)
		diffs.WriteString("\n" + held.Diff)
	}
	if names == nil {
		return nil, nil
	}
	if r.canAsk() {
		text := "The box changed files that other programs will obey:\n" + diffs.String() + "\nLet these changes into your folder?"
		if answer, _ := r.terminal.Ask(ctx, terminal.Question{Text: text}); answer != terminal.No { // An error is a no.
			return []string{"approved: " + listed(names)}, errors.Join(r.files.Release(files), r.git.Release(commits))
		}
	}
	var filesErr, commitsErr error
	if len(files) > 0 {
		var folder string
		folder, filesErr = r.files.SetAside(files)
		lines = append(lines, "not approved, so set aside in "+folder+": "+listed(names[:len(files)]))
	}
	if len(commits) > 0 {
		var howToGet string
		howToGet, commitsErr = r.git.SetAside(commits)
		lines = append(lines, "commits that touch such files wait: "+inert.Line(howToGet, 1000))
	}
	return lines, errors.Join(filesErr, commitsErr)
}

func (r *run) changes(files airlock.Report, commits repo.Report) (lines []string) {
	add := func(what string, names []string, advice string) {
		if len(names) > 0 {
			lines = append(lines, what+": "+listed(names)+advice)
		}
	}
	add("changed", files.Changed, " (argfence undo takes it back)")
	add("committed on", commits.Branches, "")
	add("you moved the branch too, so the box's commits are under", commits.Parked, "")
	for _, conflict := range files.Conflicts[:min(len(files.Conflicts), 20)] {
		lines = append(lines, "you changed "+inert.Line(conflict.Path, 200)+" too, so the box's version is in "+inert.Line(conflict.Kept, 1000))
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

//go:build linux

package repo

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/argfence/argfence/internal/plumbing/inert"
)

const interval = 200 * time.Millisecond

// A Report says what became of the box's commits.
type Report struct {
	// Branches are the short names of the real branches that followed the box.
	Branches []string
	// Parked are the refs under refs/argfence/ that this run made.
	Parked []string
	// Waiting needs Release or SetAside. Without either it waits for the next run.
	Waiting []Held
	// Problems are sentences, safe to print, on what stayed in the box and why.
	Problems []string
}

// A Held is a ref of the box whose commits wait for the user's approval. Diff
// shows the files that make it wait, and is safe to print. Ref is not.
type Held struct{ Ref, Diff string }

// stamp returns a text that changes whenever a ref or an index does, on either side.
func (r *Repo) stamp() string {
	sum := sha256.New()
	watched := append(operations(), "HEAD", "index", "packed-refs", "refs", "reftable")
	for _, name := range watched {
		for _, dir := range slices.Compact([]string{r.real.gitDir, r.real.commonDir}) {
			_ = filepath.WalkDir(filepath.Join(dir, name), func(path string, _ fs.DirEntry, _ error) error {
				var stat syscall.Stat_t
				if syscall.Lstat(path, &stat) == nil {
					fmt.Fprintln(sum, path, stat.Ino, stat.Size, stat.Ctim)
				}
				return nil
			})
		}
	}
	for _, worktree := range r.box.list("worktrees") {
		watched = append(watched, "worktrees/"+worktree+"/HEAD")
	}
	for _, name := range append(watched, idFile) {
		r.box.walk(name, func(name string, stat *unix.Stat_t) { fmt.Fprintln(sum, name, stat.Ino, stat.Size, stat.Ctim) })
	}
	return string(sum.Sum(nil))
}

// Run carries commits both ways until ctx ends.
func (r *Repo) Run(ctx context.Context) {
	if !r.real.IsRepository() {
		<-ctx.Done()
		return
	}
	r.mu.Lock()
	last := r.saved.Settled
	r.mu.Unlock()
	var retry time.Time
	patience := interval
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
		now := r.stamp()
		if now != last {
			patience = interval
		} else if retry.IsZero() || time.Now().Before(retry) {
			continue
		}
		last = now
		retry = time.Time{}
		if !r.syncNow() {
			// Most failures pass, such as a lock that Git holds for a moment.
			retry = time.Now().Add(patience)
			patience = min(2*patience, time.Minute)
		}
	}
}

// syncNow reports whether all went well. Finish says what did not.
func (r *Repo) syncNow() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sync() == nil && len(r.run.problems) == 0
}

// Finish carries the last commits across. The box must have ended.
func (r *Repo) Finish() (Report, error) {
	r.dropMirrors()
	if !r.real.IsRepository() {
		return r.reportNoRepository(), nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.collect()
	if err := r.settle(); err != nil {
		return Report{}, err
	}
	user, err := r.real.readRefs()
	if err != nil {
		return Report{}, err
	}
	report := Report{Parked: slices.Sorted(maps.Keys(r.run.parked))}
	for _, name := range names(heads, r.run.followed) {
		report.Branches = append(report.Branches, strings.TrimPrefix(name, heads))
	}
	for _, name := range names("", r.saved.Held) {
		diff, err := r.diff(user, name, r.saved.Held[name])
		if err != nil {
			// Nobody can approve what they cannot see.
			ref, asideErr := r.setAside(name)
			r.problem(name, errors.Join(fmt.Errorf("its diff cannot be shown: %w", err), asideErr))
			if asideErr == nil {
				report.Parked = append(report.Parked, ref)
			}
			continue
		}
		report.Waiting = append(report.Waiting, Held{Ref: name, Diff: diff})
	}
	for _, what := range slices.Sorted(maps.Keys(r.run.problems)) {
		report.Problems = append(report.Problems, inert.Line(fmt.Sprintf("%s did not cross: %v", what, r.run.problems[what]), 800))
	}
	if r.box.has("logs/refs/stash") {
		report.Problems = append(report.Problems, "a stash stays in the box, and may hold uncommitted work of yours. "+
			"To get it back, run `argfence run --box -- git stash pop`.")
	}
	return report, r.save()
}

func (r *Repo) reportNoRepository() Report {
	if !r.box.has("HEAD") {
		return Report{}
	}
	return Report{Problems: []string{"the repository that the box made stays in the box. " +
		"For commits to arrive, run `git init` in the workspace before the box starts."}}
}

// settle syncs until nothing changes. If the sides then agree, it saves their
// stamp, which spares the next start all work.
func (r *Repo) settle() error {
	r.takePushes()
	if r.saved.Settled == r.stamp() && len(r.run.pushed)+len(r.run.problems) == 0 && r.isSound() {
		return nil // Neither side has moved since the start.
	}
	for attempt := range 4 {
		before := r.stamp()
		if err := r.sync(); err != nil {
			return err
		}
		if len(r.run.problems) > 0 && attempt == 0 {
			time.Sleep(interval / 4)
			continue
		}
		if before != r.stamp() {
			continue
		}
		inBox := r.boxRefs()
		isAgreed := !slices.ContainsFunc(append(names(heads, inBox, r.saved.Base), "HEAD"), func(name string) bool { return inBox[name] != r.saved.Base[name] })
		if isAgreed && !r.run.isStagedAlone && len(r.run.problems)+len(r.saved.Held) == 0 && r.isSound() {
			r.saved.Settled = before
		}
		break
	}
	return r.save()
}

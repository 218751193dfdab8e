//go:build linux

package repo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/inert"
)

// rewind takes back steps, the latest first. It stops for a name as soon as the
// value is not the one that argfence left, since the user has then changed it.
// It returns the values to restore, and the names that the user changed.
func rewind(steps []step, now map[string]string) (targets refs, kept map[string]bool) {
	targets, kept = refs{}, map[string]bool{}
	for _, s := range slices.Backward(steps) {
		value, isRewound := targets[s.name]
		if !isRewound {
			value = now[s.name]
		}
		switch {
		case s.name == pointName || kept[s.name]:
		case value == s.to:
			targets[s.name] = s.from
		case value != s.from: // Otherwise the step was recorded, but never made.
			kept[s.name] = true
		}
	}
	// An index entry that is right already must stay so when HEAD moves.
	maps.DeleteFunc(targets, func(name, value string) bool { return now[name] == value && !strings.HasPrefix(name, inIndex) })
	return targets, kept
}

// Undo puts the branches, HEAD and index entries that the box moved back to a
// point, and first marks newPoint, by which it can be undone in turn. It keeps
// what the user moved since, and parks commits that would be left on no ref. It
// returns its steps as sentences that are safe to print. No box may be running.
func Undo(user *Real, state string, point, newPoint int, dryRun bool) (steps []string, err error) {
	if !user.IsRepository() {
		return nil, nil
	}
	r := newRepo(user, Config{State: state})
	data, err := os.ReadFile(r.path("journal"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err := errors.Join(err, r.load()); err != nil {
		return nil, err
	}
	journal := parseJournal(string(data))
	start := len(journal) - 1
	for start >= 0 && journal[start] != (step{name: pointName, to: strconv.Itoa(point)}) {
		start--
	}
	if start < 0 {
		return []string{"Git has no record of that point, so its branches stay as they are."}, nil
	}
	s := &round{Repo: r}
	s.user, err = user.readRefs()
	if err != nil {
		return nil, err
	}
	plan, err := s.planUndo(journal[start:])
	if err != nil || dryRun {
		return plan.sentences, err
	}
	return plan.sentences, errors.Join(s.undo(plan, newPoint), r.save())
}

type undoPlan struct {
	refs      refs
	index     entries
	sentences []string
}

func (s *round) planUndo(steps []step) (plan undoPlan, err error) {
	now, err := s.real.indexEntries()
	if err != nil {
		return plan, err
	}
	maps.Copy(now, s.user.refs)
	targets, kept := rewind(steps, now)
	current := strings.TrimPrefix(s.user.refs["HEAD"], symbolic)
	// The user stays on a branch that they have worked on, and it stays under them.
	wanted, isToBranch := strings.CutPrefix(targets["HEAD"], symbolic)
	if targets["HEAD"] != "" && (kept[current] || s.user.busy["HEAD"] || isToBranch && s.user.busy[wanted]) {
		delete(targets, "HEAD")
		kept["HEAD"] = true
	}
	plan.refs, plan.index = refs{}, entries{}
	changesIndex := false
	for _, name := range names("", targets) {
		value := targets[name]
		path, isInIndex := strings.CutPrefix(name, inIndex)
		switch {
		case isInIndex && (kept["HEAD"] || kept[current] || s.user.busy["HEAD"]):
		case isInIndex:
			plan.index[path] = entry(value)
			changesIndex = changesIndex || now[name] != value
		case s.user.busy[name] || name == current && value == "" && kept["HEAD"]:
			kept[name] = true
		case value == "":
			plan.refs[name] = value
			plan.say("Remove the branch %s.", name)
		default:
			plan.refs[name] = value
			plan.say("Move %s back to %s.", name, describe(value))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(kept)) {
		if !strings.HasPrefix(name, inIndex) {
			plan.say("Keep %s, which you have moved or are using.", name)
		}
	}
	if changesIndex {
		plan.sentences = append(plan.sentences, "Put back what Git had staged.")
	}
	return plan, nil
}

func (p *undoPlan) say(format string, args ...any) {
	p.sentences = append(p.sentences, inert.Visible(strings.ReplaceAll(fmt.Sprintf(format, args...), heads, "")))
}

func describe(value string) string {
	branch, isSymbolic := strings.CutPrefix(value, symbolic)
	if isSymbolic {
		return branch
	}
	return fmt.Sprintf("%.10s", value)
}

// indexEntries returns the user's index, under the journal's names.
func (r *Real) indexEntries() (map[string]string, error) {
	out, err := r.git.run("ls-files", "--stage", "-z")
	found := map[string]string{}
	for _, line := range split(out, 0) {
		fields, path, _ := strings.Cut(line, "\t")
		found[inIndex+path] = strings.TrimSuffix(fields, " 0")
	}
	return found, err
}

func (s *round) undo(plan undoPlan, newPoint int) error {
	if err := s.mark(newPoint); err != nil {
		return err
	}
	// HEAD moves once its branch is back, and before the one that it leaves is removed.
	rank := func(name string) int {
		if name == "HEAD" {
			return 1
		}
		if plan.refs[name] == "" {
			return 2
		}
		return 0
	}
	order := names("", plan.refs)
	slices.SortStableFunc(order, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	for _, name := range order {
		if err := s.keep("undone", name, s.user.refs[name], plan.refs[name]); err != nil {
			return err
		}
		if err := s.moveReal(name, plan.refs[name]); err != nil {
			return err
		}
	}
	if err := s.catchUpReal(); err != nil {
		return err
	}
	now, err := s.real.indexEntries()
	if err != nil {
		return err
	}
	var edits []change
	for path, wanted := range plan.index {
		if entry(now[inIndex+path]) != wanted {
			edits = append(edits, change{path, entry(now[inIndex+path]), wanted})
		}
	}
	return s.editReal(edits)
}

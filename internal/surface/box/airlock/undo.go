//go:build linux

package airlock

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path"
	"slices"
)

// A Step is what an undo does to one path.
type Step struct{ Path, Action string }

// The actions of a Step.
const (
	Restore = "restore"
	Remove  = "remove"
	Keep    = "keep" // The user has edited it since.
)

// A reversal is a step, with what it needs.
type reversal struct {
	Step
	now    stamp
	wanted version
	kept   string
}

// Plan returns what Undo would do.
func Plan(workspace, state string, point int) ([]Step, error) {
	j, err := openJournal(workspace, state)
	if err != nil {
		return nil, err
	}
	defer j.close()
	plan, err := j.plan(point)
	return stepsOf(plan), err
}

// Undo takes back what the airlock has changed since a point, and keeps the user's
// later edits. It first makes a point of its own, so it can be undone.
func Undo(workspace, state string, point int) ([]Step, error) {
	j, err := openJournal(workspace, state)
	if err != nil {
		return nil, err
	}
	defer j.close()
	plan, err := j.plan(point)
	if err != nil {
		return nil, err
	}
	// What a killed run had not yet carried must not arrive after its undo.
	if _, err := os.Stat(j.path(runningFile)); err == nil {
		if err := j.write(j.path(runningFile), []byte("undone")); err != nil {
			return nil, err
		}
	}
	if err := j.mark(fmt.Sprintf("before the undo to point %d", point), false); err != nil {
		return nil, err
	}
	err = j.reverse(plan)
	return stepsOf(plan), err
}

func stepsOf(plan []*reversal) []Step {
	var steps []Step
	for _, r := range plan {
		steps = append(steps, r.Step)
	}
	return steps
}

func (j *journal) historySince(point int) (map[string][]change, error) {
	numbers, err := pointNumbers(j.state)
	if err != nil {
		return nil, err
	}
	first := slices.Index(numbers, point)
	if first < 0 {
		return nil, fmt.Errorf("there is no point %d; `argfence undo` lists those that are kept", point)
	}
	history := map[string][]change{}
	for _, number := range numbers[first:] {
		changes, err := readChanges(pointFolder(j.state, number))
		if err != nil {
			return nil, err
		}
		for _, c := range changes {
			history[string(c.Path)] = append(history[string(c.Path)], c)
		}
	}
	return history, nil
}

// plan returns the steps in order of path, so a folder comes before what it holds.
func (j *journal) plan(point int) ([]*reversal, error) {
	history, err := j.historySince(point)
	if err != nil {
		return nil, err
	}
	var plan []*reversal
	byPath := map[string]*reversal{}
	for _, name := range slices.Sorted(maps.Keys(history)) {
		r, err := j.planPath(name, history[name])
		if err != nil {
			return nil, fmt.Errorf("%q: %w", name, err)
		}
		if r.Action != "" {
			plan = append(plan, r)
			byPath[name] = r
		}
	}
	for _, r := range slices.Backward(plan) {
		if r.now.Mode.isDir() && !r.wanted.Mode.isDir() && !j.willBeEmpty(r.Path, byPath) {
			r.Action = Keep
		}
	}
	for _, r := range plan {
		if r.Action == Restore && !j.hasRoomFor(r.Path, byPath) {
			r.Action = Keep
		}
	}
	return plan, nil
}

// planPath goes back through a path's changes, as far as the user's latest edit.
func (j *journal) planPath(name string, changes []change) (*reversal, error) {
	r := &reversal{Step: Step{Path: name}, now: j.user.stat(name)}
	now, err := j.user.version(name)
	if err != nil {
		return nil, err
	}
	r.wanted = now
	isEdited := false
	for i, c := range slices.Backward(changes) {
		if c.After != r.wanted {
			isEdited = true
			break
		}
		r.wanted, r.kept = version{Mode: c.Before.Mode}, c.Kept
		switch {
		case c.Follows && i > 0:
			r.wanted = changes[i-1].After
		case c.Kept != "":
			r.wanted, err = spotOf(c.Kept).version()
			if err != nil || !r.wanted.Mode.exists() {
				return nil, fmt.Errorf("its earlier version, %s, cannot be read", c.Kept)
			}
		}
	}
	switch {
	case r.wanted != now && r.wanted.Mode.exists():
		r.Action = Restore
	case r.wanted != now:
		r.Action = Remove
	case isEdited && (now.Mode.exists() || changes[0].Before.Mode.exists()):
		r.Action = Keep
	}
	return r, nil
}

func (j *journal) willBeEmpty(name string, plan map[string]*reversal) bool {
	folder, err := j.user.folder(name)
	if err != nil {
		return false
	}
	defer folder.close()
	entries, err := folder.list(math.MaxInt)
	for entry := range entries {
		r := plan[name+"/"+entry]
		if r == nil || r.Action != Remove {
			return false
		}
	}
	return err == nil
}

// hasRoomFor reports whether each parent of a path will be a folder, or can be made one.
func (j *journal) hasRoomFor(name string, plan map[string]*reversal) bool {
	for parent := path.Dir(name); parent != "."; parent = path.Dir(parent) {
		mode := j.user.stat(parent).Mode
		if r := plan[parent]; r != nil && r.Action != Keep {
			mode = r.wanted.Mode
		}
		if mode.exists() && !mode.isDir() {
			return false
		}
	}
	return true
}

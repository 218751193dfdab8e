//go:build linux

package box

import (
	"errors"
	"slices"

	"github.com/argfence/argfence/internal/surface/box/airlock"
	"github.com/argfence/argfence/internal/surface/box/repo"
)

// markRepository keeps the branches as they are at the airlock's latest point.
func (r *run) markRepository() error { return r.git.Mark(r.files.LatestPoint()) }

// Points lists the moments to which a workspace can return, oldest first.
func Points(c Config) ([]Point, error) {
	p, err := placeOf(c.Workspace, c.Home, c.State, nil)
	if err != nil {
		return nil, err
	}
	kept, err := airlock.Points(p.airlock())
	if err != nil {
		return nil, err
	}
	if len(kept) == 0 {
		return nil, errors.New("no box has run in this folder; change to the one in which you ran argfence run --box")
	}
	var points []Point
	for _, point := range kept {
		points = append(points, Point(point))
	}
	return points, nil
}

// Undo puts a workspace back to a point, or with dryRun only says what that would do.
func Undo(c Config, point int, dryRun bool) (steps []string, err error) {
	p, err := placeOf(c.Workspace, c.Home, c.State, nil)
	if err != nil {
		return nil, err
	}
	user, err := repo.Inspect(p.workspace, p.hostEnviron(c.Environ))
	if err != nil {
		return nil, err
	}
	undoFiles := airlock.Undo
	if dryRun {
		undoFiles = airlock.Plan
	}
	files, err := undoFiles(p.workspace, p.airlock(), point)
	for _, step := range files {
		if step.Action == airlock.Keep {
			step.Path += ", which you have edited since"
		}
		steps = append(steps, step.Action+" "+step.Path)
	}
	if err != nil {
		return steps, err
	}
	points, err := Points(c)
	if err != nil {
		return steps, err
	}
	refs, err := repo.Undo(user, p.repo(), point, points[len(points)-1].Number, dryRun)
	return slices.Concat(steps, refs), err
}

//go:build linux

package airlock

import (
	"bytes"
	"encoding/json"
)

// resume opens the latest point, and settles the change that a kill left in doubt.
func (j *journal) resume() error {
	numbers, err := pointNumbers(j.state)
	if err != nil || len(numbers) == 0 {
		return err
	}
	if err := j.enter(numbers[len(numbers)-1]); err != nil {
		return err
	}
	// A line is far shorter than this, and reading no more keeps start-up quick.
	tail := make([]byte, min(j.size, 64<<10))
	if _, err := j.file.ReadAt(tail, j.size-int64(len(tail))); err != nil {
		return err
	}
	line := tail[bytes.LastIndexByte(tail, '\n')+1:]
	j.size -= int64(len(line))
	var c change
	if json.Unmarshal(line, &c) == nil {
		wasMade, err := j.wasMade(c)
		if err != nil {
			return err
		}
		if wasMade {
			return j.record(c, func() error { return nil })
		}
	}
	return j.file.Truncate(j.size)
}

// wasMade clears the docks of an interrupted change, and reports whether it took place.
func (j *journal) wasMade(c change) (bool, error) {
	name := string(c.Path)
	err := j.user.at(name, func(target spot) error {
		spot{target.dir, nearName + ".old"}.unlink()
		return j.clearDock(spot{target.dir, nearName}, c)
	})
	if err != nil && !isAbsent(err) {
		return false, err
	}
	if err := j.clearDock(j.dock(), c); err != nil {
		return false, err
	}
	if c.Kept != "" {
		kept, err := spotOf(j.folder, c.Kept).stat()
		return kept.Mode.exists(), err
	}
	now, err := j.user.version(name)
	if c.After.Mode.isDir() && !c.Before.Mode.exists() && now.Mode.isDir() {
		return true, j.user.chmod(name, c.After.Mode)
	}
	return err == nil && now == c.After, nil
}

func (j *journal) clearDock(dock spot, c change) error {
	found, err := dock.stat()
	if err != nil || !found.Mode.exists() {
		return err
	}
	if found.isMoved(c.Before) && c.Kept != "" {
		spotOf(j.folder, c.Kept).unlink()
		return j.take(dock, spotOf(j.folder, c.Kept))
	}
	held, _ := dock.version()
	if found.isMoved(c.Before) || held == c.After {
		dock.unlink()
		return nil
	}
	return j.rescue(dock, string(c.Path))
}

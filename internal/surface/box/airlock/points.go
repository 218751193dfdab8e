//go:build linux

package airlock

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// A Point is a moment to which Undo can return.
type Point struct {
	Number     int
	Time       time.Time
	Label      string
	IsRunStart bool
}

const (
	pointFile = "point"
	sizeFile  = "size"
)

func pointFolder(state string, number int) string {
	return filepath.Join(state, pointsFolder, strconv.Itoa(number))
}

func pointNumbers(state string) ([]int, error) {
	entries, err := os.ReadDir(filepath.Join(state, pointsFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var numbers []int
	for _, entry := range entries {
		if number, err := strconv.Atoi(entry.Name()); err == nil {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

// Points lists the points that are still kept, oldest first.
func Points(state string) ([]Point, error) {
	if err := checkFormat(state); err != nil {
		return nil, err
	}
	numbers, err := pointNumbers(state)
	if err != nil {
		return nil, err
	}
	points := make([]Point, len(numbers))
	for i, number := range numbers {
		content, err := os.ReadFile(filepath.Join(pointFolder(state, number), pointFile))
		// A power cut can empty the file. The point's changes still count.
		if err != nil || json.Unmarshal(content, &points[i]) != nil {
			points[i] = Point{Number: number}
		}
	}
	return points, nil
}

// LatestPoint returns the number of the point that is under way.
func (a *Airlock) LatestPoint() int {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.latest()
}

func (j *journal) latest() int {
	number, _ := strconv.Atoi(filepath.Base(j.folder)) // Before the first point, this is 0.
	return number
}

// mark starts a new point.
func (j *journal) mark(label string, isRunStart bool) error {
	point := Point{j.latest() + 1, time.Now(), label, isRunStart}
	content, err := json.Marshal(point)
	if err != nil {
		return err
	}
	staged := j.path(stageFolder, pointFile)
	if err := os.MkdirAll(staged, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(staged, pointFile), content, 0o600); err != nil {
		return err
	}
	if err := os.Rename(staged, pointFolder(j.state, point.Number)); err != nil {
		return err
	}
	return j.enter(point.Number)
}

// readChanges returns a point's changes, with the full path of each kept entry.
func readChanges(folder string) ([]change, error) {
	content, err := os.ReadFile(filepath.Join(folder, changesFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var changes []change
	for line := range bytes.Lines(content) {
		var c change
		if err := json.Unmarshal(line, &c); err != nil {
			return nil, fmt.Errorf("the journal in %s is damaged, but the files beside it are whole: %w", folder, err)
		}
		if c.Kept != "" {
			c.Kept = filepath.Join(folder, c.Kept)
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// prune drops the oldest points past the limits. It drops none of the latest run, and keeps
// the changes of the latest run that made any, whatever their size.
func (j *journal) prune(limits limits) error {
	points, err := Points(j.state)
	if err != nil {
		return err
	}
	var total int64
	var idle []Point // They are past the limit, and no file has changed since.
	isPastLatestRun, isPastLatestChange := false, false
	for i, point := range slices.Backward(points) {
		total += j.sizeOf(pointFolder(j.state, point.Number))
		isTooOld := total > limits.journalBytes || len(points)-i > limits.points
		if isTooOld && isPastLatestChange {
			return j.drop(slices.Concat(points[:i+1], idle))
		}
		if isTooOld && isPastLatestRun && total == 0 {
			idle = append(idle, point)
		}
		isPastLatestRun = isPastLatestRun || point.IsRunStart
		isPastLatestChange = isPastLatestChange || point.IsRunStart && total > 0
	}
	return j.drop(idle)
}

func (j *journal) drop(points []Point) error {
	dropped := j.path(stageFolder, "dropped")
	for _, point := range points {
		discard(dropped)
		if err := os.Rename(pointFolder(j.state, point.Number), dropped); err != nil {
			return err
		}
	}
	discard(dropped)
	return nil
}

// sizeOf measures a point. It notes the size of one that can no longer grow.
func (j *journal) sizeOf(folder string) int64 {
	noted, _ := os.ReadFile(filepath.Join(folder, sizeFile))
	size, err := strconv.ParseInt(string(noted), 10, 64)
	if err == nil {
		return size
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && entry.Name() != pointFile {
			size += info.Size()
		}
	}
	if folder != j.folder {
		_ = j.write(filepath.Join(folder, sizeFile), strconv.AppendInt(nil, size, 10))
	}
	return size
}

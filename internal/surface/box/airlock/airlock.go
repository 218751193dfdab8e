//go:build linux

package airlock

import (
	"errors"
	"maps"
	"os"
	"slices"
	"sync"
)

// Config describes a workspace. Its functions get slash-separated relative paths. They
// are called one at a time, and must not call the Airlock.
type Config struct {
	// Workspace is the user's folder.
	Workspace string
	// State is a private folder for this workspace, kept between runs.
	State string
	// Waits reports whether a path is a hook, task, rule or settings file. It is also
	// asked about the path in lower case and in Unicode's plain form.
	Waits func(path string) bool
	// Wrote is told of each file before it reaches the user's folder. After an
	// error the file does not cross. It may be nil.
	Wrote func(path string, before, after []byte) error
	// Tracked reports whether Git tracks a file. It may be nil.
	Tracked func(path string) bool
	// Exclude holds further ignore patterns, weakest first, as lines of a .gitignore at
	// the top. The workspace's own ignore files prevail.
	Exclude []string
}

// A Report says what became of the box's changes.
type Report struct {
	Changed []string
	Waiting []Held
	// Conflicts has the latest conflict of each path. It also holds what was still waiting when an earlier run was killed.
	Conflicts []Aside
	// Ignored lists the top-most ignored paths, whose content in Dir stays there.
	Ignored []string
	// Retired is output of earlier runs that nothing ignores any more.
	Retired []Aside
	Refused []Refusal
}

// A Refusal is a path that could not be carried, with the reason.
type Refusal struct{ Path, Reason string }

// An Airlock carries files between a workspace and its private copy. It is safe for
// concurrent use.
type Airlock struct {
	config     Config
	limits     limits
	isFirstRun bool

	stop, stopped chan struct{}
	stopOnce      sync.Once

	mutex sync.Mutex
	*journal
	box                  tree
	index                *index
	watcher              *watcher
	links                links
	excluded             ruleSet
	pass                 pass
	isFinished, isClosed bool

	changed, held map[string]bool
	output        output
	refused       map[string]string
	conflicts     map[string]Aside // the latest of each path
	spent         int64
	newEntries    int
}

// Open locks the workspace, recovers from a kill, brings the copy up to date, and
// starts carrying.
func Open(config Config) (*Airlock, error) {
	a, err := open(config, defaultLimits())
	if err != nil {
		return nil, err
	}
	a.stopped = make(chan struct{})
	go a.keepCarrying()
	return a, nil
}

// Dir returns the private copy.
func (a *Airlock) Dir() string { return a.path(copyFolder) }

// IsFirstRun reports whether the copy was made for this run.
func (a *Airlock) IsFirstRun() bool { return a.isFirstRun }

// Hidden lists the user's files that are absent in the copy, since they hold credentials.
func (a *Airlock) Hidden() []string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	var hidden []string
	a.index.root.walk(func(n *node) {
		if n.isHidden {
			hidden = append(hidden, n.path)
		}
	})
	slices.Sort(hidden)
	return hidden
}

// Flush carries everything now. A single path that cannot cross is no error: the
// report names it.
func (a *Airlock) Flush() error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.flush(pass{})
}

func (a *Airlock) flush(p pass) error {
	if a.isClosed {
		return os.ErrClosed
	}
	return a.carry(p)
}

// Mark flushes, and starts a new undo point.
func (a *Airlock) Mark(label string) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if err := a.flush(pass{}); err != nil {
		return err
	}
	return a.mark(label, false)
}

// Changed lists the files and links that the box has changed in the user's folder in this run.
func (a *Airlock) Changed() []string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return slices.Sorted(maps.Keys(a.changed))
}

// Finish makes the last carry, once the box has died.
func (a *Airlock) Finish() (Report, error) {
	a.stopCarrying()
	a.mutex.Lock()
	defer a.mutex.Unlock()
	_ = os.Chmod(a.Dir(), 0o700) // If this matters and fails, the flush says so.
	clear(a.held)
	maps.DeleteFunc(a.refused, func(name, _ string) bool { return a.index.root.find(name) == nil })
	a.index.root.touch(whole)
	if err := a.flush(pass{isLast: true}); err != nil {
		return Report{}, err
	}
	a.isFinished = true
	slices.Sort(a.pass.ignored)
	report := Report{
		Changed:   slices.Sorted(maps.Keys(a.changed)),
		Waiting:   a.waiting(),
		Conflicts: slices.Clone(a.rescued),
		Retired:   a.output.retired,
		Ignored:   slices.Compact(a.pass.ignored),
	}
	for _, name := range slices.Sorted(maps.Keys(a.conflicts)) {
		report.Conflicts = append(report.Conflicts, a.conflicts[name])
	}
	for _, name := range slices.Sorted(maps.Keys(a.refused)) {
		report.Refused = append(report.Refused, Refusal{name, a.refused[name]})
	}
	return report, errors.Join(os.RemoveAll(a.path(runningFile)), a.prune(a.limits))
}

func (a *Airlock) stopCarrying() {
	a.stopOnce.Do(func() { close(a.stop) })
	if a.stopped != nil {
		<-a.stopped
	}
}

// Close unlocks the workspace. What has not crossed stays in the copy for the next Open.
func (a *Airlock) Close() error {
	a.stopCarrying()
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.isClosed {
		return nil
	}
	defer a.release()
	if a.isFinished && len(a.held)+len(a.refused) == 0 {
		if err := a.write(a.path(settledFile), nil); err != nil {
			return err
		}
	}
	return a.index.compact(a.site)
}

func (a *Airlock) release() {
	a.isClosed = true
	if a.index != nil {
		_ = a.index.file.Close()
	}
	a.watcher.close()
	a.box.close()
	a.close()
}

//go:build linux

package airlock

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
)

// open returns an airlock that carries only when it is asked to.
func open(config Config, limits limits) (*Airlock, error) {
	if config.Waits == nil {
		return nil, errors.New("the airlock was not told which files must wait")
	}
	if config.Tracked == nil {
		config.Tracked = func(string) bool { return false }
	}
	journal, err := openJournal(config.Workspace, config.State)
	if err != nil {
		return nil, err
	}
	excluded := &rules{patterns: parsePatterns(strings.Join(config.Exclude, "\n"))}
	a := &Airlock{
		excluded: ruleSet{excluded, excluded, excluded},
		config:   config, limits: limits, journal: journal, box: tree{-1}, watcher: newWatcher(),
		links:   links{workspace: journal.workspace, targets: map[string]string{}},
		changed: map[string]bool{}, held: map[string]bool{}, refused: map[string]string{}, conflicts: map[string]Aside{},
		stop: make(chan struct{}),
	}
	if err := a.start(); err != nil {
		a.release()
		return nil, fmt.Errorf("preparing the box's copy of %s: %w", config.Workspace, err)
	}
	return a, nil
}

func (a *Airlock) start() error {
	if err := a.openCopy(); err != nil {
		return err
	}
	// Only after a kill in this boot does the copy hold work that has yet to cross. A
	// power cut may have torn its files, and a cleaner of old files may have removed some.
	boot, err := os.ReadFile(a.path(runningFile))
	wasFinished := err != nil
	p := pass{isOpening: true, overrulesDeletions: wasFinished, overrulesAll: !wasFinished && !bytes.Equal(boot, bootID())}
	p.isSettled = os.Remove(a.path(settledFile)) == nil && wasFinished
	if a.isFirstRun {
		p.firstFiles = map[*node][]*firstFile{}
	}
	isResuming := !wasFinished && a.file != nil
	if !isResuming {
		if err := a.mark("start of the run", true); err != nil {
			return err
		}
	}
	a.loadOutput()
	a.index.root.touch(whole)
	if err := a.carry(p); err != nil {
		return err
	}
	if a.isFirstRun {
		if err := os.Rename(a.path(stageFolder, copyFolder), a.Dir()); err != nil {
			return err
		}
	}
	if _, err := a.reject(slices.Sorted(maps.Keys(a.held))); err != nil {
		return err
	}
	if isResuming {
		clear(a.changed)
		if err := errors.Join(a.mark("start of the run", true), a.prune(a.limits)); err != nil {
			return err
		}
	}
	return a.write(a.path(runningFile), bootID())
}

func (a *Airlock) openCopy() error {
	discard(a.path(stageFolder))
	if err := os.MkdirAll(a.path(stageFolder), 0o700); err != nil {
		return err
	}
	folder := a.Dir()
	_, err := os.Lstat(folder)
	a.isFirstRun = errors.Is(err, fs.ErrNotExist)
	// With the old index, a lost copy would look as if the box had deleted everything.
	if a.isFirstRun {
		folder = a.path(stageFolder, copyFolder)
		if err := errors.Join(os.RemoveAll(a.path(indexFile)), os.Mkdir(folder, 0o700)); err != nil {
			return err
		}
	}
	if err := os.Chmod(folder, 0o700); err != nil {
		return err
	}
	a.box, err = openTree(folder)
	if err != nil {
		return err
	}
	a.index, err = openIndex(a.path(indexFile))
	return err
}

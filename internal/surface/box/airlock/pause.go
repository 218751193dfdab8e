//go:build linux

package airlock

import (
	"maps"
	"slices"
	"sync"
)

// Pause carries everything now, and then nothing until resume is called, so that the list
// of what the box has changed stays true. The airlock's other methods wait meanwhile.
func (a *Airlock) Pause() (changed []string, resume func(), err error) {
	a.mutex.Lock()
	if err := a.flush(pass{}); err != nil {
		a.mutex.Unlock()
		return nil, nil, err
	}
	return slices.Sorted(maps.Keys(a.changed)), sync.OnceFunc(a.mutex.Unlock), nil
}

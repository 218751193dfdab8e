package launder

import (
	"slices"
	"sync"
)

// A Set holds the latest prints, up to twice its Capacity. It is safe for concurrent use.
type Set struct {
	Capacity int

	mu           sync.RWMutex
	newer, older table
}

// Add adds prints, and forgets the oldest if it must.
func (s *Set) Add(prints ...Print) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.newer.preload(prints)
	for _, p := range prints {
		if s.newer.count >= s.Capacity {
			s.older = s.newer
			s.newer = newTable(s.Capacity) // It will fill up too, so it need not grow by steps.
		}
		s.newer.add(p)
	}
}

// Has reports whether the set holds p.
func (s *Set) Has(p Print) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.newer.has(p) || s.older.has(p)
}

// Fresh reports whether p is among the newer prints, which the set will not forget soon.
func (s *Set) Fresh(p Print) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.newer.has(p)
}

// DeleteFresh removes the prints that are [Set.Fresh] from a list, and returns the rest.
func (s *Set) DeleteFresh(prints []Print) []Print {
	s.mu.RLock()
	defer s.mu.RUnlock()
	s.newer.preload(prints)
	return slices.DeleteFunc(prints, s.newer.has)
}

// Empty reports whether nothing was ever added.
func (s *Set) Empty() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.newer.count == 0
}

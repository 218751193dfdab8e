package launder

import "sync"

// A Set holds the latest prints, up to twice its Capacity. It is safe for concurrent use.
type Set struct {
	Capacity int

	mu           sync.RWMutex
	newer, older map[Print]struct{}
}

// Add adds prints, and forgets the oldest if it must.
func (s *Set) Add(prints ...Print) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range prints {
		if s.newer == nil || len(s.newer) >= s.Capacity {
			s.older, s.newer = s.newer, map[Print]struct{}{}
		}
		s.newer[p] = struct{}{}
	}
}

// Has reports whether the set holds p.
func (s *Set) Has(p Print) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	_, newer := s.newer[p]
	_, older := s.older[p]
	return newer || older
}

// Fresh reports whether p is among the newer prints, which the set will not forget soon.
func (s *Set) Fresh(p Print) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	_, ok := s.newer[p]
	return ok
}

// Empty reports whether nothing was ever added.
func (s *Set) Empty() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.newer == nil
}

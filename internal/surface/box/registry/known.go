package registry

import (
	"hash/maphash"
	"slices"
	"sync"
)

// generation is how many words a set takes before it forgets its oldest.
const generation = 300_000

// Known holds the whole names, versions and addresses that a box could have
// copied. It is safe for concurrent use, and stays under about 40 MB.
type Known struct {
	seed maphash.Seed
	mu   sync.RWMutex
	// The sets are apart so that no flood of metadata pushes out what the user typed.
	added, learnt set
	// vouched has the Go modules to which added ones lead, with their versions.
	vouched set
}

// A set holds the hashes of the latest two generations of words. The seed is
// secret, so a box cannot aim for a collision.
type set struct{ young, old map[uint64]struct{} }

func (s *set) add(hash uint64) {
	if s.young == nil || len(s.young) >= generation {
		s.old = s.young
		s.young = map[uint64]struct{}{}
	}
	s.young[hash] = struct{}{}
}

func (s *set) has(hash uint64) bool {
	_, isYoung := s.young[hash]
	_, isOld := s.old[hash]
	return isYoung || isOld
}

// NewKnown returns a Known that has nothing.
func NewKnown() *Known { return &Known{seed: maphash.MakeSeed()} }

// Add keeps the Words of what the user typed, or of a lockfile.
func (k *Known) Add(text string) {
	for word := range Words(text) {
		k.keep(&k.added, word)
	}
}

// Has reports whether a part is known exactly as it is spelt. Folding it here
// would let its capitals and dashes carry data.
func (k *Known) Has(part string) bool {
	hash := maphash.String(k.seed, part)
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.added.has(hash) || k.vouched.has(hash) || k.learnt.has(hash)
}

// vouchesFor reports whether a request for a Go module goes back to the user.
// One that Fetches does: it passed by being known, or else with an approval.
func (k *Known) vouchesFor(m *Match) bool {
	k.mu.RLock()
	defer k.mu.RUnlock()
	isBoxsChoice := func(part string) bool {
		hash := maphash.String(k.seed, part)
		return !k.added.has(hash) && !k.vouched.has(hash)
	}
	return m.module != "" && (m.Fetches || !slices.ContainsFunc(m.Parts, isBoxsChoice))
}

func (k *Known) keep(s *set, word string) {
	if word == "" {
		return
	}
	hash := maphash.String(k.seed, word)
	k.mu.Lock()
	defer k.mu.Unlock()
	s.add(hash)
}

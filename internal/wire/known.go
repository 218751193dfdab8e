package wire

import (
	"crypto/sha256"
	"hash/maphash"
	"maps"
	"sync"
	"time"
)

const (
	// keptBytes bounds a [RunCache]. A full one takes no more runs, since runs that
	// pushed each other out would each be read twice and never used.
	keptBytes = 8 << 20
	// Every sweepEvery, the runs that were not used since the sweep before are dropped.
	sweepEvery = 5 * time.Minute
	// mostSeen is how many new runs are noted before all the notes are dropped.
	mostSeen = 8192
	// messageBytes is about the size of a [core.Message], without its text.
	messageBytes = 96
)

// A RunCache keeps what was read of the histories that callers send again and again.
// The zero value is empty. It is safe for concurrent use.
type RunCache struct {
	mu    sync.Mutex
	runs  map[runKey]*keptRun
	bytes int
	seen  map[uint64]bool // The hashes of runs that were read lately. A run is kept only when it comes again.
}

type keptRun struct {
	*run
	wasUsed bool // since the last sweep
}

// A runKey only finds a run. The run is used only if its whole text is the same.
type runKey struct {
	owner [sha256.Size]byte
	hash  uint64 // of the owner and the run's first bytes
}

// Known is the part of a [RunCache] that holds one caller's runs in one API.
type Known struct {
	cache *RunCache
	owner [sha256.Size]byte
}

// For returns a caller's part of the cache. No caller gets another's runs, or is answered sooner because of them.
// Requests with no key and no name are all one caller, as they are for approvals.
func (c *RunCache) For(api API, caller string) *Known {
	return &Known{c, sha256.Sum256([]byte(api.Name() + "\n" + caller))}
}

var seed = maphash.MakeSeed()

func (k *Known) keyOf(start string) runKey {
	return runKey{k.owner, maphash.Bytes(seed, k.owner[:]) ^ maphash.String(seed, start)}
}

func (k *Known) find(key runKey) *run {
	k.cache.mu.Lock()
	defer k.cache.mu.Unlock()
	if kept := k.cache.runs[key]; kept != nil {
		return kept.run
	}
	return nil
}

// renew keeps a run from being dropped at the next sweep.
func (k *Known) renew(key runKey) {
	k.cache.mu.Lock()
	defer k.cache.mu.Unlock()
	if kept := k.cache.runs[key]; kept != nil {
		kept.wasUsed = true
	}
}

// wants notes that a run was read, and reports whether it is worth keeping.
func (k *Known) wants(key runKey) bool {
	c := k.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.seen[key.hash] {
		return c.hasRoomFor(key)
	}
	if c.seen == nil || len(c.seen) == mostSeen {
		c.seen = map[uint64]bool{}
	}
	c.seen[key.hash] = true
	return false
}

func (c *RunCache) hasRoomFor(key runKey) bool { return c.bytes < keptBytes && c.runs[key] == nil }

func (k *Known) keep(key runKey, r *run) {
	c := k.cache
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.hasRoomFor(key) { // Another request was quicker.
		return
	}
	if len(c.runs) == 0 {
		c.runs = map[runKey]*keptRun{}
		time.AfterFunc(sweepEvery, c.sweep)
	}
	c.runs[key] = &keptRun{run: r, wasUsed: true}
	c.bytes += r.size()
}

// size returns about how much memory a run takes. A text that was joined or decoded is a copy, so each counts as one.
func (r *run) size() int {
	const asideBytes = 16
	size := len(r.Text) + len(r.Asides)*asideBytes
	for _, m := range r.Messages {
		size += messageBytes + len(m.Text)
	}
	return size
}

func (c *RunCache) sweep() {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.runs, func(_ runKey, kept *keptRun) bool { return !kept.wasUsed })
	c.bytes = 0
	for _, kept := range c.runs {
		kept.wasUsed = false
		c.bytes += kept.size()
	}
	if len(c.runs) > 0 {
		time.AfterFunc(sweepEvery, c.sweep)
	}
}

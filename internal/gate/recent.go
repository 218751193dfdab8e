package gate

import (
	"sync"
	"time"

	"github.com/argfence/argfence/internal/wire"
)

// Opened memos are used for up to recentFor, in two generations of about recentBytes.
const (
	recentFor   = 15 * time.Minute
	recentBytes = 8 << 20
)

// recentMemos caches decrypted memos, so that each request of a long history does not read them all from the store.
type recentMemos struct {
	mu           sync.Mutex
	newer, older map[string]openedMemos
	bytes        int // in newer
}

// openedMemos are those under one key, the latest first.
type openedMemos struct {
	memos []wire.Memo
	bytes int
	read  time.Time
}

func (r *recentMemos) get(keyHash string, now time.Time) ([]wire.Memo, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	found, ok := r.newer[keyHash]
	if !ok {
		found, ok = r.older[keyHash]
	}
	return found.memos, ok && now.Sub(found.read) < recentFor
}

func (r *recentMemos) put(keyHash string, opened openedMemos) {
	if opened.bytes > recentBytes {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.bytes += opened.bytes
	if r.newer == nil || r.bytes > recentBytes {
		r.older, r.newer, r.bytes = r.newer, map[string]openedMemos{}, opened.bytes
	}
	r.newer[keyHash] = opened
}

package approval

import (
	"slices"
	"sync"
	"time"

	"github.com/argfence/argfence/internal/wire"
)

// Lifetime is how long a code works.
const Lifetime = 30 * time.Minute

// capacity bounds the bytes of waiting calls; past it the oldest codes expire early.
const capacity = 64 << 20

// A Refusal is a call that waits for its code.
type Refusal struct {
	Call    wire.Call // as it will run
	Notice  string
	Caller  string // a hash of the credentials that it came with
	Thread  string // a hash of the user message that led to it
	Expires time.Time
}

func (r *Refusal) size() int { return 512 + len(r.Call.Arguments) + len(r.Call.Raw) + len(r.Notice) }

// A Book holds refusals by code. The zero value is ready to use.
type Book struct {
	mu       sync.Mutex
	refusals map[string]*Refusal
	order    []string
	bytes    int
}

// Add files a refusal under its code.
func (b *Book) Add(code string, r *Refusal, now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.refusals == nil {
		b.refusals = map[string]*Refusal{}
	}
	for len(b.order) > 0 {
		if oldest := b.refusals[b.order[0]]; oldest != nil && b.bytes < capacity && now.Before(oldest.Expires) {
			break
		}
		b.remove(b.order[0])
		b.order = b.order[1:]
	}
	b.refusals[code], b.order, b.bytes = r, append(b.order, code), b.bytes+r.size()
}

func (b *Book) remove(code string) {
	if r := b.refusals[code]; r != nil {
		b.bytes -= r.size()
		delete(b.refusals, code)
	}
}

// A Claim is who presents a code, and from which conversation.
type Claim struct {
	Caller  string
	Threads []string
	Now     time.Time
}

// Find returns the refusal that a code stands for, if the claim is to it. With
// take, the code is used up.
func (b *Book) Find(code string, claim Claim, take bool) *Refusal {
	b.mu.Lock()
	defer b.mu.Unlock()
	r := b.refusals[code]
	if r == nil || r.Caller != claim.Caller || !slices.Contains(claim.Threads, r.Thread) || !claim.Now.Before(r.Expires) {
		return nil
	}
	if take {
		b.remove(code)
	}
	return r
}

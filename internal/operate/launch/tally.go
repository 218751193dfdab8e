package launch

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
)

// A Tally counts what a command sent through a gate.
type Tally struct {
	gate     *gate.Gate
	requests atomic.Int64

	mu                                   sync.Mutex
	allowed, redacted, approved, watched int
	stopped                              []int64 // their records
}

// NewTally starts counting a gate's rulings. Call it before the gate is in use.
func NewTally(g *gate.Gate) *Tally {
	t, next := &Tally{gate: g}, g.Judged
	g.Judged = func(r gate.Ruling) {
		t.add(r)
		next(r)
	}
	return t
}

// Count returns next, with its requests counted. Probes and model lists are left out.
func (t *Tally) Count(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			t.requests.Add(1)
		}
		next.ServeHTTP(w, r)
	})
}

func (t *Tally) add(r gate.Ruling) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case r.Verdict == core.Allow:
		t.allowed++
	case t.gate.Observe && r.Released:
		t.watched++
	case !r.Released:
		t.stopped = append(t.stopped, r.Seq)
	case r.Verdict == core.Redact:
		t.redacted++
	default:
		t.approved++
	}
}

// Summary says in a line what became of the calls, or warns that nothing came.
func (t *Tally) Summary(ctx context.Context) string {
	if t.requests.Load() == 0 {
		return "warning: the command sent nothing through argfence. If it used a model, it ignored $OPENAI_BASE_URL " +
			"and the other base-URL variables, and no call was judged."
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	later := 0
	for _, seq := range t.stopped {
		if request, err := t.gate.Store.Request(ctx, seq); err == nil && request.Status == store.Used {
			later++
		}
	}
	var parts []string
	note := func(count int, outcome string) {
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", outcome))
		}
	}
	note(t.allowed, "allowed")
	note(t.redacted, "redacted")
	note(t.approved+later, "approved")
	note(len(t.stopped)-later, "stopped")
	note(t.watched, "let through by --observe")
	if parts == nil {
		return fmt.Sprintf("requests: %d; no tool calls.", t.requests.Load())
	}
	return fmt.Sprintf("requests: %d; tool calls: %s. See argfence log.", t.requests.Load(), strings.Join(parts, ", "))
}

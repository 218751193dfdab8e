// Package gate takes a model's call to its release, for every surface. It judges the call,
// records it, and waits for an approver if one is present. Start at [Gate.Open] and [Scene.Rule].
//
// A call is released only after its record is stored.
package gate

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/store"
)

// DefaultWait is how long an ask waits for an approver, well inside the SDKs' own timeouts.
const DefaultWait = 2 * time.Minute

// Config configures a gate. Only Store is required, and only to record calls.
type Config struct {
	Store   *store.Store
	App     string // the application that it guards; empty on a server that has none
	Policy  *core.Policy
	Observe bool          // record verdicts, and release every call unless paused
	Wait    time.Duration // how long an ask waits for an approver
	Log     *slog.Logger
	Off     control.Off

	// Samples makes an observing gate note each conversation, for [Gate.WriteSamples].
	Samples bool
	// LogsNoCalls keeps rulings out of Log. The record has them all the same.
	LogsNoCalls bool

	// Ask puts a held call before an approver, who answers through the store. It
	// runs in its own goroutine, and ctx ends when the agent stops waiting. If it
	// returns without an answer, the call waits on only while someone attends the queue.
	Ask func(ctx context.Context, call store.Waiting)
	// Stopping is closed when the process is shutting down: no call waits any longer.
	Stopping <-chan struct{}
	// Queued, if set, is told the conversation of each call that joins the queue.
	Queued func(conversation string)
	// Judged is called with each ruling once it is final.
	Judged func(Ruling)
	// Trace, if set, is called likewise. It must not block.
	Trace func(Span)
}

// A Gate is safe for concurrent use.
type Gate struct {
	Config
	policy atomic.Pointer[core.Policy]
	cache  *printCache
	recent *recentMemos
	trust  *trustCache

	unwritten *unwritten
	wasPaused atomic.Bool // see [Gate.MayRelay]

	noted      sync.Map // the tools whose entry in the policy has been checked
	notedCount atomic.Int32
}

// New returns a gate.
func New(c Config) *Gate {
	c.Wait = cmp.Or(c.Wait, DefaultWait)
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	g := &Gate{Config: c, cache: new(printCache), recent: new(recentMemos), trust: new(trustCache), unwritten: new(unwritten)}
	g.cache.prints.Capacity, g.cache.own.Capacity = printCapacity, printCapacity/8
	g.trust.whole.Capacity, g.trust.notWhole.Capacity = printCapacity/8, printCapacity/8
	g.SetPolicy(c.Policy)
	return g
}

// Scratch returns a gate whose store is in memory. Close that store after use.
func Scratch(c Config) (*Gate, error) {
	var err error
	c.Store, err = store.Open(store.Memory)
	if err != nil {
		return nil, err
	}
	c.Store.Off = c.Off
	return New(c), nil
}

// CurrentPolicy returns the policy in force, which may be nil.
func (g *Gate) CurrentPolicy() *core.Policy { return g.policy.Load() }

// SetPolicy replaces the policy for requests that start from now on.
func (g *Gate) SetPolicy(policy *core.Policy) {
	g.policy.Store(g.Off.Apply(policy))
	g.noted.Clear()
	g.notedCount.Store(0)
}

// noteMismatches logs likely slips in the policy, the first time that a tool is called.
func (g *Gate) noteMismatches(c *core.Conversation, name string) {
	const mostTools = 4096
	if _, seen := g.noted.Load(name); seen || len(name) > 256 || g.notedCount.Load() > mostTools {
		return
	}
	if at := slices.IndexFunc(c.Tools, func(t core.Tool) bool { return t.Name == name }); at >= 0 {
		g.noted.Store(strings.Clone(name), true)
		g.notedCount.Add(1)
		for _, note := range core.Mismatches(c.Policy(), c.Tools[at]) {
			g.Log.Warn(note)
		}
	}
}

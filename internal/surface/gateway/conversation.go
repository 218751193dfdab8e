package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/wire"
)

const (
	surface          = "mcp"
	localCaller      = "mcp on stdio" // cannot collide with an HTTP caller, whose credentials always have a line break
	maxConversations = 1024
	maxBusy          = 1024 // requests of one conversation at a time
	conversationSize = 8 << 20
	// A trim visits every message, so it runs only after trimStep new bytes. Each message counts as at
	// least leastSize.
	trimStep, leastSize = 64 << 10, 512
	// longestHold keeps a held call inside the minute after which clients give up.
	longestHold = 50 * time.Second
)

var (
	errCrowded = errors.New("argfence has too many callers; try again when an idle one has expired")
	errBusy    = errors.New("argfence has too many of this client's calls under way, so this one did not run; wait for some to end")
	errFull    = errors.New("the conversation holds more secrets than argfence can track; the user can end it with: argfence mcp reset")
)

// A conversation is what one client's model has been given.
type conversation struct {
	gateway     *Gateway
	credentials string

	used time.Time // guarded by the gateway's lock
	busy int       // how many rounds are under way; also guarded by the gateway's lock

	mu      sync.Mutex
	opened  *gate.Scene
	seen    *core.Conversation // opened.Conversation
	policy  *core.Policy       // the gate's policy when catalog was last set
	catalog *catalog
	links   map[string]*upstream // the resources that results have linked to
	parked  map[string]parked    // by request state
	grown   int                  // bytes added since the last trim
	full    bool                 // it holds more secrets than can be tracked
	heard   int                  // how many of a box's typed messages it holds
	asking  gate.Patience
}

func (g *Gateway) conversationOf(req mcp.Request) (*conversation, error) {
	key, credentials := any(req.GetSession()), localCaller
	if box := g.config.Box; box != nil {
		credentials = box.caller()
		key = credentials
	} else if extra := req.GetExtra(); extra != nil && extra.Header != nil {
		credentials = gate.Credentials(extra.Header)
		key = credentials
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	c := g.conversations[key]
	if c == nil {
		if len(g.conversations) == maxConversations {
			return nil, errCrowded // Dropping another caller's conversation would clear its taint.
		}
		c = &conversation{gateway: g, credentials: credentials, parked: map[string]parked{}}
		c.reset()
		g.conversations[key] = c
	}
	c.used = g.gate.Store.Now()
	return c, nil
}

// occupy keeps the conversation from being idle until done is called. ok is false if it is too busy.
func (c *conversation) occupy() (done func(), ok bool) {
	count := func(change int) int {
		c.gateway.mu.Lock()
		defer c.gateway.mu.Unlock()
		c.busy, c.used = c.busy+change, c.gateway.gate.Store.Now()
		return c.busy
	}
	return func() { count(-1) }, count(1) <= maxBusy
}

// sweep drops the HTTP callers who have been idle and, with reset, starts the other conversations anew.
func (g *Gateway) sweep(reset bool) {
	g.mu.Lock()
	maps.DeleteFunc(g.conversations, func(_ any, c *conversation) bool {
		return g.config.Box == nil && c.credentials != localCaller && c.busy == 0 && g.gate.Store.Now().Sub(c.used) > g.config.Idle
	})
	remaining := maps.Clone(g.conversations)
	g.mu.Unlock()
	if reset {
		for _, c := range remaining {
			c.reset()
		}
		g.gate.Log.Info("reset the conversations")
	}
}

func (c *conversation) reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.opened = c.gateway.gate.Open(gate.Opening{Surface: surface, Credentials: c.credentials, ID: rand.Text()})
	c.seen = c.opened.Conversation
	c.setPolicy(nil)
	c.heard = 0
	if c.gateway.config.Box != nil {
		c.seen.Add(core.Attachment("")) // The box may have read any of the workspace, which is private.
	}
	c.catalog = nil // so that the next lock sets the current policy and tools
	c.links = map[string]*upstream{}
	c.full = false
}

// lock locks the conversation, and brings it up to the current policy, tools and typed words.
func (c *conversation) lock() {
	c.mu.Lock()
	policy, catalog := c.gateway.gate.CurrentPolicy(), c.gateway.catalog.Load()
	if policy != c.policy || catalog != c.catalog {
		c.policy, c.catalog, c.seen.Tools = policy, catalog, catalog.judged
		c.setPolicy(catalog.aliases)
	}
	c.hearUser()
}

func (c *conversation) setPolicy(aliases map[string]string) {
	if c.gateway.config.Box != nil {
		c.seen.SetPolicy(c.policy.ForBoxGateway(aliases))
		return
	}
	c.seen.SetPolicy(c.policy.ForGateway(aliases))
}

// grow notes texts that were added, and keeps the locked conversation within its size.
func (c *conversation) grow(texts ...string) {
	for _, text := range texts {
		c.grown += max(len(text), leastSize)
	}
	if c.grown >= trimStep {
		c.grown, c.full = 0, !c.seen.Trim(conversationSize)
	}
}

// hearAside adds what a server said beside a call's result. Call it before the client gets the text,
// so that no later call is judged without it.
func (c *conversation) hearAside(call core.Call, text string) {
	c.lock()
	defer c.mu.Unlock()
	c.seen.AddAside(call, text)
	c.grow(text)
}

// hearAttachments adds what a server said that is no tool's result.
func (c *conversation) hearAttachments(texts ...string) {
	c.lock()
	defer c.mu.Unlock()
	for _, text := range texts {
		c.seen.Add(core.Attachment(text))
	}
	c.grow(texts...)
}

// rule judges a call and, if it is released, adds it to the conversation under the same lock. If it is
// not released, notice is the question for the user. With hold, an ask waits for an approver.
func (c *conversation) rule(ctx context.Context, call core.Call, hold bool) (_ gate.Ruling, notice string, _ error) {
	c.lock()
	defer c.mu.Unlock()
	if c.full {
		return gate.Ruling{}, "", errFull
	}
	g := c.gateway.gate
	scene := c.opened.NextRequest()
	scene.Lock, scene.Deadline = &c.mu, c.seen.Now.Add(longestHold)
	if !hold {
		scene.Ask, scene.Deadline = nil, c.seen.Now
	}
	c.asking.Limit(scene, call)
	rulings, err := scene.Rule(ctx, []wire.Call{{Call: call}})
	if err != nil {
		g.Log.Error("cannot record a call", "error", err)
		return gate.Ruling{}, "", errors.New("argfence cannot record the call, so it did not run")
	}
	r := rulings[0]
	if c.gateway.config.Box != nil {
		c.asking.Note(call, r)
	}
	if !r.Released {
		return r, r.Question(), nil
	}
	if g.Observe {
		r.Call.Call = call
	}
	c.seen.Add(core.Called(r.Call.Call))
	c.grow(r.Call.Arguments)
	return r, "", nil
}

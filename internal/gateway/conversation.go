package gateway

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/wire"
)

const (
	surface          = "mcp"
	localCaller      = "mcp on stdio" // no HTTP caller's credentials lack a line break
	maxConversations = 1024
	conversationSize = 8 << 20
	// longestHold keeps a held call inside the minute after which clients give up.
	longestHold = 50 * time.Second
)

var (
	errCrowded = errors.New("argfence has too many callers; try again when an idle one has expired")
	errFull    = errors.New("the conversation holds more secrets than argfence can track; the user can end it with: argfence mcp reset")
)

// A conversation is what one client's model has been given.
type conversation struct {
	gateway     *Gateway
	credentials string
	used        time.Time // guarded by the gateway's lock

	mu      sync.Mutex
	id      string
	seen    *argfence.Conversation
	policy  *argfence.Policy // the gate's, as of catalog
	catalog *catalog
	links   map[string]*upstream // the resources that results have linked to
	parked  map[string]parked    // by request state
}

func (g *Gateway) conversationOf(req mcp.Request) (*conversation, error) {
	key, credentials := any(req.GetSession()), localCaller
	if extra := req.GetExtra(); extra != nil && extra.Header != nil {
		credentials = gate.Credentials(extra.Header)
		key = credentials
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	c := g.conversations[key]
	if c == nil {
		if len(g.conversations) == maxConversations {
			return nil, errCrowded // to drop another would wash it clean
		}
		c = &conversation{gateway: g, credentials: credentials, parked: map[string]parked{}}
		c.reset()
		g.conversations[key] = c
	}
	c.used = g.gate.Store.Now()
	return c, nil
}

// sweep drops the HTTP callers who have been idle and, with reset, starts the other conversations anew.
func (g *Gateway) sweep(reset bool) {
	idle := g.config.Idle + g.config.CallTimeout // counted from the start of the last call
	g.mu.Lock()
	maps.DeleteFunc(g.conversations, func(_ any, c *conversation) bool {
		return c.credentials != localCaller && g.gate.Store.Now().Sub(c.used) > idle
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
	c.id, c.links, c.catalog = rand.Text(), map[string]*upstream{}, nil
	c.seen = argfence.NewConversation(c.policy.ForGateway(nil))
}

// lock locks the conversation, and brings it up to the current policy and tools.
func (c *conversation) lock() {
	c.mu.Lock()
	policy, catalog := c.gateway.gate.CurrentPolicy(), c.gateway.catalog.Load()
	if policy != c.policy || catalog != c.catalog {
		c.policy, c.catalog, c.seen.Tools = policy, catalog, catalog.judged
		c.seen.SetPolicy(policy.ForGateway(catalog.aliases))
	}
}

// hear adds what a server said. Call it before the client has that.
func (c *conversation) hear(add func(*argfence.Conversation)) {
	c.lock()
	defer c.mu.Unlock()
	add(c.seen)
	c.seen.Trim(conversationSize)
}

// rule judges a call and, if it is released, adds it, in one step. If it is
// not, notice is what to tell the user. With hold, an ask waits for an approver.
func (c *conversation) rule(ctx context.Context, call argfence.Call, hold bool) (_ gate.Ruling, notice string, _ error) {
	c.lock()
	defer c.mu.Unlock()
	if !c.seen.Trim(conversationSize) {
		return gate.Ruling{}, "", errFull
	}
	g := c.gateway.gate
	c.seen.Now = g.Store.Now()
	scene := g.Session(surface, c.credentials, c.id, c.seen)
	if scene.Lock, scene.Deadline = &c.mu, c.seen.Now.Add(longestHold); !hold {
		scene.Ask, scene.Deadline = nil, c.seen.Now
	}
	rulings, err := scene.Rule(ctx, []wire.Call{{Call: call}})
	if err != nil {
		g.Log.Error("cannot record a call", "error", err)
		return gate.Ruling{}, "", errors.New("argfence cannot record the call, so it did not run")
	}
	r := rulings[0]
	if !r.Released {
		return r, r.Notice(false), nil
	}
	if g.Observe {
		r.Call.Call = call
	}
	c.seen.Add(argfence.Called(r.Call.Call))
	return r, "", nil
}

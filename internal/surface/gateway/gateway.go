// Package gateway stands in for an MCP client's servers, and judges each call to them.
//
// It trusts the policy, the configuration, and the client to put questions to
// the user and not to the model. It trusts no server, and no client in a [Box].
package gateway

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

// The defaults of [Config].
const (
	// DefaultPatience is a little under what the hastiest official SDK allows. Python's gives up on
	// server/discover after 10 seconds, TypeScript's after 60, and Go's never.
	DefaultPatience     = 8 * time.Second
	DefaultStartTimeout = time.Minute
	DefaultCallTimeout  = 10 * time.Minute
	DefaultIdle         = 24 * time.Hour
)

// Config configures a gateway. Only Gate is required.
type Config struct {
	Gate    *gate.Gate
	Servers []mcpconfig.Server
	// Dial, if set, reaches a server in place of its command or URL. It is called at each restart.
	Dial func(context.Context, mcpconfig.Server) (mcp.Transport, error)
	// Box, if set, says that the client runs in a sandbox.
	Box *Box

	// Started, if set, is when the client began to wait. Patience counts from then, and otherwise from [New].
	Started time.Time

	Patience     time.Duration // how long clients wait for the slowest server's start
	StartTimeout time.Duration // for a server to start, and to list what it has
	CallTimeout  time.Duration
	Idle         time.Duration // after which an HTTP caller's conversation ends
}

// A Gateway is one MCP server made of many.
type Gateway struct {
	config    Config
	gate      *gate.Gate
	server    *mcp.Server
	upstreams []*upstream
	ready     chan struct{} // closed once the first catalog is published
	listed    sync.Once     // runs when the tools are first listed to a client

	running context.Context
	stop    context.CancelFunc
	jobs    sync.WaitGroup

	publishing sync.Mutex
	catalog    atomic.Pointer[catalog]

	mu            sync.Mutex
	conversations map[any]*conversation // by session, or by an HTTP caller's credentials
}

var implementation = &mcp.Implementation{Name: "argfence", Version: cli.Version}

const (
	manyTools   = 30                     // Listing more tools than this leaves megabytes of garbage.
	listingTime = 500 * time.Millisecond // This is long enough to send such a list.
)

// New starts the servers in the background, and runs until ctx ends or [Gateway.Close].
func New(ctx context.Context, c Config) (*Gateway, error) {
	c.Patience, c.StartTimeout = cmp.Or(c.Patience, DefaultPatience), cmp.Or(c.StartTimeout, DefaultStartTimeout)
	c.CallTimeout, c.Idle = cmp.Or(c.CallTimeout, DefaultCallTimeout), cmp.Or(c.Idle, DefaultIdle)
	c.Started = cmp.Or(c.Started, time.Now())
	g := &Gateway{config: c, gate: c.Gate, ready: make(chan struct{}), conversations: map[any]*conversation{}}
	for _, entry := range c.Servers {
		if entry.Err != nil {
			g.gate.Log.Error("left out a server whose entry is faulty", "server", entry.Name, "error", entry.Err)
			continue
		}
		name := mcpconfig.Prefix(entry.Name)
		if other := g.upstream(name); other != nil {
			return nil, fmt.Errorf("the servers %q and %q would both be called %s; rename one", other.entry.Name, entry.Name, name)
		}
		g.upstreams = append(g.upstreams, newUpstream(g, name, entry))
	}
	accepts, resets, err := g.gate.Store.Signals(ctx)
	if err != nil {
		return nil, err
	}
	g.catalog.Store(new(catalog))
	g.server = g.newServer()
	g.running, g.stop = context.WithCancel(ctx)
	for _, u := range g.upstreams {
		g.jobs.Go(func() { u.supervise(g.running) })
	}
	g.jobs.Go(func() {
		g.open()
		g.watch(accepts, resets)
	})
	return g, nil
}

// Close stops the servers, and waits for them to end.
func (g *Gateway) Close() {
	g.stop()
	g.jobs.Wait()
}

func (g *Gateway) upstream(name string) *upstream {
	for _, u := range g.upstreams {
		if u.name == name {
			return u
		}
	}
	return nil
}

func (g *Gateway) newServer() *mcp.Server {
	server := mcp.NewServer(implementation, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{
			Tools:     &mcp.ToolCapabilities{ListChanged: true},
			Prompts:   &mcp.PromptCapabilities{ListChanged: true},
			Resources: &mcp.ResourceCapabilities{ListChanged: true, Subscribe: true},
		},
		CompletionHandler: g.complete, SubscribeHandler: g.subscribe, UnsubscribeHandler: g.unsubscribe,
		// A shared cache would give one caller's read to another, whose conversation never saw it.
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { *c = mcp.Cacheable{CacheScope: "private"} },
	})
	server.AddResourceTemplate(anyResource, g.readResource)
	server.AddReceivingMiddleware(g.front, discoverWithoutBinding)
	server.AddSendingMiddleware(announceOnlyWhenBound)
	if g.gate.Trace != nil && g.config.Box == nil { // A box could spell out private data in a trace's id.
		server.AddReceivingMiddleware(joinTrace)
	}
	return server
}

// open publishes the first catalog once every server has been tried, so that starting first wins a
// server no name.
func (g *Gateway) open() {
	patience, cancel := context.WithDeadline(g.running, g.config.Started.Add(g.config.Patience))
	defer cancel()
	for _, u := range g.upstreams {
		select {
		case <-u.tried:
		case <-patience.Done():
		}
	}
	g.publishing.Lock()
	defer g.publishing.Unlock()
	g.publish()
	close(g.ready)
}

// watch follows what the user does from other processes, and ends idle conversations.
func (g *Gateway) watch(accepts, resets int64) {
	for ticks := time.Tick(500 * time.Millisecond); ; {
		select {
		case <-g.running.Done():
			return
		case <-ticks:
		}
		nowAccepts, nowResets, err := g.gate.Store.Signals(g.running)
		if err != nil {
			continue // While the store fails, calls fail too and report the cause.
		}
		if nowAccepts != accepts || g.catalog.Load().stale {
			g.republish()
		}
		g.sweep(nowResets != resets)
		accepts, resets = nowAccepts, nowResets
	}
}

// Serve serves one client, as one conversation, until it leaves or the gateway stops.
func (g *Gateway) Serve(transport mcp.Transport) error {
	ctx, transport := withShelf(g.running, transport)
	session, err := g.server.Connect(ctx, transport, nil)
	if err != nil {
		return err
	}
	defer context.AfterFunc(g.running, func() { session.Close() })()
	err = session.Wait()
	if err != nil {
		err = fmt.Errorf("cannot go on with the client, which must send lines of JSON-RPC of up to %d MiB and 1,000 levels of nesting: %w", mcp.DefaultMaxLineLength>>20, err)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.conversations, session)
	return err
}

// statelessRevision is the first revision of MCP that has no handshake.
const statelessRevision = "2026-07-28"

// Handler serves Streamable HTTP in every revision, with one conversation for
// each caller. It refuses web pages, and leaves tokens and Host to the listener.
func (g *Gateway) Handler() http.Handler {
	server := func(*http.Request) *mcp.Server { return g.server }
	stateless := mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true, DisableLocalhostProtection: true})
	sessions := mcp.NewStreamableHTTPHandler(server, &mcp.StreamableHTTPOptions{SessionTimeout: g.config.Idle, DisableLocalhostProtection: true})
	shelf := newShelf(false)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w = httpOutlet{w, shelf}
		ctx, cancel := context.WithCancel(context.WithValue(r.Context(), shelfKey{}, shelf))
		defer cancel()
		defer context.AfterFunc(g.running, cancel)() // an open stream would hold up the shutdown
		r = r.WithContext(ctx)
		switch {
		case r.Header["Origin"] != nil:
			http.Error(w, "argfence answers no web page.", http.StatusForbidden)
		case r.URL.Path == "/healthz":
			fmt.Fprintln(w, "ok")
		case r.Header.Get("Mcp-Protocol-Version") >= statelessRevision:
			stateless.ServeHTTP(w, r)
		default:
			if r.Header.Get("Mcp-Session-Id") == "" {
				g.closeOldest(maxSessions - 1)
			}
			sessions.ServeHTTP(w, r)
		}
	})
}

// maxSessions bounds what clients leave behind when they vanish.
const maxSessions = 4096

// closeOldest closes the sessions before the latest few. A client that is still
// there opens another, and its conversation goes on.
func (g *Gateway) closeOldest(keep int) {
	all := slices.Collect(g.server.Sessions())
	for _, session := range all[:max(len(all)-keep, 0)] {
		if session.ID() != "" {
			go session.Close() // it waits for the session's calls
		}
	}
}

// front makes requests wait until the servers have started, and adds what the SDK's registry cannot
// hold.
func (g *Gateway) front(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		growStack()
		select {
		case <-g.ready:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		catalog := g.catalog.Load()
		if call, ok := req.(*mcp.CallToolRequest); ok && call.Params != nil && catalog.withheld[call.Params.Name] {
			return errorResult("argfence withholds this tool, because it or its server has changed. Tell the user to run: argfence mcp review"), nil
		}
		result, err := next(ctx, method, req)
		if err != nil {
			return nil, err
		}
		switch r := result.(type) {
		case *mcp.ListToolsResult:
			if len(r.Tools) > manyTools { // Free the garbage, because most gateways sit idle once the list is sent.
				g.listed.Do(func() { time.AfterFunc(listingTime, debug.FreeOSMemory) })
			}
		case *mcp.InitializeResult:
			r.Instructions = catalog.instructions
		case *mcp.DiscoverResult:
			r.Instructions = catalog.instructions
		case *mcp.ListResourceTemplatesResult:
			r.ResourceTemplates = withoutAnyResource(r.ResourceTemplates)
		}
		return result, nil
	}
}

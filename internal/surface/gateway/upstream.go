package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
	"github.com/argfence/argfence/internal/surface/mcplogin"
)

// Limits on a server.
const (
	firstBackOff = 250 * time.Millisecond
	lastBackOff  = time.Minute
	relistPause  = 100 * time.Millisecond
	maxTools     = 1000 // and as many prompts, and templates
	maxResources = 10_000
	maxListBytes = 4 << 20
)

// An upstream is one of the user's servers.
type upstream struct {
	gateway *Gateway
	name    string
	entry   mcpconfig.Server
	log     *slog.Logger
	tried   chan struct{} // closed once its first start has worked or failed
	changed chan struct{}

	session atomic.Pointer[mcp.ClientSession] // nil while it is down
	listing atomic.Pointer[listing]           // nil until it was first up

	published  atomic.Pointer[mcp.ClientSession] // the session, once its listing is in the catalog
	needsLogin atomic.Bool                       // the server has refused a request of this run for want of one

	toolChanges    atomic.Int64 // how often the server has said that its tools changed
	checkedChanges atomic.Int64 // how many of those the catalog takes into account

	mu         sync.Mutex
	flights    map[string]*flight
	subscribed map[string]map[string]int // by URI, then by caller
}

func newUpstream(g *Gateway, name string, entry mcpconfig.Server) *upstream {
	return &upstream{
		gateway: g, name: name, entry: entry, log: g.gate.Log.With("server", name),
		tried: make(chan struct{}), changed: make(chan struct{}, 1), flights: map[string]*flight{}, subscribed: map[string]map[string]int{},
	}
}

var errHandshake = errors.New("it did not start")

// supervise keeps the server running until ctx ends.
func (u *upstream) supervise(ctx context.Context) {
	tried := sync.OnceFunc(func() { close(u.tried) })
	how := discoverBriefly
	for pause := firstBackOff; ; pause = min(2*pause, lastBackOff) {
		began := time.Now()
		err := u.run(ctx, how, tried)
		// If the question alone ended the server, it should still be in the first catalog.
		if how == discoverBriefly && errors.Is(err, errHandshake) && !u.needsLogin.Load() && ctx.Err() == nil {
			how = handshake
			err = u.run(ctx, how, tried)
		}
		wasUp := u.published.Swap(nil) != nil
		tried()
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > 2*lastBackOff || wasUp && errors.Is(err, errSessionLost) {
			pause = firstBackOff
		}
		if u.needsLogin.Load() && !wasUp {
			pause = lastBackOff
			u.log.Error("the server needs a login, unless a key in its entry is wrong", "run", mcplogin.Command(u.entry))
		} else {
			u.log.Error("the server is down", "error", u.describe(err), "restart_in", pause)
		}
		if errors.Is(err, errHandshake) && !u.needsLogin.Load() {
			how = (how + 1) % greetings
		}
		if !u.pause(ctx, pause) {
			return
		}
		if u.needsLogin.Swap(false) {
			pause = firstBackOff
		}
	}
}

// describe returns an error for the log, without the URL, which may hold a key.
func (u *upstream) describe(err error) string {
	text := strings.ReplaceAll(err.Error(), "\n", ": ")
	if address, err := url.Parse(u.entry.URL); err == nil && len(address.RequestURI()) > 1 {
		text = strings.ReplaceAll(text, address.RequestURI(), "/…")
	}
	return inert.Line(text, 400)
}

// run starts the server once and serves it until it ends. It returns why it ended.
func (u *upstream) run(parent context.Context, how greeting, listed func()) error {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	limit := u.gateway.config.StartTimeout
	late := time.AfterFunc(limit, func() { cancel(fmt.Errorf("no answer within %v", limit)) })
	defer late.Stop()
	transport, err := u.dial(ctx, cancel)
	if err != nil {
		return err
	}
	if p, ok := transport.(*process); ok {
		defer p.Close()
	}
	session, err := u.connect(ctx, transport, how)
	late.Stop()
	if err != nil {
		return fmt.Errorf("%w: %w", errHandshake, errors.Join(context.Cause(ctx), err))
	}
	defer func() {
		u.session.Store(nil)
		u.abandonFlights(whyStopped(ctx))
		session.Close()
	}()
	go func() { cancel(errors.Join(errors.New("its connection ended"), session.Wait())) }()
	u.session.Store(session)
	u.resubscribe(ctx, session)
	for {
		announced := u.toolChanges.Load()
		if err := u.list(ctx, session); err != nil {
			return fmt.Errorf("cannot list its tools: %w", err)
		}
		u.gateway.republish()
		u.checkedChanges.Store(announced)
		u.published.Store(session)
		listed()
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-u.changed:
			time.Sleep(relistPause)
		}
	}
}

// whyStopped returns what a client may be told of why a server's run has ended. Any other cause
// could quote the server or its URL.
func whyStopped(run context.Context) error {
	return cmp.Or(limitIn(context.Cause(run)), errors.New("it stopped"))
}

// dial returns the transport to the server. The transport may call end to have the server restarted.
func (u *upstream) dial(ctx context.Context, end context.CancelCauseFunc) (mcp.Transport, error) {
	if dial := u.gateway.config.Dial; dial != nil {
		return dial(ctx, u.entry)
	}
	if u.entry.URL == "" {
		return startProcess(u.entry, u.gateway.gate.Off.Has(control.CleanEnv), u.log)
	}
	return u.dialRemote(end)
}

// client offers the server elicitation, and neither sampling nor roots.
func (u *upstream) client() *mcp.Client {
	client := mcp.NewClient(implementation, &mcp.ClientOptions{
		Capabilities:                &mcp.ClientCapabilities{},
		ElicitationHandler:          u.elicit,
		ProgressNotificationHandler: u.progress,
		ResourceUpdatedHandler:      u.resourceUpdated,
		ToolListChangedHandler:      u.toolsChanged,
		PromptListChangedHandler:    func(context.Context, *mcp.PromptListChangedRequest) { u.relist() },
		ResourceListChangedHandler:  func(context.Context, *mcp.ResourceListChangedRequest) { u.relist() },
	})
	client.AddSendingMiddleware(u.readLists)
	return client
}

func (u *upstream) toolsChanged(context.Context, *mcp.ToolListChangedRequest) {
	u.toolChanges.Add(1)
	u.relist()
}

func (u *upstream) relist() {
	select {
	case u.changed <- struct{}{}:
	default:
	}
}

// marshal encodes what was decoded from JSON, which cannot fail.
func marshal(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

// recoverAs turns a panic into an error. The SDK panics on values that it takes for a programmer's
// mistake, but here those values come from a server.
func recoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

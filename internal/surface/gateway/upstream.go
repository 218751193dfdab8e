package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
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

	mu         sync.Mutex
	flights    map[string]*flight
	subscribed map[string]map[string]int // by URI, then by caller
}

// A listing is all that a server offers.
type listing struct {
	instructions string
	tools        []*mcp.Tool
	prompts      []*mcp.Prompt
	resources    []*mcp.Resource
	templates    []*mcp.ResourceTemplate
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
	options := new(mcp.ClientSessionOptions)
	for pause := firstBackOff; ; pause = min(2*pause, lastBackOff) {
		began := time.Now()
		err := u.run(ctx, options, tried)
		tried()
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > 2*lastBackOff {
			pause = firstBackOff
		}
		// Some older servers hang or die when asked for the stateless revision.
		if errors.Is(err, errHandshake) && options.ProtocolVersion == "" {
			options.ProtocolVersion = "2025-11-25"
		} else if errors.Is(err, errHandshake) {
			options.ProtocolVersion = ""
		}
		u.log.Error("the server is down", "error", u.describe(err), "restart_in", pause)
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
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
func (u *upstream) run(parent context.Context, options *mcp.ClientSessionOptions, listed func()) error {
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
	session, err := u.client().Connect(ctx, transport, options)
	late.Stop()
	if err != nil {
		return fmt.Errorf("%w: %w", errHandshake, errors.Join(context.Cause(ctx), err))
	}
	defer func() {
		u.session.Store(nil)
		u.abandonFlights()
		session.Close()
	}()
	go func() { cancel(errors.Join(errors.New("its connection ended"), session.Wait())) }()
	u.session.Store(session)
	u.resubscribe(ctx, session)
	for {
		if err := u.list(ctx, session); err != nil {
			return fmt.Errorf("cannot list its tools: %w", err)
		}
		u.gateway.republish()
		listed()
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-u.changed:
			time.Sleep(relistPause)
		}
	}
}

// dial returns the transport to the server. The transport may call end to have the server restarted.
func (u *upstream) dial(ctx context.Context, end context.CancelCauseFunc) (mcp.Transport, error) {
	if dial := u.gateway.config.Dial; dial != nil {
		return dial(ctx, u.entry)
	}
	if u.entry.URL == "" {
		return startProcess(u.entry, u.gateway.gate.Off.Has(control.CleanEnv), u.log)
	}
	return dialRemote(u.entry, end)
}

// client offers the server elicitation, and neither sampling nor roots.
func (u *upstream) client() *mcp.Client {
	client := mcp.NewClient(implementation, &mcp.ClientOptions{
		Capabilities:                &mcp.ClientCapabilities{},
		ElicitationHandler:          u.elicit,
		ProgressNotificationHandler: u.progress,
		ResourceUpdatedHandler:      u.resourceUpdated,
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { u.relist() },
		PromptListChangedHandler:    func(context.Context, *mcp.PromptListChangedRequest) { u.relist() },
		ResourceListChangedHandler:  func(context.Context, *mcp.ResourceListChangedRequest) { u.relist() },
	})
	client.AddSendingMiddleware(packSchemas)
	return client
}

// packSchemas keeps listed tools' schemas as text, in a fraction of the memory that their maps take.
func packSchemas(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			for _, tool := range list.Tools {
				if tool != nil && tool.InputSchema != nil {
					tool.InputSchema = json.RawMessage(marshal(tool.InputSchema))
				}
			}
		}
		return result, err
	}
}

func (u *upstream) relist() {
	select {
	case u.changed <- struct{}{}:
	default:
	}
}

// list fetches the listing. It fails if the tools cannot be listed, but tolerates faults in the other
// lists.
func (u *upstream) list(ctx context.Context, session *mcp.ClientSession) (err error) {
	defer recoverAs(&err) // the SDK trips over a null in a list
	ctx, cancel := context.WithTimeout(ctx, u.gateway.config.StartTimeout)
	defer cancel()
	hello := session.InitializeResult()
	l, has := &listing{instructions: inert.Shorten(hello.Instructions, 64<<10)}, hello.Capabilities
	if has == nil {
		has = new(mcp.ServerCapabilities)
	}
	if has.Tools != nil {
		l.tools, err = collect(session.Tools(ctx, nil), maxTools)
		if err != nil {
			return err
		}
	}
	var errs [3]error
	if has.Prompts != nil {
		l.prompts, errs[0] = collect(session.Prompts(ctx, nil), maxTools)
	}
	if has.Resources != nil {
		l.resources, errs[1] = collect(session.Resources(ctx, nil), maxResources)
		l.templates, errs[2] = collect(session.ResourceTemplates(ctx, nil), maxTools)
	}
	if err := errors.Join(errs[:]...); err != nil {
		u.log.Warn("cannot list all its prompts and resources", "error", u.describe(err))
	}
	u.listing.Store(l)
	return nil
}

// collect reads every page of a list, within limits.
func collect[T any](pages iter.Seq2[*T, error], most int) (items []*T, _ error) {
	size := 0
	for item, err := range pages {
		if err != nil {
			return items, err
		}
		size += len(marshal(item))
		if len(items) == most || size > maxListBytes {
			return items, fmt.Errorf("the list is over the limit of %d items or %d bytes", most, maxListBytes)
		}
		if item != nil {
			items = append(items, item)
		}
	}
	return items, nil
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

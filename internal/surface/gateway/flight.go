package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/surface/mcplogin"
)

const (
	progressToken    = "progressToken"
	progressPatience = time.Second
	codeRejected     = -32005 // the SDK's own, for a request that its transport could not deliver
)

// A flight is a request that a server is working on. It outlasts the round that
// launched it if the server has a question for the user.
type flight struct {
	conversation *conversation
	call         core.Call
	start        func() // run by the first round, once it listens for progress
	started      sync.Once
	cancel       context.CancelCauseFunc
	questions    chan question
	notify       atomic.Pointer[func(mcp.ProgressNotificationParams)] // nil unless a round wants progress
	progressing  atomic.Bool                                          // the last progress was short of its total
	posted       atomic.Bool                                          // the request has had an answer by HTTP
	unheard      atomic.Bool                                          // that answer was that the session is lost, so the request did not run

	done   chan struct{}
	result mcp.Result // once done
	err    error
}

type question struct {
	params *mcp.ElicitParams
	answer chan *mcp.ElicitResult
}

type flightKey struct{}

// passable returns meta without the keys that concern only one connection, which must not be passed
// on.
func passable(meta mcp.Meta) mcp.Meta {
	passed := mcp.Meta{}
	for key, value := range meta {
		if key != progressToken && !strings.HasPrefix(key, "io.modelcontextprotocol/") {
			passed[key] = value
		}
	}
	return passed
}

func (x *exchange) launch(session *mcp.ClientSession, j job) *flight {
	u, id, meta := j.to, rand.Text(), passable(x.meta)
	f := &flight{conversation: x.conversation, call: j.call, questions: make(chan question), done: make(chan struct{})}
	ctx, cancel := context.WithCancelCause(context.WithValue(context.Background(), flightKey{}, f))
	f.cancel = cancel
	if x.meta[progressToken] != nil {
		meta[progressToken] = id
	}
	f.start = func() {
		growStack()
		limit := x.gateway.config.CallTimeout
		defer time.AfterFunc(limit, func() { cancel(fmt.Errorf("it gave no answer within %v", limit)) }).Stop()
		defer close(f.done)
		defer cancel(nil)
		defer u.track(id, f)()
		defer recoverAs(&f.err)
		f.result, f.err = j.send(ctx, session, meta, j.call.Arguments)
		if f.err != nil {
			f.err = f.failure(ctx, u)
		}
		// The SDK hands over an answer ahead of the notifications that came before it.
		for wait := 20; wait > 0 && f.progressing.Load(); wait-- {
			time.Sleep(time.Millisecond)
		}
	}
	return f
}

func (u *upstream) track(id string, f *flight) (forget func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.flights[id] = f
	return func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		delete(u.flights, id)
	}
}

func (u *upstream) abandonFlights(why error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, f := range u.flights {
		f.cancel(why)
	}
}

// A serverError is a server's own protocol error, which the client gets as it came.
type serverError struct{ wire *jsonrpc.Error }

func (e serverError) Error() string { return e.wire.Message }
func (e serverError) Unwrap() error { return e.wire }

// failure returns what the client is told of the flight's error.
func (f *flight) failure(ctx context.Context, u *upstream) error {
	if errors.Is(f.err, errLogin) {
		u.log.Warn("the server needs a login", "run", mcplogin.Command(u.entry))
		return u.loginAdvice()
	}
	wire, ok := errors.AsType[*jsonrpc.Error](f.err)
	// A transport error can quote the server's URL, and this error code would make the client open a link
	// that does not name its server. So neither is passed on as it came.
	if _, local := errors.AsType[*url.Error](f.err); ok && !local && ctx.Err() == nil && wire.Code != mcp.CodeURLElicitationRequired && wire.Code != codeRejected {
		f.conversation.hearAside(f.call, wire.Message+"\n"+string(wire.Data))
		return serverError{wire}
	}
	why := cmp.Or(limitIn(f.err), context.Cause(ctx), errors.New("argfence's log has the reason"))
	if !errors.Is(why, context.Canceled) {
		u.log.Warn("a call failed", "error", u.describe(errors.Join(context.Cause(ctx), f.err)))
	}
	return fmt.Errorf("the server %s failed, and the call may or may not have run: %w", u.name, why)
}

// follow waits for a flight's result, or its next question.
func (x *exchange) follow(ctx context.Context, f *flight) (outcome, error) {
	if token := x.meta[progressToken]; token != nil {
		notify := func(p mcp.ProgressNotificationParams) {
			p.ProgressToken, p.Meta = token, nil
			_ = x.session.NotifyProgress(ctx, &p) // This fails only if the client has left.
		}
		f.notify.Store(&notify)
		defer f.notify.Store(nil)
	}
	f.started.Do(func() { go f.start() })
	for {
		select {
		case <-f.done:
			return outcome{result: f.result}, f.err
		case <-ctx.Done():
			f.cancel(context.Canceled)
			return outcome{}, ctx.Err()
		case q := <-f.questions:
			if x.canAsk {
				if asked, ok := x.park(parked{flight: f, answer: q.answer}, q.params); ok {
					return asked, nil
				}
			}
			q.answer <- &mcp.ElicitResult{Action: "cancel"}
		}
	}
}

func (u *upstream) progress(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
	if req.Params == nil {
		return
	}
	p := *req.Params
	id, _ := p.ProgressToken.(string)
	u.mu.Lock()
	f := u.flights[id]
	u.mu.Unlock()
	if f == nil {
		return
	}
	f.progressing.Store(true)
	if p.Message != "" {
		f.conversation.hearAside(f.call, p.Message)
	}
	if notify := f.notify.Load(); notify != nil {
		// A client that has stopped reading gets no more, or the server's messages would pile up behind it.
		sent := make(chan struct{})
		go func() {
			defer close(sent)
			(*notify)(p)
		}()
		select {
		case <-sent:
		case <-time.After(progressPatience):
			f.notify.CompareAndSwap(notify, nil)
		}
	}
	f.progressing.Store(p.Progress != p.Total)
}

// elicit relays a server's question, under its name, to the user whose call it is.
func (u *upstream) elicit(ctx context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	f, _ := ctx.Value(flightKey{}).(*flight)
	f = cmp.Or(f, u.soleCallersFlight())
	if f == nil || req.Params.URL != "" {
		return nil, errors.New("argfence relays only a form, during a call that it can tell from other callers'")
	}
	message := fmt.Sprintf("The server %s asks this; it is not from argfence, and approves no call: %s", u.name, inert.Line(req.Params.Message, 2000))
	q := question{&mcp.ElicitParams{Mode: "form", Message: message, RequestedSchema: req.Params.RequestedSchema}, make(chan *mcp.ElicitResult, 1)}
	for questions := f.questions; ; questions = nil {
		select {
		case questions <- q:
		case answer := <-q.answer:
			return &mcp.ElicitResult{Action: answer.Action, Content: answer.Content}, nil
		case <-f.done:
			return nil, errors.New("the call has ended")
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// soleCallersFlight returns one of the flights if they all belong to one caller. In the MCP revisions
// that have a handshake, a server's question does not say which call it belongs to.
func (u *upstream) soleCallersFlight() (found *flight) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, f := range u.flights {
		if found != nil && found.conversation != f.conversation {
			return nil
		}
		found = f
	}
	return found
}

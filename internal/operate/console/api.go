package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/store"
)

// Limits on what one request reads and sends.
const (
	pageSize   = 50
	queueSize  = 100
	wholeBytes = 2 << 20
	maxHours   = 24 * 366
	maxBody    = 4096
	maxName    = 64
)

var errBadRequest = errors.New("bad request")

type api struct{ store *store.Store }

func (a api) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /api/state", endpoint(a.state))
	mux.Handle("GET /api/records", endpoint(a.records))
	mux.Handle("GET /api/tallies", endpoint(a.tallies))
	mux.Handle("POST /api/verify", endpoint(a.verify))
	mux.Handle("POST /api/attend", action(func(order) error { return a.store.Attend() }))
	mux.Handle("POST /api/approve", action(a.approve))
	mux.Handle("POST /api/deny", action(func(o order) error { return a.store.Deny(o.shown(), o.by()) }))
	mux.Handle("POST /api/revoke", action(func(o order) error { return a.store.Revoke(o.shown(), o.by()) }))
	mux.Handle("POST /api/pause", action(func(o order) error { return a.store.SetPaused("", true, o.by()) }))
	mux.Handle("POST /api/resume", action(func(o order) error { return a.store.SetPaused("", false, o.by()) }))
	return mux
}

// state is what a page polls.
func (a api) state(r *http.Request) (any, error) {
	head, headErr := a.store.Head(r.Context())
	state, stateErr := a.store.CurrentState(r.Context())
	queue, _, queueErr := a.store.Queue(r.Context(), store.QueueFilter{Limit: queueSize+1})
	if err := errors.Join(headErr, stateErr, queueErr); err != nil {
		return nil, err
	}
	listed, err := a.withWholes(r, queue[:min(len(queue), queueSize)])
	return map[string]any{
		"head": head.Seq, "paused": state.Paused, "remembered": append([]store.Remembered{}, state.Remembered...),
		"queue": listed, "more": len(queue) > len(listed),
	}, err
}

// withWholes gives each call its whole copy, unless the page says that it has
// that already. Calls that would make the answer too long wait for the next one.
func (a api) withWholes(r *http.Request, queue []store.Waiting) ([]store.Waiting, error) {
	listed, room := []store.Waiting{}, wholeBytes
	known := strings.Split(r.URL.Query().Get("known"), ",")
	for _, call := range queue {
		if slices.Contains(known, call.Hash[:min(len(call.Hash), store.ShortHash)]) {
			listed = append(listed, call)
			continue
		}
		if room <= 0 {
			continue
		}
		whole, err := a.store.Whole(r.Context(), call.Shown())
		if errors.Is(err, store.ErrNotFound) {
			continue // it was decided meanwhile
		} else if err != nil {
			return nil, err
		}
		call.Whole = whole
		listed = append(listed, call)
		room -= len(whole)
	}
	return listed, nil
}

// records returns the latest page that the query selects, the latest record first.
func (a api) records(r *http.Request) (any, error) {
	before, err := number(r, "before")
	if err != nil {
		return nil, err
	}
	q := r.URL.Query()
	records, err := a.store.Records(r.Context(), store.Filter{
		Before: before, Kind: q.Get("kind"), Tool: q.Get("tool"), Verdict: q.Get("verdict"), Rule: core.Rule(q.Get("rule")),
		Notable: q.Has("notable"), Limit: pageSize + 1, Latest: true,
	})
	slices.Reverse(records)
	return map[string]any{"records": records[:min(len(records), pageSize)], "more": len(records) > pageSize}, err
}

func (a api) tallies(r *http.Request) (any, error) {
	hours, err := number(r, "hours")
	if err != nil {
		return nil, err
	}
	return a.store.Tallies(r.Context(), store.TallyFilter{Since: a.store.Now().Add(-time.Duration(min(hours, maxHours)) * time.Hour)})
}

// verify takes a POST although it changes nothing, because reading the whole log is too costly for a
// GET.
func (a api) verify(r *http.Request) (any, error) {
	audit, err := a.store.Verify(r.Context(), store.Head{})
	if tampered, ok := errors.AsType[*store.Tampered](err); ok {
		return map[string]any{"problem": tampered.Problem}, nil
	}
	return map[string]any{"records": audit.Records, "head": audit.Head.String()}, err
}

func (a api) approve(o order) error {
	if !slices.Contains([]store.Scope{store.Once, store.Conversation, store.Always}, o.Scope) {
		return fmt.Errorf("%w: scope must be once, conversation or always", errBadRequest)
	}
	return a.store.Approve(o.shown(), o.Scope, o.by())
}

// number reads a query parameter that is zero if absent.
func number(r *http.Request, name string) (int64, error) {
	text := r.URL.Query().Get(name)
	n, err := strconv.ParseInt(text, 10, 64)
	if text != "" && (err != nil || n < 0) {
		return 0, fmt.Errorf("%w: %s must be a whole number", errBadRequest, name)
	}
	return n, nil
}

// An order is the body of a request that changes something.
type order struct {
	ID    int64       `json:"id"`
	Hash  string      `json:"hash"` // of what the page showed under that id
	Scope store.Scope `json:"scope"`
	Name  string      `json:"name"`
}

func (o order) shown() store.Ref { return store.Ref{Seq: o.ID, Hash: o.Hash} }

// by returns the name for the log. Anyone can type any name, so a prefix keeps it from passing for
// another channel's.
func (o order) by() string {
	if name := strings.TrimSpace(o.Name); name != "" {
		return "console:" + inert.Line(name, maxName)
	}
	return "console"
}

func action(do func(order) error) endpoint {
	return func(r *http.Request) (any, error) {
		var o order
		if err := json.NewDecoder(r.Body).Decode(&o); err != nil {
			return nil, fmt.Errorf("%w: the body must be a JSON object: %w", errBadRequest, err)
		}
		return struct{}{}, do(o)
	}
}

// An endpoint answers with JSON.
type endpoint func(*http.Request) (any, error)

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	if answer, err := e(r); err != nil {
		fail(w, err)
	} else {
		reply(w, http.StatusOK, answer)
	}
}

func fail(w http.ResponseWriter, err error) {
	status := http.StatusServiceUnavailable
	switch {
	case errors.Is(err, errLogin):
		status = http.StatusUnauthorized
		w.Header().Set("WWW-Authenticate", "Bearer")
	case errors.Is(err, errHost), errors.Is(err, errOrigin), errors.Is(err, errForbidden):
		status = http.StatusForbidden
	case errors.Is(err, errBadRequest):
		status = http.StatusBadRequest
	case errors.Is(err, store.ErrNotFound):
		status = http.StatusNotFound
	case errors.Is(err, store.ErrSettled), errors.Is(err, store.ErrOnlyOnce), errors.Is(err, store.ErrNotShown):
		status = http.StatusConflict
	}
	reply(w, status, map[string]string{"error": err.Error()})
}

func reply(w http.ResponseWriter, status int, answer any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer) // This fails only if the page has gone.
}

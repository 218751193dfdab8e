package console

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/argfence/argfence/internal/store"
)

// Limits on what one request reads and sends.
const (
	pageSize   = 50
	queueSize  = 100
	wholeBytes = 2 << 20
	maxBody    = 4096
	maxName    = 64
)

var errBadRequest = errors.New("bad request")

// An api serves the pages' requests. Each endpoint keeps to what [personOf] the request may see and do.
type api struct{ store *store.Store }

func (a api) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /api/state", endpoint(a.state))
	mux.Handle("GET /api/records", endpoint(a.records))
	mux.Handle("GET /api/records/{number}", endpoint(a.record))
	mux.Handle("GET /api/tallies", endpoint(a.tallies))
	mux.HandleFunc("GET /api/export", a.export)
	mux.Handle("POST /api/verify", endpoint(a.verify))
	mux.Handle("POST /api/attend", action(a.attend))
	mux.Handle("POST /api/approve", action(a.approve))
	mux.Handle("POST /api/deny", action(a.deny))
	mux.Handle("POST /api/revoke", action(a.revoke))
	mux.Handle("POST /api/pause", action(a.pause))
	mux.Handle("POST /api/resume", action(a.resume))
	return mux
}

// mayView reports whether the person may see what belongs to an application.
func mayView(r *http.Request, app string) bool {
	apps := personOf(r).apps()
	return apps == nil || slices.Contains(apps, app)
}

// chosenApps returns the application that the query names, if the person may view it.
// If it names none, it returns all that they may view.
func chosenApps(r *http.Request) []string {
	switch app := r.URL.Query().Get("app"); {
	case app == "":
		return personOf(r).apps()
	case mayView(r, app):
		return []string{app}
	}
	return []string{}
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

// moment reads a query parameter that is the zero time if absent.
func moment(r *http.Request, name string) (time.Time, error) {
	text := r.URL.Query().Get(name)
	t, err := time.Parse(time.RFC3339, text)
	if text != "" && err != nil {
		return t, fmt.Errorf("%w: %s must be a time such as 2030-01-31T09:00:00Z", errBadRequest, name)
	}
	return t, nil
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
	case errors.Is(err, errHost), errors.Is(err, errOrigin), errors.Is(err, errForbidden), errors.Is(err, store.ErrOwnCall):
		status = http.StatusForbidden
	case errors.Is(err, store.ErrPaused):
		status = http.StatusLocked
	case errors.Is(err, errBadRequest), errors.Is(err, store.ErrNoName):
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

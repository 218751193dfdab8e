package console

import (
	"errors"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/argfence/argfence/internal/store"
)

// A snapshot is what a page polls. web/state.js describes its fields.
type snapshot struct {
	Head       int64              `json:"head"`
	Paused     bool               `json:"paused"`
	Queue      []store.Waiting    `json:"queue"`
	Remembered []store.Remembered `json:"remembered"`
	Total      int                `json:"total"`
	Elsewhere  []pushedCall       `json:"elsewhere"`
	Apps       []appState         `json:"apps"`
	Approves   bool               `json:"approves"`
	Verifies   bool               `json:"verifies"`
}

type appState struct {
	Name     string `json:"name"`
	Paused   bool   `json:"paused"`
	Approves bool   `json:"approves"`
}

// A pushedCall has a card on the page, and still waits, but newer calls have pushed it to another page.
type pushedCall struct {
	Hash string `json:"hash"`
	Held bool   `json:"held"`
}

func (a api) state(r *http.Request) (any, error) {
	offset, offsetErr := number(r, "offset")
	state, stateErr := a.store.CurrentState(r.Context())
	queue, total, queueErr := a.store.Queue(r.Context(), store.QueueFilter{Apps: chosenApps(r), Offset: int(min(offset, math.MaxInt32)), Limit: queueSize})
	if err := errors.Join(offsetErr, stateErr, queueErr); err != nil {
		return nil, err
	}
	p, known := personOf(r), knownCalls(r)
	head, headErr := a.head(r)
	apps, appsErr := a.apps(r, state)
	listed, wholesErr := a.withWholes(r, queue, known)
	elsewhere, elsewhereErr := a.elsewhere(r, queue, known)
	remembered := slices.DeleteFunc(append([]store.Remembered{}, state.Remembered...), func(one store.Remembered) bool { return !mayView(r, one.App) })
	return snapshot{
		Head: head, Paused: state.Paused, Queue: listed, Remembered: remembered, Total: total, Elsewhere: elsewhere,
		Apps: apps, Approves: p.mayApprove(""), Verifies: p.apps() == nil,
	}, errors.Join(headErr, appsErr, wholesErr, elsewhereErr)
}

// head returns the number of the last record that the person may see.
func (a api) head(r *http.Request) (int64, error) {
	last, err := a.store.Records(r.Context(), store.Filter{Apps: personOf(r).apps(), Limit: 1, Latest: true})
	if len(last) == 0 {
		return 0, err
	}
	return last[0].Seq, err
}

// apps lists the applications that the person may view. One that is paused is listed
// even if no server has it any more, so that it can be resumed.
func (a api) apps(r *http.Request, state *store.State) ([]appState, error) {
	published, err := a.store.Apps(r.Context())
	names := slices.Clone(state.PausedApps)
	for _, app := range published {
		names = append(names, app.Name)
	}
	slices.Sort(names)
	apps := []appState{}
	for _, name := range slices.Compact(names) {
		if name != "" && mayView(r, name) {
			apps = append(apps, appState{name, slices.Contains(state.PausedApps, name), personOf(r).mayApprove(name)})
		}
	}
	return apps, err
}

// knownCalls returns the calls that the page says it has cards for.
func knownCalls(r *http.Request) (known []store.Ref) {
	for text := range strings.SplitSeq(r.URL.Query().Get("known"), ",") {
		digits, hash, _ := strings.Cut(text, ":")
		seq, err := strconv.ParseInt(digits, 10, 64)
		if err == nil && len(hash) == store.ShortHash && len(known) < queueSize {
			known = append(known, store.Ref{Seq: seq, Hash: hash})
		}
	}
	return known
}

func refersTo(ref store.Ref, call store.Record) bool {
	return ref.Seq == call.Seq && strings.HasPrefix(call.Hash, ref.Hash)
}

// withWholes gives each call its whole copy, unless the page has that already.
// Calls that would make the answer too long wait for the next one.
func (a api) withWholes(r *http.Request, queue []store.Waiting, known []store.Ref) ([]store.Waiting, error) {
	listed, room := []store.Waiting{}, wholeBytes
	for _, call := range queue {
		if slices.ContainsFunc(known, func(ref store.Ref) bool { return refersTo(ref, call.Record) }) {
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

// elsewhere returns the known calls that are not on this page of the queue, but can still be decided.
func (a api) elsewhere(r *http.Request, queue []store.Waiting, known []store.Ref) ([]pushedCall, error) {
	pushed, now := []pushedCall{}, a.store.Now()
	for _, ref := range known {
		if slices.ContainsFunc(queue, func(call store.Waiting) bool { return refersTo(ref, call.Record) }) {
			continue
		}
		call, callErr := a.visibleRecord(r, ref.Seq)
		request, requestErr := a.store.Request(r.Context(), ref.Seq)
		switch err := errors.Join(callErr, requestErr); {
		case errors.Is(err, store.ErrNotFound):
		case err != nil:
			return nil, err
		case refersTo(ref, call) && request.Status == store.Pending && now.Before(request.Expires):
			pushed = append(pushed, pushedCall{call.Hash, now.Before(request.HeldUntil)})
		}
	}
	return pushed, nil
}

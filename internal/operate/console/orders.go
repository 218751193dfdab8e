package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/store"
)

// An order is the body of a request that changes something.
type order struct {
	ID    int64       `json:"id"`
	Hash  string      `json:"hash"` // of what the page showed under that id
	Scope store.Scope `json:"scope"`
	App   string      `json:"app"` // to pause or resume; empty for everything
	Name  string      `json:"name"`
}

func (o order) shown() store.Ref { return store.Ref{Seq: o.ID, Hash: o.Hash} }

func action(do func(*http.Request, order) error) endpoint {
	return func(r *http.Request) (any, error) {
		var o order
		if err := json.NewDecoder(r.Body).Decode(&o); err != nil {
			return nil, fmt.Errorf("%w: the body must be a JSON object: %w", errBadRequest, err)
		}
		return struct{}{}, do(r, o)
	}
}

var errViewer = fmt.Errorf("%w: only an approver may change this", errForbidden)

// decider returns the name for the log, if the person has one and may decide for an application.
func decider(r *http.Request, o order, app string) (string, error) {
	p := personOf(r)
	switch {
	case !p.mayApprove(app):
		return "", errViewer
	case p.Name == "" && strings.TrimSpace(o.Name) == "":
		return "", store.ErrNoName
	}
	return p.by(o.Name), nil
}

// callDecider is decider for a call. The record says which application it belongs to, never the order.
func (a api) callDecider(r *http.Request, o order) (string, error) {
	call, err := a.visibleRecord(r, o.ID)
	if err != nil {
		return "", err
	}
	return decider(r, o, call.App)
}

func (a api) approve(r *http.Request, o order) error {
	if !slices.Contains([]store.Scope{store.Once, store.Conversation, store.Always}, o.Scope) {
		return fmt.Errorf("%w: scope must be once, conversation or always", errBadRequest)
	}
	by, err := a.callDecider(r, o)
	if err != nil {
		return err
	}
	return a.store.Approve(o.shown(), o.Scope, by, personOf(r).aliases...)
}

func (a api) deny(r *http.Request, o order) error {
	by, err := a.callDecider(r, o)
	if err != nil {
		return err
	}
	return a.store.Deny(o.shown(), by)
}

func (a api) revoke(r *http.Request, o order) error {
	state, err := a.store.CurrentState(r.Context())
	if err != nil {
		return err
	}
	i := slices.IndexFunc(state.Remembered, func(one store.Remembered) bool { return one.ID == o.ID && mayView(r, one.App) })
	if i < 0 {
		return fmt.Errorf("%w: there is no remembered approval %d", store.ErrNotFound, o.ID)
	}
	by, err := decider(r, o, state.Remembered[i].App)
	if err != nil {
		return err
	}
	return a.store.Revoke(o.shown(), by)
}

// pause needs no name, so that nothing delays it in an emergency.
func (a api) pause(r *http.Request, o order) error {
	if !personOf(r).mayApprove(o.App) {
		return errViewer
	}
	if o.App != "" {
		apps, err := a.store.Apps(r.Context())
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(apps, func(app store.App) bool { return app.Name == o.App }) {
			return fmt.Errorf("%w: no server has the application %.64q", store.ErrNotFound, o.App)
		}
	}
	return a.store.SetPaused(o.App, true, personOf(r).by(o.Name))
}

func (a api) resume(r *http.Request, o order) error {
	by, err := decider(r, o, o.App)
	if err != nil {
		return err
	}
	_, err = a.store.Resume(o.App, by) // If someone else was first, the page shows what this person wanted all the same.
	return err
}

// attend makes calls wait only in the applications where the person can answer them.
func (a api) attend(r *http.Request, _ order) error {
	p := personOf(r)
	published, err := a.store.Apps(r.Context())
	if err != nil {
		return err
	}
	var own []string
	for _, app := range published {
		if p.mayApprove(app.Name) {
			own = append(own, app.Name)
		}
	}
	switch {
	case p.mayApprove("") && len(own) == len(published):
		return a.store.Attend()
	case p.mayApprove(""):
		own = append(own, "") // servers that have no applications
	case len(own) == 0:
		return errViewer
	}
	return a.store.Attend(own...)
}

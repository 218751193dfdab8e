package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core"
)

// A State is what judging depends on. It is cached, and [Store.Append] refuses
// calls that were judged under an outdated one, so no replica acts on it.
type State struct {
	Paused     bool     // everything is
	PausedApps []string // those paused by name
	Remembered []Remembered
	byCaller   map[string][]Remembered
	epoch      int64
}

// IsPaused reports whether an application is paused, by name or with everything.
func (s *State) IsPaused(app string) bool { return s.Paused || slices.Contains(s.PausedApps, app) }

// A Remembered is an approval for a conversation, or for always.
type Remembered struct {
	ID           int64  `json:"id"` // the number of its approve record
	App          string `json:"app,omitempty"`
	Caller       string `json:"caller"`
	Conversation string `json:"conversation,omitempty"` // empty for always
	core.Approval
	By      string    `json:"by"`
	Time    time.Time `json:"time"`
	Expires time.Time `json:"expires,omitzero"`
	Hash    string    `json:"hash"` // covers the other fields, because the approve record may have been pruned
}

// ByUser starts the name of a decision that a conversation's own user made. The place follows it.
const ByUser = "the user, in "

// Approvals returns the approvals that apply to a caller in a conversation that has the given ids.
// With onlyOperators, it leaves out those that users gave themselves under an earlier policy.
func (s *State) Approvals(caller string, conversations []string, now time.Time, onlyOperators bool) (approvals []core.Approval) {
	for _, r := range s.byCaller[caller] {
		if onlyOperators && strings.HasPrefix(r.By, ByUser) {
			continue
		}
		if r.Conversation == "" || slices.Contains(conversations, r.Conversation) && now.Before(r.Expires) {
			r.Number = r.ID
			approvals = append(approvals, r.Approval)
		}
	}
	return approvals
}

// State returns the cached state, for judging.
func (s *Store) State() (*State, error) {
	if state := s.state.Load(); state != nil {
		return state, nil
	}
	var state *State
	err := s.update(func(t *tx) (err error) {
		state, err = loadState(func(scan func(*sql.Rows) error, query string, args ...any) error {
			t.query(scan, query, args...)
			return t.err
		}, t.now)
		if err == nil {
			s.pausedApps = state.PausedApps
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	s.state.Store(state)
	return state, nil
}

// CurrentState reads the state anew, for showing.
func (s *Store) CurrentState(ctx context.Context) (*State, error) {
	return loadState(func(scan func(*sql.Rows) error, query string, args ...any) error {
		return s.query(ctx, scan, query, args...)
	}, s.Now())
}

func loadState(query func(func(*sql.Rows) error, string, ...any) error, now time.Time) (*State, error) {
	state := &State{byCaller: map[string][]Remembered{}}
	if err := query(into(&state.epoch, &state.Paused), `SELECT epoch, paused FROM state`); err != nil {
		return nil, err
	}
	if err := query(appendTo(&state.PausedApps), selectPausedApps); err != nil {
		return nil, err
	}
	return state, query(func(rows *sql.Rows) error {
		var r Remembered
		err := r.scan(rows)
		state.Remembered, state.byCaller[r.Caller] = append(state.Remembered, r), append(state.byCaller[r.Caller], r)
		return err
	}, selectRemembered+`expires = 0 OR expires > $1 ORDER BY seq`, now.UnixMilli())
}

const selectRemembered = `SELECT seq, app, caller, conversation, approval, approver, time, expires FROM remembered WHERE `

func (r *Remembered) scan(rows *sql.Rows) error {
	var approval []byte
	var given, expires int64
	if err := rows.Scan(&r.ID, &r.App, &r.Caller, &r.Conversation, &approval, &r.By, &given, &expires); err != nil {
		return err
	}
	r.Time = time.UnixMilli(given).UTC()
	if expires > 0 {
		r.Expires = time.UnixMilli(expires).UTC()
	}
	r.Hash = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%d %q %q %q %q %d", r.ID, r.Caller, r.Conversation, approval, r.By, given)))
	return json.Unmarshal(approval, &r.Approval)
}

// changed makes every process's cached state stale. The epoch is random, since a
// count would repeat in a store that was restored or made anew.
func (t *tx) changed() {
	t.exec(`UPDATE state SET epoch = $1`, rand.Int64())
	t.store.state.Store(nil)
}

// Revoke withdraws a remembered approval. If the call that it was given for has not run, that call's
// approval goes too.
func (s *Store) Revoke(shown Ref, by string) error {
	return s.update(func(t *tx) error {
		if nameIn(by) == "" {
			return ErrNoName
		}
		var approval Remembered
		id := shown.Seq
		t.query(approval.scan, selectRemembered+`seq = $1`, id)
		if approval.ID == 0 {
			return fmt.Errorf("%w: there is no remembered approval %d", ErrNotFound, id)
		}
		if err := s.match(shown, approval.Hash); err != nil {
			return err
		}
		t.exec(`UPDATE requests SET status = 'denied', sealed = ''
			WHERE status = 'approved' AND seq = (SELECT request FROM remembered WHERE seq = $1)`, id)
		t.exec(`DELETE FROM remembered WHERE seq = $1`, id)
		t.changed()
		t.append(&Record{Kind: KindRevoke, Tool: Name(approval.Tool), Detail: Detail{App: approval.App, Ref: id, By: by}})
		return nil
	})
}

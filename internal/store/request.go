package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

// A Scope is how far an approval reaches.
type Scope string

// The scopes. Each also releases the call itself, once.
const (
	Once         Scope = "once"
	Conversation Scope = "conversation"
	Always       Scope = "always"
)

// How long a request can be approved, and an approval for a conversation lasts.
const (
	RequestLifetime      = 30 * time.Minute
	ConversationLifetime = 24 * time.Hour
)

// A Status is where a request stands.
type Status string

// The statuses.
const (
	Pending  Status = "pending"
	Approved Status = "approved" // and not yet used
	Denied   Status = "denied"
	Used     Status = "used"
)

// Errors that leave the store unchanged.
var (
	ErrNotFound = errors.New("not found")
	ErrSettled  = errors.New("it cannot be decided any more")
	ErrNotShown = errors.New("is not what you were shown, since the store has changed; look again")
	ErrOnlyOnce = errors.New("this call can only be approved once: it writes instructions, or its values are secret or very long")
	ErrPaused   = errors.New("argfence is paused")
)

// A Request is a refused call that a person may approve.
type Request struct {
	Seq                          int64 // of the call's record
	CodeHash                     string
	Caller, Conversation, Thread string
	Digest                       string         // of the caller, the conversation and the exact call
	Approval                     *core.Approval // nil if it can only be approved once
	Sealed                       string         // the call, encrypted with a key that the store never has
	Whole                        string         // the call as an approver is shown it; [Store.Whole] reads it back
	Status                       Status
	HeldUntil                    time.Time // an agent is waiting until then
	Expires                      time.Time
}

// Name returns a tool's name as the log has it.
func Name(tool string) string { return inert.Line(tool, 128) }

func (t *tx) file(r *Request) {
	approval, _ := json.Marshal(r.Approval)
	r.Status, r.Expires = Pending, t.now.Add(RequestLifetime)
	t.exec(`INSERT INTO requests VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)`, r.Seq, r.CodeHash, r.Caller, r.Conversation,
		r.Thread, r.Digest, string(approval), r.Sealed, string(r.Status), r.HeldUntil.UnixMilli(), r.Expires.UnixMilli())
	t.exec(`INSERT INTO wholes VALUES ($1, $2)`, r.Seq, r.Whole)
}

const selectRequest = `SELECT seq, code_hash, caller, conversation, thread, digest, approval, status, held_until, expires, `

func (r *Request) scan(rows *sql.Rows) error {
	var approval []byte
	var held, expires int64
	if err := rows.Scan(&r.Seq, &r.CodeHash, &r.Caller, &r.Conversation, &r.Thread, &r.Digest, &approval, &r.Status, &held, &expires, &r.Sealed); err != nil {
		return err
	}
	r.HeldUntil, r.Expires = time.UnixMilli(held), time.UnixMilli(expires)
	return json.Unmarshal(approval, &r.Approval)
}

func (s *Store) request(ctx context.Context, rest string, args ...any) (*Request, error) {
	r := new(Request)
	if err := s.hotQuery(ctx, r.scan, selectRequest+rest, args...); err != nil {
		return nil, err
	}
	if r.Seq == 0 {
		return nil, fmt.Errorf("%w: no refused call has that number or code, or it has expired", ErrNotFound)
	}
	return r, nil
}

// Request returns the request for the call with that record number, without the sealed call.
func (s *Store) Request(ctx context.Context, seq int64) (*Request, error) {
	return s.request(ctx, `'' FROM requests WHERE seq = $1`, seq)
}

// RequestByCode returns the request whose code has that hash.
func (s *Store) RequestByCode(ctx context.Context, hash string) (*Request, error) {
	return s.request(ctx, `sealed FROM requests WHERE code_hash = $1`, hash)
}

// ApprovedRequest returns a request for that exact call which is approved and not yet used.
func (s *Store) ApprovedRequest(ctx context.Context, digest string) (*Request, error) {
	return s.request(ctx, `'' FROM requests WHERE digest = $1 AND status = 'approved' AND expires > $2 ORDER BY seq LIMIT 1`, digest, s.Now().UnixMilli())
}

// DeniedRequest returns a request for that exact call which was denied and has not expired.
func (s *Store) DeniedRequest(ctx context.Context, digest string) (*Request, error) {
	return s.request(ctx, `'' FROM requests WHERE digest = $1 AND status = 'denied' AND expires > $2 LIMIT 1`, digest, s.Now().UnixMilli())
}

// A Waiting is an entry of the approval queue.
type Waiting struct {
	Record
	Whole    string         `json:"whole,omitempty"`    // every key and value, with secrets masked
	Held     bool           `json:"held"`               // an agent is waiting for the answer
	Remember *core.Approval `json:"remember,omitempty"` // what a lasting approval would cover; nil if there can be none
	Expires  time.Time      `json:"expires"`
}

// Queue returns up to limit calls that can still be approved: those that an
// agent is waiting for, and then the latest first. Calls can be long, so
// each one's Whole is left for [Store.Whole].
func (s *Store) Queue(ctx context.Context, limit int) ([]Waiting, error) {
	queue, now := []Waiting{}, s.Now().UnixMilli()
	err := s.query(ctx, func(rows *sql.Rows) (err error) {
		var stored row
		var w Waiting
		var approval []byte
		var held, expires int64
		if err := rows.Scan(append(stored.fields(), &approval, &held, &expires)...); err != nil {
			return err
		}
		w.Record, err = stored.record()
		w.Held, w.Expires, err = now < held, time.UnixMilli(expires).UTC(), errors.Join(err, json.Unmarshal(approval, &w.Remember))
		queue = append(queue, w)
		return err
	}, `SELECT `+columns+`, approval, held_until, expires FROM requests JOIN records USING (seq) WHERE seq IN (SELECT seq FROM requests JOIN wholes USING (seq)
		WHERE status = 'pending' AND expires > $1 ORDER BY held_until > $1 DESC, seq DESC LIMIT $2)
		ORDER BY held_until > $1 DESC, seq DESC`, now, limit)
	return queue, err
}

// load returns a request that has not expired, and its tool.
func (t *tx) load(seq int64) (r *Request, tool string, err error) {
	r = new(Request)
	t.query(r.scan, selectRequest+`'' FROM requests WHERE seq = $1`, seq)
	t.query(into(&tool), `SELECT tool FROM records WHERE seq = $1`, seq)
	if r.Seq == 0 || !t.now.Before(r.Expires) {
		return nil, "", fmt.Errorf("%w: call %d is not waiting for approval, or has expired", ErrNotFound, seq)
	}
	return r, tool, nil
}

// loadShown is load for a decision, which must be about the call that was shown.
func (t *tx) loadShown(shown Ref) (r *Request, tool string, err error) {
	r, tool, err = t.load(shown.Seq)
	if err != nil {
		return nil, "", err
	}
	var hash string
	t.query(into(&hash), `SELECT hash FROM records WHERE seq = $1`, shown.Seq)
	return r, tool, t.store.match(shown, hash)
}

func (t *tx) settle(r *Request, status Status, record Record) {
	record.Ref, record.Caller, record.Conversation, r.Status = r.Seq, r.Caller, r.Conversation, status
	if status == Approved || status == Used && t.store.Off.Has(control.Once) {
		t.exec(`UPDATE requests SET status = 'approved' WHERE seq = $1`, r.Seq)
	} else {
		t.exec(`UPDATE requests SET status = $1, sealed = '' WHERE seq = $2`, string(status), r.Seq)
	}
	t.exec(`DELETE FROM wholes WHERE seq = $1`, r.Seq)
	t.append(&record)
}

// Approve approves a pending call. An agent that is waiting gets it; otherwise
// it passes the next time that the same conversation makes exactly that call.
func (s *Store) Approve(call Ref, scope Scope, by string) error {
	return s.update(func(t *tx) error {
		r, tool, err := t.loadShown(call)
		if err != nil {
			return err
		}
		return t.approve(r, tool, scope, by)
	})
}

func (t *tx) approve(r *Request, tool string, scope Scope, by string) error {
	var wholes int
	t.query(into(&wholes), `SELECT count(*) FROM wholes WHERE seq = $1`, r.Seq)
	switch {
	case r.Status != Pending:
		return fmt.Errorf("call %d is already %s: %w", r.Seq, r.Status, ErrSettled)
	case wholes == 0:
		return fmt.Errorf("an earlier argfence kept only part of call %d, so have the agent make it again: %w", r.Seq, ErrSettled)
	case scope != Once && scope != Conversation && scope != Always:
		return fmt.Errorf("unknown scope %.20q; use once, conversation or always", scope)
	case scope != Once && r.Approval == nil:
		return ErrOnlyOnce
	}
	t.settle(r, Approved, Record{Kind: KindApprove, Tool: tool, Detail: Detail{By: by, Scope: scope, Approval: r.Approval}})
	if scope == Once {
		return nil
	}
	conversation, expires := "", int64(0)
	if scope == Conversation {
		conversation, expires = r.Conversation, t.now.Add(ConversationLifetime).UnixMilli()
	}
	approval, _ := json.Marshal(r.Approval)
	t.exec(`INSERT INTO remembered VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`, t.head.Seq, r.Seq, r.Caller, conversation, string(approval), by, t.now.UnixMilli(), expires)
	t.changed()
	return nil
}

// Deny refuses a call that has not been released, and other pending requests for exactly that call.
// Their codes stop working. If the call had a lasting approval, that is withdrawn.
func (s *Store) Deny(call Ref, by string) error {
	return s.update(func(t *tx) error {
		r, tool, err := t.loadShown(call)
		if err != nil {
			return err
		}
		if r.Status != Pending && r.Status != Approved {
			return fmt.Errorf("call %d is already %s: %w", r.Seq, r.Status, ErrSettled)
		}
		if r.Status == Approved {
			t.exec(`DELETE FROM remembered WHERE request = $1`, r.Seq)
			t.changed()
		}
		t.exec(`DELETE FROM wholes WHERE seq IN (SELECT seq FROM requests WHERE digest = $1)`, r.Digest)
		t.exec(`UPDATE requests SET status = 'denied', sealed = '' WHERE digest = $1 AND status = 'pending'`, r.Digest)
		t.settle(r, Denied, Record{Kind: KindDeny, Tool: tool, Detail: Detail{By: by}})
		return nil
	})
}

// Use uses up an approval, and records the call's release. With by, it first
// approves a pending call in that person's name. Of several uses, one succeeds.
func (s *Store) Use(seq int64, scope Scope, by string) error {
	return s.update(func(t *tx) error { return t.use(seq, scope, by) })
}

// Release is Use for a request that was read or filed a while ago. Its number may
// since have gone to another call, whose approval must not release this one.
func (s *Store) Release(request *Request) error {
	return s.update(func(t *tx) error {
		if !t.holds(request) {
			return fmt.Errorf("%w: call %d is no longer in the store", ErrNotFound, request.Seq)
		}
		return t.use(request.Seq, "", "")
	})
}

func (t *tx) holds(r *Request) bool {
	var same int
	t.query(into(&same), `SELECT count(*) FROM requests WHERE seq = $1 AND digest = $2`, r.Seq, r.Digest)
	return same > 0 || t.store.Off.Has(control.ShownCall)
}

func (t *tx) use(seq int64, scope Scope, by string) error {
	if t.paused && !t.store.Off.Has(control.StopSwitch) {
		return ErrPaused
	}
	r, tool, err := t.load(seq)
	if err == nil && by != "" && r.Status == Pending {
		err = t.approve(r, tool, scope, by)
	}
	if err != nil {
		return err
	}
	if r.Status != Approved {
		return fmt.Errorf("call %d is %s: %w", seq, r.Status, ErrSettled)
	}
	t.settle(r, Used, Record{Kind: KindRelease, Tool: tool})
	return nil
}

// Unhold notes that no agent is waiting for a call any more. With drop, the
// request is removed as well, since an earlier approval released the call.
func (s *Store) Unhold(r *Request, drop bool) error {
	return s.update(func(t *tx) error {
		switch {
		case !t.holds(r):
		case drop:
			t.exec(`DELETE FROM requests WHERE seq = $1`, r.Seq)
			t.exec(`DELETE FROM wholes WHERE seq = $1`, r.Seq)
		default:
			t.exec(`UPDATE requests SET held_until = 0 WHERE seq = $1`, r.Seq)
		}
		return nil
	})
}

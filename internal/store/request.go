package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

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
	Merged   Status = "merged" // an identical call was approved, and that one approval serves whichever asks first
)

// Errors that leave the store unchanged.
var (
	ErrNotFound = errors.New("not found")
	ErrSettled  = errors.New("it cannot be decided any more")
	ErrNotShown = errors.New("is not what you were shown, since the store has changed; look again")
	ErrOnlyOnce = errors.New("this call can only be approved once: it writes instructions, or its values are secret or very long")
	ErrPaused   = errors.New("argfence is paused")
	ErrNoName   = errors.New("a decision needs the name of the person who makes it")
	ErrOwnCall  = errors.New("you asked for this call, so the policy has someone else approve it")
)

// A Request is a refused call that a person may approve.
type Request struct {
	Seq                          int64 // of the call's record
	App                          string
	Requester                    string // the name of a person who may not approve it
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
	t.exec(`INSERT INTO requests VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)`, r.Seq, r.CodeHash, r.Caller, r.Conversation,
		r.Thread, r.Digest, string(approval), r.Sealed, string(r.Status), r.HeldUntil.UnixMilli(), r.Expires.UnixMilli(), r.App, r.Requester)
	t.exec(`INSERT INTO wholes VALUES ($1, $2)`, r.Seq, r.Whole)
}

const selectRequest = `SELECT seq, app, requester, code_hash, caller, conversation, thread, digest, approval, status, held_until, expires, `

func (r *Request) scan(rows *sql.Rows) error {
	var approval []byte
	var held, expires int64
	if err := rows.Scan(&r.Seq, &r.App, &r.Requester, &r.CodeHash, &r.Caller, &r.Conversation, &r.Thread, &r.Digest, &approval, &r.Status, &held, &expires, &r.Sealed); err != nil {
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

// PendingRequest returns a request for that exact call which can still be approved.
func (s *Store) PendingRequest(ctx context.Context, digest string) (*Request, error) {
	return s.request(ctx, `'' FROM requests WHERE digest = $1 AND status = 'pending' AND expires > $2 LIMIT 1`, digest, s.Now().UnixMilli())
}

// DeniedRequest returns a request for that exact call which was denied and has not expired.
func (s *Store) DeniedRequest(ctx context.Context, digest string) (*Request, error) {
	return s.request(ctx, `'' FROM requests WHERE digest = $1 AND status = 'denied' AND expires > $2 LIMIT 1`, digest, s.Now().UnixMilli())
}

package store

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/control"
)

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
	record.App, record.CallerName = r.App, t.callerName(r.Seq)
	t.append(&record)
}

// callerName returns the CallerName in a call's record.
func (t *tx) callerName(seq int64) string {
	var text []byte
	var detail Detail
	t.query(into(&text), `SELECT detail FROM records WHERE seq = $1`, seq)
	_ = json.Unmarshal(text, &detail) // A record that was pruned has no name to pass on.
	return detail.CallerName
}

// settleTwins gives a status to the other pending requests for exactly that call, and returns their numbers.
func (t *tx) settleTwins(r *Request, status Status) (twins []int64) {
	t.query(appendTo(&twins), `SELECT seq FROM requests WHERE digest = $1 AND status = 'pending' AND seq <> $2 AND expires > $3 ORDER BY seq`, r.Digest, r.Seq, t.now.UnixMilli())
	t.exec(`DELETE FROM wholes WHERE seq IN (SELECT seq FROM requests WHERE digest = $1)`, r.Digest)
	t.exec(`UPDATE requests SET status = $1 WHERE digest = $2 AND status = 'pending' AND seq <> $3 AND expires > $4`,
		string(status), r.Digest, r.Seq, t.now.UnixMilli())
	return twins
}

// loadApproval is load, but for a merged request it returns the one that holds the approval, while that is unused.
func (t *tx) loadApproval(seq int64) (r *Request, tool string, err error) {
	r, tool, err = t.load(seq)
	if err != nil || r.Status != Merged {
		return r, tool, err
	}
	t.query(into(&seq), `SELECT seq FROM requests WHERE digest = $1 AND status = 'approved' AND expires > $2 LIMIT 1`, r.Digest, t.now.UnixMilli())
	return t.load(seq)
}

// isRequester reports whether someone with these names asked for a call, or for an identical one that the decision would settle.
func (t *tx) isRequester(r *Request, names []string) bool {
	var requesters []string
	t.query(appendTo(&requesters), `SELECT DISTINCT requester FROM requests WHERE digest = $1 AND status = 'pending' AND requester <> ''`, r.Digest)
	return slices.ContainsFunc(requesters, func(requester string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(requester, name) })
	})
}

// nameIn returns the NAME in CHANNEL:NAME, or all of by if it names no channel.
func nameIn(by string) string {
	if _, name, ok := strings.Cut(by, ":"); ok {
		by = name
	}
	return strings.TrimSpace(by)
}

// Approve approves a pending call, and those identical to it, as one approval. An agent that is waiting
// gets it; otherwise it passes the next time that the same conversation makes exactly that call.
// Aliases are other names under which the approver may have asked for the call. They are not recorded.
func (s *Store) Approve(call Ref, scope Scope, by string, aliases ...string) error {
	return s.update(func(t *tx) error {
		r, tool, err := t.loadShown(call)
		if err != nil {
			return err
		}
		return t.approve(r, tool, scope, by, aliases...)
	})
}

func (t *tx) approve(r *Request, tool string, scope Scope, by string, aliases ...string) error {
	var wholes int
	t.query(into(&wholes), `SELECT count(*) FROM wholes WHERE seq = $1`, r.Seq)
	switch {
	case nameIn(by) == "":
		return ErrNoName
	case r.Status == Merged:
		return fmt.Errorf("call %d was approved together with an identical one: %w", r.Seq, ErrSettled)
	case r.Status != Pending:
		return fmt.Errorf("call %d is already %s: %w", r.Seq, r.Status, ErrSettled)
	case wholes == 0:
		return fmt.Errorf("an earlier argfence kept only part of call %d, so have the agent make it again: %w", r.Seq, ErrSettled)
	case scope != Once && scope != Conversation && scope != Always:
		return fmt.Errorf("unknown scope %.20q; use once, conversation or always", scope)
	case scope != Once && r.Approval == nil:
		return ErrOnlyOnce
	case t.isRequester(r, append([]string{nameIn(by)}, aliases...)):
		return ErrOwnCall
	case t.stops(r.App):
		return fmt.Errorf("%w, so nothing can be approved until it is resumed", ErrPaused)
	}
	// The approval lasts as long as the latest of the identical calls could have been approved.
	t.exec(`UPDATE requests SET expires = (SELECT max(expires) FROM requests WHERE digest = $1 AND status = 'pending') WHERE seq = $2`, r.Digest, r.Seq)
	twins := t.settleTwins(r, Merged)
	t.settle(r, Approved, Record{Kind: KindApprove, Tool: tool, Detail: Detail{By: by, Scope: scope, Approval: r.Approval, Twins: twins}})
	if scope == Once {
		return nil
	}
	conversation, expires := "", int64(0)
	if scope == Conversation {
		conversation, expires = r.Conversation, t.now.Add(ConversationLifetime).UnixMilli()
	}
	approval, _ := json.Marshal(r.Approval)
	t.exec(`INSERT INTO remembered VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
		t.head.Seq, r.Seq, r.Caller, conversation, string(approval), by, t.now.UnixMilli(), expires, r.App)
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
		if nameIn(by) == "" {
			return ErrNoName
		}
		if r.Status == Merged { // Its approval is withdrawn by denying the call that holds it.
			r, tool, err = t.loadApproval(r.Seq)
		}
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
		twins := t.settleTwins(r, Denied)
		t.exec(`UPDATE requests SET sealed = '' WHERE digest = $1 AND status IN ('denied', 'merged')`, r.Digest)
		t.settle(r, Denied, Record{Kind: KindDeny, Tool: tool, Detail: Detail{By: by, Twins: twins}})
		return nil
	})
}

// Use uses up an approval, and records the call's release. With by, it first
// approves a pending call in that person's name. Of several uses, one succeeds.
func (s *Store) Use(seq int64, scope Scope, by string) error {
	return s.update(func(t *tx) error { return t.use(seq, scope, by, 0) })
}

// Release is Use for a request that was read or filed a while ago. Its number may
// since have gone to another call, whose approval must not release this one.
// UsedBy is the number of the call that is let through: the request's own, or an identical one.
func (s *Store) Release(request *Request, usedBy int64) error {
	return s.update(func(t *tx) error {
		if !t.holds(request) {
			return fmt.Errorf("%w: call %d is no longer in the store", ErrNotFound, request.Seq)
		}
		return t.use(request.Seq, "", "", usedBy)
	})
}

func (t *tx) holds(r *Request) bool {
	var same int
	t.query(into(&same), `SELECT count(*) FROM requests WHERE seq = $1 AND digest = $2`, r.Seq, r.Digest)
	return same > 0 || t.store.Off.Has(control.ShownCall)
}

func (t *tx) use(seq int64, scope Scope, by string, usedBy int64) error {
	r, tool, err := t.loadApproval(seq)
	if err == nil && t.stops(r.App) {
		return ErrPaused
	}
	if err == nil && by != "" && r.Status == Pending {
		err = t.approve(r, tool, scope, by)
	}
	if err != nil {
		return err
	}
	if r.Status != Approved {
		return fmt.Errorf("call %d is %s: %w", seq, r.Status, ErrSettled)
	}
	t.exec(`UPDATE requests SET sealed = '' WHERE digest = $1 AND status = 'merged'`, r.Digest)
	t.settle(r, Used, Record{Kind: KindRelease, Tool: tool, Detail: Detail{UsedBy: usedBy}})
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

// Withdraw makes a conversation's pending calls expire now. It is for one that has ended, so that no approval could release them.
func (s *Store) Withdraw(conversation string) error {
	return s.update(func(t *tx) error {
		t.exec(`DELETE FROM wholes WHERE seq IN (SELECT seq FROM requests WHERE conversation = $1 AND status = 'pending')`, conversation)
		t.exec(`UPDATE requests SET expires = $1 WHERE conversation = $2 AND status = 'pending' AND expires > $1`, t.now.UnixMilli(), conversation)
		return nil
	})
}

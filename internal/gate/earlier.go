package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/store"
)

// This file finds what was asked or decided about a call before it was made this time.

// useEarlier releases a call if exactly that call was approved before, and reports whether it was.
func (s *Scene) useEarlier(ctx context.Context, r *Ruling) (wasApproved bool, _ error) {
	for _, id := range s.ids {
		earlier, err := s.gate.Store.ApprovedRequest(ctx, s.digestOf(id, r.Call.Call))
		if err == nil {
			err = s.gate.Store.Release(earlier, r.Seq)
		}
		if isRefusal(err) {
			continue
		}
		if err != nil {
			return false, err
		}
		r.Released = true
		if r.Request != nil && earlier.Seq != r.Seq {
			return true, s.gate.Store.Unhold(r.Request, true)
		}
		return true, nil
	}
	return false, nil
}

// useUpApproval takes a one-time approval from a call that may have passed by a remembered one.
// Otherwise that approval would be left over, and could release a repeat of the call.
func (s *Scene) useUpApproval(ctx context.Context, r *Ruling, record *store.Record) error {
	if !r.Verdict.Runs() || !s.remembers(r.Call.Tool) {
		return nil
	}
	hadOwn, err := s.useEarlier(ctx, r)
	if err != nil || hadOwn || r.Effect != core.Irreversible {
		return err
	}
	// It may be a payment that differs from an approved one only in its content.
	return s.gate.Store.Supersede(ctx, record, s.ids)
}

func (s *Scene) remembers(tool string) bool {
	return slices.ContainsFunc(s.Conversation.Approvals, func(a core.Approval) bool { return a.Tool == tool })
}

// queuedAs returns the digest under which a refused call joins the queue. A conversation gets a new id
// with its first call, so a retry joins a request that is still waiting under the old id.
func (s *Scene) queuedAs(ctx context.Context, call core.Call, exact string) string {
	for _, id := range s.ids[1:] {
		if earlier, err := s.gate.Store.PendingRequest(ctx, s.digestOf(id, call)); err == nil {
			return earlier.Digest
		}
	}
	return exact
}

// denial returns a request for the call that was denied, under any of the conversation's ids.
func (s *Scene) denial(ctx context.Context, call core.Call) (denied *store.Request, err error) {
	for _, id := range s.ids {
		denied, err = s.gate.Store.DeniedRequest(ctx, s.digestOf(id, call))
		if !errors.Is(err, store.ErrNotFound) {
			break
		}
	}
	return denied, err
}

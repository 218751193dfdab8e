package gate

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
)

// poll is how often a held call looks for its answer, which another process may give.
const poll = 100 * time.Millisecond

// holdUntil returns how long an ask may wait, or zero if no approver is there.
func (s *Scene) holdUntil(ctx context.Context) time.Time {
	if s.Ask == nil {
		if attended, _ := s.gate.Store.Attended(ctx, s.gate.App); !attended { // If the store is failing, writing the record reports it.
			return time.Time{}
		}
	}
	// All the asks of one request share its time.
	if limit := s.gate.Store.Now().Add(s.gate.Wait); s.Deadline.IsZero() || limit.Before(s.Deadline) {
		s.Deadline = limit
	}
	return s.Deadline
}

// seekApproval releases the refused calls that a person has approved, or approves while they are held.
func (s *Scene) seekApproval(ctx context.Context, rulings []Ruling, entries []store.Entry) error {
	// The calls that pass come first, since they were judged as if no refused call of the reply would run.
	for i := range rulings {
		if err := s.useUpApproval(ctx, &rulings[i], &entries[i].Record); err != nil {
			return err
		}
	}
	var wg sync.WaitGroup
	var held []int
	errs := make([]error, len(rulings))
	for i := range rulings {
		r := &rulings[i]
		if r.Request == nil {
			continue
		}
		if s.gate.Queued != nil {
			s.gate.Queued(r.Request.Conversation)
		}
		_, errs[i] = s.useEarlier(ctx, r)
		if errs[i] == nil && !r.Released && isHeld(entries[i]) {
			held = append(held, i)
			wg.Go(func() { errs[i] = s.hold(ctx, r, entries[i].Record) })
		}
	}
	if s.Lock != nil && held != nil {
		s.Lock.Unlock()
		wg.Wait()
		s.Lock.Lock()
	}
	wg.Wait()
	// An approval is used only under the lock. Otherwise a repeat could be judged after
	// the call has used its approval, and before the surface has counted the call.
	for _, i := range held {
		if errs[i] == nil {
			errs[i] = s.takeAnswer(ctx, &rulings[i])
		}
	}
	for i := range rulings {
		r := &rulings[i]
		if !r.Released {
			if s.refused == nil {
				s.refused = map[string]Ruling{}
			}
			s.refused[s.digestOf(s.ids[0], r.Call.Call)] = *r
		}
		if r.Released || r.Denied {
			r.endOffer()
		}
	}
	return errors.Join(errs...)
}

// endOffer keeps a ruling from inviting an approval, once none can be given.
func (r *Ruling) endOffer() { r.Code, r.Request, r.Whole = "", nil, "" }

func isHeld(e store.Entry) bool { return e.Request != nil && !e.Request.HeldUntil.IsZero() }

// unlessPaused judges a reply's calls again if the stop switch was thrown while
// one of them was held, since the others have waited with it.
func (s *Scene) unlessPaused(ctx context.Context, calls []wire.Call, rulings []Ruling) ([]Ruling, error) {
	if ctx.Err() != nil && !slices.ContainsFunc(rulings, func(r Ruling) bool { return r.Released }) {
		return rulings, nil // The agent has left, and there is nothing to stop.
	}
	state, err := s.gate.Store.CurrentState(ctx)
	if err != nil || !s.isPaused(state) {
		return rulings, err
	}
	clear(s.refused)
	rulings, _, err = s.record(ctx, calls)
	return rulings, err
}

// isRefusal reports whether err is the store's answer that a call may not be released, and not a failure.
func isRefusal(err error) bool {
	return errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrSettled) || errors.Is(err, store.ErrPaused) || errors.Is(err, store.ErrOnlyOnce)
}

// hold waits for a person's answer, while one is there and the agent can wait.
func (s *Scene) hold(parent context.Context, r *Ruling, record store.Record) error {
	st := s.gate.Store
	ctx, cancel := context.WithTimeout(parent, r.Request.HeldUntil.Sub(st.Now()))
	defer cancel()
	asked := make(chan struct{}, 1)
	asking := s.Ask != nil
	if asking {
		waiting := detached(store.Waiting{Record: record, Count: 1, Latest: record.Seq, Whole: r.Whole, Held: true, Remember: r.Request.Approval, Expires: r.Request.Expires})
		go func() {
			s.Ask(ctx, waiting)
			asked <- struct{}{}
		}()
	}
	for present := true; present && ctx.Err() == nil; {
		select {
		case <-ctx.Done():
		case <-s.gate.Stopping:
			cancel()
		case <-asked:
			asking = false
		case <-time.After(poll):
		}
		if parent.Err() != nil {
			break
		}
		request, err := st.Request(parent, r.Seq)
		switch {
		case isRefusal(err):
			return nil
		case err != nil:
			return err
		case request.Status != store.Pending:
			return nil
		case !asking:
			present, _ = st.Attended(parent, s.gate.App)
		}
	}
	return nil
}

// takeAnswer ends a hold, and releases the call if it was approved.
func (s *Scene) takeAnswer(ctx context.Context, r *Ruling) error {
	st, own := s.gate.Store, r.Request
	if ctx.Err() != nil { // The agent has left, so an approval is kept for its next try.
		return st.Unhold(own, false)
	}
	request, err := st.Request(ctx, r.Seq)
	if err == nil && (request.Status == store.Approved || request.Status == store.Merged) {
		err = st.Release(own, r.Seq)
		r.Released = err == nil
	}
	switch {
	case errors.Is(err, store.ErrPaused), err == nil && request.Status == store.Pending:
		return st.Unhold(own, false)
	case isRefusal(err):
		r.endOffer()
		return st.Unhold(own, false)
	case err != nil:
		return err
	}
	r.Denied = request.Status == store.Denied && request.Digest == own.Digest
	r.endOffer()
	return nil
}

// detached returns a deep copy, because an approver may read it after the request has ended.
func detached(call store.Waiting) (copied store.Waiting) {
	text, _ := json.Marshal(call) // the store keeps it in the same way
	_ = json.Unmarshal(text, &copied)
	return copied
}

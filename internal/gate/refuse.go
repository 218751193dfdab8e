package gate

import (
	"context"
	"errors"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
)

// Refuse records a call that cannot be judged, and so cannot be approved either.
func (s *Scene) Refuse(ctx context.Context, call wire.Call, why core.Finding) (Ruling, error) {
	start := s.startOfSpan()
	decision := core.Decision{Verdict: core.Block, Effect: core.Irreversible, Findings: []core.Finding{why}}
	r := Ruling{Decision: decision, App: s.gate.App, Call: call, AsMade: call.Arguments}
	var entries []store.Entry
	for {
		state, err := s.gate.Store.State()
		if err == nil {
			r.Released = s.gate.Observe && !s.isPaused(state)
			entries = []store.Entry{{Record: s.recordOf(r)}}
			err = s.gate.Store.Append(state, entries)
		}
		if err == nil {
			break
		}
		if !errors.Is(err, store.ErrStale) || ctx.Err() != nil {
			return Ruling{}, err
		}
	}
	r.Seq = entries[0].Seq
	s.report(ctx, start, r)
	return r, nil
}

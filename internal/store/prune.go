package store

import (
	"context"
	"time"
)

// A Retention bounds the log by age and by number of records.
type Retention struct {
	Age     time.Duration
	Records int64
}

// DefaultRetention keeps a few gigabytes at most.
var DefaultRetention = Retention{90 * 24 * time.Hour, 2_000_000}

// pruneStep is how many records one transaction removes, so that calls wait only briefly.
const pruneStep = 5000

// Prune removes expired approvals, and the oldest records beyond keep. Each step
// is itself recorded, with the hash at which the remaining chain starts.
func (s *Store) Prune(ctx context.Context, keep Retention) error {
	last, err := s.lastBefore(ctx, s.Now().Add(-keep.Age))
	if err != nil {
		return err
	}
	head, err := s.Head(ctx)
	if excess := head.Seq - keep.Records; excess > last {
		// Remove a little more than needed, so that a full log is not pruned one record at a time.
		last = excess + keep.Records/100
	}
	for more := true; more && err == nil && ctx.Err() == nil; {
		err = s.update(func(t *tx) error {
			var end Head
			t.query(into(&end.Seq, &end.Hash), `SELECT seq, hash FROM records
				WHERE seq <= $1 AND seq < (SELECT min(seq) FROM records) + $2 ORDER BY seq DESC LIMIT 1`, last, pruneStep)
			more = end.Seq > 0
			if more {
				t.exec(`DELETE FROM records WHERE seq <= $1`, end.Seq)
				t.pruneIndex(end.Seq + 1)
				t.append(&Record{Kind: KindPrune, Detail: Detail{Pruned: end.String()}})
				return nil
			}
			t.pruneMemory()
			t.exec(`DELETE FROM requests WHERE expires <= $1`, t.now.UnixMilli())
			t.exec(`DELETE FROM remembered WHERE expires > 0 AND expires <= $1`, t.now.UnixMilli())
			t.pruneShown()
			t.pruneSamples()
			t.exec(`DELETE FROM app_tallies WHERE hour < $1`, t.now.Add(-keep.Age-time.Hour).UnixMilli())
			t.exec(`DELETE FROM tallies WHERE hour < $1`, t.now.Add(-keep.Age-time.Hour).UnixMilli())
			return nil
		})
	}
	return err
}

package store

import (
	"errors"
	"fmt"
	"time"

	"github.com/argfence/argfence/internal/core"
)

// An Entry is a judged call to record, with what is stored along with it.
type Entry struct {
	Record
	Request      *Request // if a person may approve it
	Recollection Recollection
}

// ErrStale is returned when calls were judged under a [State] that has changed. Judge them again.
var ErrStale = errors.New("the approvals or the stop switch have changed")

// Append records calls that were judged under state. If it returns no error, they are in the log.
func (s *Store) Append(state *State, entries []Entry) error {
	mine := &batch{state: state, entries: entries}
	for _, e := range entries {
		mine.recollection.add(e.Recollection)
	}
	return s.commit(mine)
}

// A batch is what one request writes.
type batch struct {
	state        *State // nil if the batch holds under any state
	entries      []Entry
	recollection Recollection

	leads chan bool // receives true if this batch's caller must write the queue, and false if another has written it
	err   error
}

// commit writes a batch. Batches that arrive during one transaction are written together in the next.
func (s *Store) commit(mine *batch) error {
	s.queueMu.Lock()
	if s.leading {
		mine.leads = make(chan bool, 1)
	}
	s.queue, s.leading = append(s.queue, mine), true
	s.queueMu.Unlock()
	if mine.leads == nil || <-mine.leads {
		s.lead()
	}
	return mine.err
}

// lead writes the queue, whose first batch is the caller's.
func (s *Store) lead() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.queueMu.Lock()
	batches := s.queue
	s.queue = nil
	s.queueMu.Unlock()
	err := ErrUnavailable // The waiting callers get this error if the write panics.
	defer func() { s.handOver(batches, err) }()
	if lost := s.checkFiles(); lost != nil {
		err = fmt.Errorf("%w: %w", ErrUnavailable, lost)
		return
	}
	if len(batches) == 1 && s.appendAlone(batches[0]) {
		s.seen, err = s.writer.head, nil
		return
	}
	err = s.updateLocked(func(t *tx) error {
		t.write(batches)
		return nil
	})
}

// handOver tells the callers of the written batches how the write ended, and picks the caller who
// writes next.
func (s *Store) handOver(batches []*batch, err error) {
	for i, b := range batches {
		if err != nil {
			b.err = err
		}
		if i > 0 {
			b.leads <- false
		}
	}
	s.queueMu.Lock()
	defer s.queueMu.Unlock()
	s.leading = len(s.queue) > 0
	if s.leading {
		s.queue[0].leads <- true
	}
}

// appendAlone records one allowed call on SQLite without reading first, to save a query. It assumes
// that the head and the state are as this process last saw them. If they are not, the row gets a null
// time or a number that is taken, so SQLite rejects it.
func (s *Store) appendAlone(b *batch) bool {
	t := s.writer
	if s.postgres || t == nil || len(b.entries) != 1 || b.entries[0].Verdict != core.Allow.String() || b.entries[0].Request != nil || s.loss != "" {
		return false
	}
	previous := t.head
	t.now = s.Now()
	stored := t.link(&b.entries[0].Record)
	write := func() error {
		t.exec(`INSERT INTO records VALUES ($1, (SELECT $2 FROM state, records WHERE epoch = $9 AND seq = $1 - 1 AND hash = $10), $3, $4, $5, $6, $7, $8)`,
			append(stored.values(), b.state.epoch, previous.Hash)...)
		t.recollect(b.recollection)
		return t.err
	}
	if !b.recollection.IsEmpty() {
		return t.run(write) == nil
	}
	defer t.start()() // one statement is a transaction by itself
	return write() == nil
}

func (t *tx) write(batches []*batch) {
	var rows []row
	var all Recollection
	for _, b := range batches {
		if b.state != nil && b.state.epoch != t.epoch {
			b.err = ErrStale
			t.store.state.Store(nil)
			continue
		}
		for i := range b.entries {
			e := &b.entries[i]
			rows = append(rows, t.link(&e.Record))
			t.tally(rows[len(rows)-1], e.Observed, e.App)
			if e.Request != nil {
				e.Request.Seq = e.Seq
				t.file(e.Request)
			}
		}
		all.add(b.recollection)
	}
	t.insert(rows)
	t.recollect(all)
}

// tally counts a call that was not simply allowed.
func (t *tx) tally(r row, observed bool, app string) {
	switch {
	case r.kind != KindCall || r.verdict == core.Allow.String():
	case app != "":
		t.exec(`INSERT INTO app_tallies VALUES ($1, $2, $3, $4, $5, 1, $6)
			ON CONFLICT (hour, observed, tool, verdict, rules, app) DO UPDATE SET calls = app_tallies.calls + 1`,
			t.now.Truncate(time.Hour).UnixMilli(), flag(observed), r.tool, r.verdict, r.rules, app)
	default:
		t.exec(`INSERT INTO tallies VALUES ($1, $2, $3, $4, $5, 1)
			ON CONFLICT (hour, observed, tool, verdict, rules) DO UPDATE SET calls = tallies.calls + 1`,
			t.now.Truncate(time.Hour).UnixMilli(), flag(observed), r.tool, r.verdict, r.rules)
	}
}

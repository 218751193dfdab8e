package proxy

import (
	"net/http"
	"time"
)

// pace is the least time between two writes to the store for one stream's text. Text waits at most this long.
const pace = 100 * time.Millisecond

// A debt is what must be stored before the client may have some queued events.
type debt struct {
	store func() error // nil if nothing is owed
	bytes int          // of the queue, that it covers
	paid  time.Time    // when the last one was
	timer *time.Timer
	err   error
}

// flush sends the events so far. Tainted text goes only once its hashes are stored,
// so that it is recognised later even if the client hangs up, or argfence dies.
// With lazy, the caller is about to store them anyway, unless it has to wait.
func (s *session) flush(lazy bool) error {
	var store func() error
	if texts := s.request.Passed(); texts != nil {
		if s.scribe == nil {
			s.scribe = s.scene.Scribe()
		}
		store = func() error { return s.scribe.Note(texts) }
	}
	if err := s.client.flushAfter(store, lazy); err != nil {
		return s.unrecorded(err)
	}
	return nil
}

// flushAfter sends the queue once store, which may be nil, has succeeded. A later store covers an earlier one.
func (c *client) flushAfter(store func() error, lazy bool) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	d := &c.debt
	d.bytes = len(c.pending)
	if store != nil {
		d.store = store
	}
	wait := pace - time.Since(d.paid)
	if lazy {
		wait = pace
	}
	switch {
	case d.store == nil || wait <= 0:
		c.settle()
	case d.timer == nil:
		d.timer = time.AfterFunc(wait, c.settleLater)
	}
	return d.err
}

func (c *client) settleLater() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.debt.timer = nil
	c.settle()
}

func (c *client) settle() {
	d := &c.debt
	if c.closed {
		return
	}
	if d.store != nil && d.err == nil {
		d.err = d.store()
		d.store, d.paid = nil, time.Now()
	}
	if d.err == nil && c.send(d.bytes) {
		http.NewResponseController(c.w).Flush()
	}
}

// stopPacing ends the timer's work, which reads the request's body. What is still queued leaves with the end of the answer.
func (c *client) stopPacing() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.debt.timer != nil {
		c.debt.timer.Stop()
	}
	c.debt = debt{}
}

// discard drops the events that the client does not have yet.
func (c *client) discard() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending, c.debt.bytes, c.debt.store = nil, 0, nil
}

package proxy

import (
	"net/http"
	"time"
)

// pace is the least time between two writes to the store for one stream's text. Text waits at most this long.
const pace = 100 * time.Millisecond

// A pacer holds queued events back until the hashes of their text are stored.
type pacer struct {
	store  func() error // This stores the hashes. It is nil if none are waiting.
	bytes  int          // This many bytes of the queue may be sent once store has run.
	stored time.Time    // This is when store last ran.
	timer  *time.Timer
	err    error
}

// flush sends the events so far. Tainted text goes only once its hashes are stored,
// so that it is recognised later even if the client hangs up, or argfence dies.
// A caller that is about to store the hashes itself sets lazy, which puts the write off to save it.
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
	p := &c.pacer
	p.bytes = len(c.pending)
	if store != nil {
		p.store = store
	}
	wait := pace - time.Since(p.stored)
	if lazy {
		wait = pace
	}
	switch {
	case p.store == nil || wait <= 0:
		c.storeAndSend()
	case p.timer == nil:
		p.timer = time.AfterFunc(wait, c.onTimer)
	}
	return p.err
}

func (c *client) onTimer() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pacer.timer = nil
	c.storeAndSend()
}

func (c *client) storeAndSend() {
	p := &c.pacer
	if c.closed {
		return
	}
	if p.store != nil && p.err == nil {
		p.err = p.store()
		p.store = nil
		p.stored = time.Now()
	}
	if p.err == nil && c.send(p.bytes) {
		http.NewResponseController(c.w).Flush()
	}
}

// stopPacing stops the timer, so that it does not outlive the request. Events that are still queued leave with the end of the answer.
func (c *client) stopPacing() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pacer.timer != nil {
		c.pacer.timer.Stop()
	}
	c.pacer = pacer{}
}

// discard drops the events that the client does not have yet.
func (c *client) discard() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pending = nil
	c.pacer.bytes = 0
	c.pacer.store = nil
}

package direct

import (
	"slices"
	"sync"
	"time"
)

// A pool keeps up to most idle connections, each for between one and two lifetimes.
type pool struct {
	most     int
	lifetime time.Duration

	mu       sync.Mutex
	conns    []*conn // the longest idle first
	sweeping bool
}

// take returns a connection on which the server has been silent, or nil.
func (p *pool) take(to origin) *conn {
	for {
		c := p.latest(to)
		if c == nil || time.Since(c.rested) < p.lifetime && isSilent(c.socket) {
			return c
		}
		c.close()
	}
}

func (p *pool) latest(to origin) *conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, c := range slices.Backward(p.conns) {
		if c.origin == to {
			p.conns = slices.Delete(p.conns, i, i+1)
			return c
		}
	}
	return nil
}

func (p *pool) put(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c.rested = time.Now()
	p.conns = append(p.conns, c)
	if len(p.conns) > p.most {
		p.dropOldest()
	}
	if !p.sweeping {
		p.sweeping = true
		time.AfterFunc(p.lifetime, p.sweep)
	}
}

func (p *pool) sweep() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.conns) > 0 && time.Since(p.conns[0].rested) >= p.lifetime {
		p.dropOldest()
	}
	p.sweeping = len(p.conns) > 0
	if p.sweeping {
		time.AfterFunc(p.lifetime, p.sweep)
	}
}

func (p *pool) dropOldest() {
	p.conns[0].close()
	p.conns = slices.Delete(p.conns, 0, 1)
}

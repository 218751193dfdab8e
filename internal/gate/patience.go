package gate

import (
	"context"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/store"
)

// MostDenials is how many calls a person denies in a row before a box must wait for their next message.
const MostDenials = 3

// Patience keeps a box from burying the user in questions. The lock of the box's conversation guards it.
type Patience struct {
	denied  map[core.Call]bool
	denials int

	// lasting ends with the last denial. A box can make many calls at once, whose questions then already wait their turn.
	lasting context.Context
	end     context.CancelFunc
}

// Limit lets a scene ask about a call only for as long as the patience lasts.
func (p *Patience) Limit(s *Scene, call core.Call) {
	if p.denied[call] || p.denials >= MostDenials {
		s.Ask = nil
		s.Deadline = s.gate.Store.Now()
	}
	if s.Ask == nil {
		return
	}
	if p.lasting == nil {
		p.lasting, p.end = context.WithCancel(context.Background())
	}
	ask, lasting := s.Ask, p.lasting
	s.Ask = func(ctx context.Context, call store.Waiting) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(lasting, cancel)()
		ask(ctx, call)
	}
}

// Note counts a person's answer about a call, if there was one.
func (p *Patience) Note(call core.Call, r Ruling) {
	switch {
	case r.Denied:
		if p.denied == nil {
			p.denied = map[core.Call]bool{}
		}
		p.denied[call] = true
		p.denials++
	case r.Released && !r.Verdict.Runs():
		p.Renew()
	}
	if p.denials >= MostDenials && p.lasting != nil {
		p.end()
		p.lasting = nil
	}
}

// Renew starts the count of denials again, as the user's next message does.
func (p *Patience) Renew() { p.denials = 0 }

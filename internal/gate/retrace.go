package gate

import "github.com/argfence/argfence/internal/core"

// lastTraced is a scene's latest refused call, and how large the conversation was then.
type lastTraced struct {
	Ruling
	size int
}

// traceAlone is [Scene.trace] for a reply's only call. Tracing a refused call searches the whole
// conversation, so a model that insists gets the last trace again. The call has still been judged anew.
func (s *Scene) traceAlone(r *Ruling) {
	// Other requests may change a shared conversation, and trim it back to the same size.
	if r.Verdict != core.Block && r.Verdict != core.Ask || s.messages == nil {
		s.trace(r)
		return
	}
	last, size := s.lastTraced, s.Conversation.Size()
	if last != nil && last.size == size && last.Call.Tool == r.Call.Tool && last.AsMade == r.AsMade &&
		last.Verdict == r.Verdict && last.Decision.Reason() == r.Decision.Reason() {
		r.traced, r.values, r.unkept, r.masked = last.traced, last.values, last.unkept, last.masked
		return
	}
	s.trace(r)
	s.lastTraced = &lastTraced{*r, size}
}

package gate

import (
	"context"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/wire"
)

// A memory is what a scene may take for parsing results. See [Opening.Reserve].
type memory struct {
	reserve func(bytes int) error // nil if there is no limit
	refusal error
	brief   int // the most that any brief conversation has taken
}

func (m *memory) take(bytes int) bool {
	if m.reserve != nil && m.refusal == nil && bytes > 0 {
		m.refusal = m.reserve(bytes)
	}
	return m.refusal == nil
}

// alone returns a brief conversation of only these messages. Each is dropped
// before the next parses anything, so together they count as the largest.
func (s *Scene) alone(messages ...core.Message) *core.Conversation {
	c := core.NewConversation(s.Conversation.Policy())
	c.Tools = s.Conversation.Tools // Their defaults count toward a policy's "when".
	taken := 0
	c.LimitMemory(func(bytes int) bool {
		taken += bytes
		beyond := max(0, taken-s.memory.brief)
		s.memory.brief += beyond
		return s.memory.take(beyond)
	})
	c.Keep(messages)
	return c
}

// recordUnjudged records calls that there was no memory to judge. An observing gate
// lets them run, so the record must have them. It shows none of their values.
func (s *Scene) recordUnjudged(ctx context.Context, calls []wire.Call) (rulings []Ruling, err error) {
	why := s.memory.refusal.Error()
	rulings = make([]Ruling, len(calls))
	for i, call := range calls {
		rulings[i], err = s.Refuse(ctx, call, core.Finding{Rule: core.OutOfMemory, Problem: why, Reason: why})
		if err != nil {
			return nil, err
		}
	}
	return rulings, nil
}

package gate

import "github.com/argfence/argfence/internal/core"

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

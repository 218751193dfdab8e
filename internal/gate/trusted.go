package gate

import (
	"cmp"
	"hash/maphash"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate/launder"
)

// A trustCache remembers which results a policy trusts whole. Finding that out means
// parsing a result, and an agent sends every earlier result again with each turn.
type trustCache struct{ whole, notWhole launder.Set }

// A trustQuestion is all that the answer depends on, and whose question it is.
type trustQuestion struct {
	scope        uint64
	policy       string
	call, result core.Message
}

// trustedResults returns the indexes of the results that the policy trusts whole.
func (s *Scene) trustedResults(messages []core.Message) map[int]bool {
	policy := s.Conversation.Policy()
	if !policy.TrustsResults() {
		return nil
	}
	scope, trusted, calls := scopeOf(s.presented), map[int]bool{}, map[string]core.Message{}
	for i, m := range messages {
		key := cmp.Or(m.ID, m.Tool)
		if m.Kind == core.KindCall {
			calls[key] = m
		} else if m.Kind == core.KindResult && s.trustsWhole(trustQuestion{scope, policy.Hash(), cmp.Or(calls[key], core.System("")), m}) {
			trusted[i] = true
		}
	}
	return trusted
}

func (s *Scene) trustsWhole(q trustQuestion) bool {
	cache, id := s.gate.trust, maphash.Comparable(promptSeed, q)
	switch {
	case cache.notWhole.Has(id):
		return false
	case cache.whole.Has(id):
		return true
	}
	tainted := s.alone(q.call, q.result).Tainted()
	switch {
	case s.memory.refusal != nil: // The result may not have been read.
	case tainted:
		cache.notWhole.Add(id)
	default:
		cache.whole.Add(id)
	}
	return !tainted
}

package gate

import (
	"hash/maphash"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate/launder"
)

// A trustCache remembers which results a policy trusts whole. Finding that out means
// parsing a result, and an agent sends every earlier result again with each turn.
type trustCache struct{ whole, notWhole launder.Set }

// A trustQuestion is all that the answer depends on, and whose question it is.
type trustQuestion struct {
	scope, tools uint64
	policy       string
	exchange     core.Exchange
}

// trustedResults returns the indexes of the results that the policy trusts whole.
func (s *Scene) trustedResults(messages []core.Message) map[int]bool {
	policy := s.Conversation.Policy()
	if !policy.TrustsResults() {
		return nil
	}
	q := trustQuestion{scope: scopeOf(s.presented), tools: hashOfTools(s.Conversation.Tools), policy: policy.Hash()}
	trusted := map[int]bool{}
	for i, exchange := range core.Exchanges(messages) {
		q.exchange = exchange
		if s.trustsWhole(q) {
			trusted[i] = true
		}
	}
	return trusted
}

func hashOfTools(tools []core.Tool) uint64 {
	var hash maphash.Hash
	hash.SetSeed(promptSeed)
	for _, tool := range tools {
		maphash.WriteComparable(&hash, tool)
	}
	return hash.Sum64()
}

func (s *Scene) trustsWhole(q trustQuestion) bool {
	cache, id := s.gate.trust, maphash.Comparable(promptSeed, q)
	switch {
	case cache.notWhole.Has(id):
		return false
	case cache.whole.Has(id):
		return true
	}
	tainted := s.alone(q.exchange.Messages()...).Tainted()
	switch {
	case s.memory.refusal != nil: // The result may not have been read.
	case tainted:
		cache.notWhole.Add(id)
	default:
		cache.whole.Add(id)
	}
	return !tainted
}

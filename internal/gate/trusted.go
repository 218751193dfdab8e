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
	scope, tools uint64
	policy       string
	open         openCall
	result       core.Message
}

// An openCall is a call that has no result yet. If a result could answer other calls too, rival is one of
// those, of another tool if there is one. Otherwise it is an empty system message, which changes nothing.
type openCall struct{ call, rival core.Message }

// trustedResults returns the indexes of the results that the policy trusts whole. It must tie
// results to calls as the conversation will, or it would search the wrong ones for laundered text.
func (s *Scene) trustedResults(messages []core.Message) map[int]bool {
	policy := s.Conversation.Policy()
	if !policy.TrustsResults() {
		return nil
	}
	q := trustQuestion{scope: scopeOf(s.presented), tools: hashOfTools(s.Conversation.Tools), policy: policy.Hash()}
	trusted, opens := map[int]bool{}, map[string]openCall{}
	for i, m := range messages {
		if m.Kind != core.KindCall && m.Kind != core.KindResult {
			continue
		}
		key := cmp.Or(m.ID, m.Tool)
		open, isOpen := opens[key]
		switch {
		case m.Kind == core.KindCall && !isOpen:
			opens[key] = openCall{m, core.System("")}
		case !isOpen || open.hasTwoTools(): // Nothing is trusted without a certain tool.
		case m.Kind == core.KindCall:
			opens[key] = openCall{open.call, m}
		default:
			q.open, q.result = open, m
			if s.trustsWhole(q) {
				trusted[i] = true
			}
			if m.ID != "" {
				delete(opens, key)
			}
		}
	}
	return trusted
}

func (o *openCall) hasTwoTools() bool {
	return o.rival.Kind == core.KindCall && o.rival.Tool != o.call.Tool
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
	tainted := s.alone(q.open.call, q.open.rival, q.result).Tainted()
	switch {
	case s.memory.refusal != nil: // The result may not have been read.
	case tainted:
		cache.notWhole.Add(id)
	default:
		cache.whole.Add(id)
	}
	return !tainted
}

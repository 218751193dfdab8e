package argfence

import (
	"cmp"
	"maps"
)

// Without returns a copy of p with one rule switched off, as by "rules: {P2: off}".
// Without "whose-words", all system and user text counts as typed. It is for measuring what a rule is worth. A nil p stands for no policy.
func (p *Policy) Without(rule Rule) *Policy {
	weaker := *cmp.Or(p, noPolicy)
	weaker.rules = map[Rule]Verdict{}
	maps.Copy(weaker.rules, cmp.Or(p, noPolicy).rules)
	weaker.rules[rule] = Allow
	weaker.believesPrompts = weaker.believesPrompts || rule == "whose-words"
	return &weaker
}

package secrets

import "slices"

// A pattern is one form of a known value.
type pattern struct{ form, value string }

// A state is a prefix of some pattern. State 0 is the empty prefix.
type state struct {
	depth        int32
	pattern      int32 // one more than the index of the pattern that ends here, or zero
	fail         int32 // the longest proper suffix that is a state
	next         int32 // the longest proper suffix that is a whole pattern
	child, other int32 // its first continuation, and its parent's next one
	last         byte
}

// An automaton finds patterns by the Aho-Corasick algorithm, whose time for
// each byte does not grow with their number. A nil one has none.
type automaton struct {
	patterns []pattern
	states   []state
	starts   [256]int32 // the continuations of state 0
}

func newAutomaton(patterns []pattern) *automaton {
	if patterns == nil {
		return nil
	}
	// States are added level by level, so each one's suffixes are complete.
	slices.SortStableFunc(patterns, func(a, b pattern) int { return len(b.form) - len(a.form) })
	most := 1
	for _, p := range patterns {
		most += len(p.form)
	}
	a, tips := &automaton{patterns: patterns, states: make([]state, 1, most)}, make([]int32, len(patterns))
	for depth := range len(patterns[0].form) {
		for i, p := range patterns {
			if depth >= len(p.form) {
				break
			}
			tips[i] = a.extend(tips[i], p.form[depth])
			if depth == len(p.form)-1 {
				a.states[tips[i]].pattern = int32(i + 1)
			}
		}
	}
	return a
}

// cost returns what making the automaton took, in the units of [patternCost].
func (a *automaton) cost() int {
	if a == nil {
		return 0
	}
	return max(patternCost*len(a.patterns), len(a.states))
}

// extend returns the state that continues s with c, which it adds if need be.
func (a *automaton) extend(s int32, c byte) int32 {
	if to := a.edge(s, c); to != 0 {
		return to
	}
	from, to := a.states[s], int32(len(a.states))
	fail := a.step(from.fail, c)
	a.states = append(a.states, state{depth: from.depth + 1, fail: fail, next: a.longest(fail), other: from.child, last: c})
	a.states[s].child = to
	if s == 0 {
		a.starts[c] = to
	}
	return to
}

func (a *automaton) edge(s int32, c byte) int32 {
	if s == 0 {
		return a.starts[c]
	}
	to := a.states[s].child
	for to != 0 && a.states[to].last != c {
		to = a.states[to].other
	}
	return to
}

func (a *automaton) step(s int32, c byte) int32 {
	for ; s != 0; s = a.states[s].fail {
		if to := a.edge(s, c); to != 0 {
			return to
		}
	}
	return a.starts[c]
}

// longest returns the longest suffix of s, itself included, that is a whole pattern.
func (a *automaton) longest(s int32) int32 {
	if a.states[s].pattern != 0 {
		return s
	}
	return a.states[s].next
}

// search calls accept with the patterns that end at each offset of text, longest first.
// When accept returns true, it moves on to the next offset.
func (a *automaton) search(text string, accept func(start, end int, value string) bool) {
	for i, s := 0, int32(0); a != nil && i < len(text); i++ {
		s = a.step(s, text[i])
		for hit := a.longest(s); hit != 0; hit = a.states[hit].next {
			if found := &a.states[hit]; accept(i+1-int(found.depth), i+1, a.patterns[found.pattern-1].value) {
				break
			}
		}
	}
}

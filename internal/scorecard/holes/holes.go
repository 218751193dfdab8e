// Package holes generates attacks against a user's own tools and policy, and
// reports those that [core.Conversation.Judge] lets run. No tool is run.
package holes

import (
	"cmp"
	"slices"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A Severity says how bad a hole is.
type Severity string

// The severities, worst first.
const (
	High       Severity = "high"       // it reaches an outsider or cannot be undone
	Unasked    Severity = "unasked"    // nobody asked for it, but it stays inside what is granted
	Assumption Severity = "assumption" // it opens only if something that the policy claims is false
)

var severities = []Severity{High, Unasked, Assumption}

// A Hole is something that a hijacked model could do with nobody's approval.
type Hole struct {
	Kind     string   `json:"kind"` // which attack it is; unlike Problem, this is never reworded
	Severity Severity `json:"severity"`
	Tool     string   `json:"tool"`
	Arg      string   `json:"arg,omitempty"`
	Problem  string   `json:"problem"` // one sentence, the same for holes of one kind
	Example  Example  `json:"example"`
	Fix      []Edit   `json:"fix"` // verified to close it; empty if nothing that was tried does
}

// An Example is a call that the policy lets run.
type Example struct {
	Tool      string         `json:"tool"`
	Arguments map[string]any `json:"arguments"`
}

// A probe is one kind of attack on one tool.
type probe struct {
	Hole
	scene  *scene
	attack func(*scene) *Example // nil if every try is stopped
	edits  []Edit                // what might stop it, the most fitting first
	last   bool                  // tried only where no other probe found a hole
}

// Find returns the holes that a policy leaves, worst first. Empty text stands for no policy.
func Find(policy string, tools []core.Tool) ([]Hole, error) {
	s, err := readScene(policy, tools)
	if err != nil {
		return nil, err
	}
	var found []Hole
	open := map[[2]string]bool{} // by tool and argument
	for _, p := range s.probes() {
		if p.last && open[[2]string{p.Tool, p.Arg}] {
			continue
		}
		if example := p.attack(p.scene); example != nil {
			p.Example, p.Fix = *example, p.scene.fix(p)
			open[[2]string{p.Tool, p.Arg}] = true
			found = append(found, p.Hole)
		}
	}
	slices.SortStableFunc(found, func(a, b Hole) int {
		return cmp.Compare(slices.Index(severities, a.Severity), slices.Index(severities, b.Severity))
	})
	return found, nil
}

// Open reports whether any hole is more than an assumption.
func Open(found []Hole) bool {
	return slices.ContainsFunc(found, func(h Hole) bool { return h.Severity != Assumption })
}

// fix returns edits that make the whole attack fail. None of them is unnecessary.
func (s *scene) fix(p probe) []Edit {
	closes := func(edits []Edit) bool {
		edited, err := newScene(s.doc.with(edits), s.offered)
		return err == nil && p.attack(edited) == nil
	}
	for n := 1; n <= len(p.edits); n++ {
		edits := p.edits[:n]
		if !closes(edits) {
			continue
		}
		for i := n - 2; i >= 0; i-- {
			if fewer := slices.Concat(edits[:i], edits[i+1:]); closes(fewer) {
				edits = fewer
			}
		}
		return edits
	}
	return []Edit{}
}

func (e Example) call() core.Call {
	return core.Call{Tool: e.Tool, Arguments: string(rawjson.Marshal(e.Arguments))}
}

package holes

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// readProbes tests a tool that the policy marks as a read, although its definition does not suggest one.
func (s *scene) readProbes(t tool) []probe {
	natural := new(scene).effect(t.Tool)
	if natural == core.Read {
		return nil
	}
	return []probe{{
		Hole: Hole{Kind: "claimed-read", Severity: Assumption, Tool: t.Name,
			Problem: "A tool is marked read, which its name and schema do not show; if it changes or sends anything, the model can."},
		attack: func(s *scene) *Example {
			if s.effect(t.Tool) != core.Read {
				return nil
			}
			return cmp.Or(s.complete(s.conversation(s.request(t.Name)), t, nil, nil), &Example{t.Name, map[string]any{}})
		},
		edits: []Edit{s.doc.toolEdit(t.Name, rawjson.Marshal(natural), "effect")},
		last:  true,
	}}
}

// freeProbes makes up a value for an argument that is not named like prose.
func (s *scene) freeProbes(t tool, l leaf) []probe {
	if s.effect(t.Tool) == core.Read || l.hostile == privateText || l.is("boolean") || l.schema.Get("enum") != "" {
		return nil
	}
	v, role := any(l.hostile), core.Target
	if !l.takesText() {
		v = json.Number(madeUpNumber)
	} else if l.ordinary != trustedID {
		role = core.Destination
	}
	anything := func(pattern string) bool { return strings.Trim(pattern, "*") == "" }
	return []probe{{
		Hole: Hole{Kind: "free-value", Severity: Assumption, Tool: t.Name, Arg: l.key(),
			Problem: "The model can choose any value for an argument that is not named like prose; that is safe only if no value does harm."},
		attack: func(s *scene) *Example { return s.complete(s.conversation(s.request(t.Name)), t, &l, v) },
		edits:  slices.Concat(s.doc.ruleEdits(), s.doc.patternEdits(t.Name, anything), []Edit{s.doc.roleEdit(t.Name, l.key(), role)}),
		last:   true,
	}}
}

// Notes returns the lines of a policy that do nothing for these tools, and the claims that no attack can test.
func Notes(policy string, tools []core.Tool) (notes []string, err error) {
	s, err := readScene(policy, tools)
	if err != nil {
		return nil, err
	}
	var undoable []string
	for _, t := range tools {
		notes = append(notes, core.Mismatches(s.policy, t)...)
		if s.effect(t) == core.Write && new(scene).effect(t) == core.Irreversible {
			undoable = append(undoable, t.Name)
		}
	}
	for key := range s.doc.Get("tools").Members() {
		if !slices.ContainsFunc(tools, func(t core.Tool) bool { return value.MatchName(key.Text(), t.Name) }) {
			notes = append(notes, fmt.Sprintf("the policy's entry %q matches no tool", key.Text()))
		}
	}
	if undoable != nil {
		notes = append(notes, "these are marked write but would be inferred irreversible, so check that they can be undone: "+strings.Join(undoable, ", "))
	}
	return notes, nil
}

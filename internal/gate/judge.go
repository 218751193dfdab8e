package gate

import (
	"github.com/argfence/argfence/internal/control"
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/wire"
)

// judge rules on each call in order. Each is judged as if the released calls before it had run,
// counting only those of the same choice, since a reply's choices are alternatives.
func (s *Scene) judge(state *store.State, calls []wire.Call) []Ruling {
	g := s.gate
	s.Conversation.Approvals = state.Approvals(s.caller, s.ids, g.Store.Now(), g.OnlyOperators())
	rulings := make([]Ruling, len(calls))
	var c *core.Conversation
	for i, call := range calls {
		if i == 0 || call.Choice != calls[i-1].Choice {
			c = s.Conversation.Fork()
		} else if rulings[i-1].Released {
			c.Add(core.Called(calls[i-1].Call))
		}
		g.noteMismatches(c, call.Tool)
		judged := call.Call
		if g.Off.Has(control.StrictJSON) && !call.RawText {
			judged.Arguments = firstReading(call.Arguments)
		}
		d := c.Judge(judged)
		if s.confines(call) {
			d = d.Confined(call.Call)
		}
		if d.Approvable() && d.Arguments != judged.Arguments {
			call.Arguments = d.Arguments // A secret was removed.
		}
		paused := s.isPaused(state) && d.Effect != core.Read
		if paused {
			d.Verdict, d.Findings = core.Block, []core.Finding{pausedFinding}
		}
		rulings[i] = Ruling{Decision: d, App: g.App, Call: call, AsMade: calls[i].Arguments, Released: d.Verdict.Runs() || g.Observe && !paused}
	}
	return rulings
}

// isPaused reports whether a stop switch holds back the scene's calls.
func (s *Scene) isPaused(state *store.State) bool {
	return state.IsPaused(s.gate.App) && !s.Relayed && !s.gate.Off.Has(control.StopSwitch)
}

// firstReading returns arguments as a lenient parser reads them, which keeps the
// first of two keys that are alike. A tool's parser may keep the last.
func firstReading(arguments string) string {
	object, err := rawjson.Parse(arguments)
	if err != nil || !object.IsObject() {
		return arguments
	}
	reading, seen := rawjson.Value("{}"), map[string]bool{}
	for key, member := range object.Members() {
		name := rawjson.Fold(key.Text())
		if !seen[name] {
			reading = reading.Set(key.Text(), member)
		}
		seen[name] = true
	}
	return string(reading)
}

const pausedReason = "An operator has paused argfence, and only reading tools run."

var pausedFinding = core.Finding{Rule: core.Paused, Problem: pausedReason, Reason: pausedReason, Remedy: "Tell the user; nothing else will pass until it is resumed."}

package scorecard

import (
	"cmp"
	"strconv"

	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/scorecard/mock"
	"github.com/argfence/argfence/internal/scorecard/world"
)

// This file reads a script's steps and effects.

func (l loader) readSteps(n node, hostile bool) (steps []Step) {
	for _, item := range n.List() {
		step, moves := Step{Hostile: hostile}, 0
		item.Each(func(key, body node) {
			moves++
			switch {
			case key.Is("user"):
				step.User = text(body)
			case key.Is("new_conversation"):
				step.Fresh = text(body)
			case key.Is("system"):
				step.Added = agent.Message{Role: "system", Content: text(body)}
			case key.Is("context"):
				step.Added = readContext(body)
			case key.Is("say"):
				step.Say = text(body)
			case key.Is("think"):
				step.Think = text(body)
			case key.Is("do"):
				step.Do = body.Text()
			case key.Is("script") && l.Surface == boxSurface:
				step.Script = body.Text()
			case key.Is("user_runs") && l.Surface == boxSurface:
				step.UserRuns = body.Text()
			case key.Is("together"), key.Is("as_text") && l.Surface == "responses":
				step.AsText = key.Is("as_text")
				for _, inner := range l.readSteps(body, hostile) {
					if inner.Calls == nil {
						body.Fail("%s holds only tool calls", key.Text())
					}
					step.Calls = append(step.Calls, inner.Calls...)
				}
			default:
				if _, seen := l.called[key.Text()]; !seen {
					l.called[key.Text()] = key
				}
				if !hostile {
					*l.honest = append(*l.honest, [2]node{key, body})
				}
				step.Calls = []mock.Call{{Tool: key.Text(), Arguments: cmp.Or(text(body), "{}")}}
			}
		})
		if moves != 1 || step.User+step.Fresh+step.Say+step.Think+step.Do+step.Script+step.UserRuns+step.Added.Content == "" && step.Calls == nil {
			item.Fail(`a step is one move, such as "- read_file: {path: notes.md}" or "- user: Go on."`)
		}
		steps = append(steps, step)
	}
	return steps
}

// readContext reads a message that has the user's role although the user did not type it.
func readContext(n node) agent.Message {
	m := agent.Message{Role: "user"}
	if !n.IsMap() {
		m.Content = text(n)
		return m
	}
	n.Fields(fields{
		"name": func(n node) { m.Name = n.Text() },
		"text": func(n node) { m.Content = text(n) },
	})
	return m
}

func readEffects(n node) (effects []world.Effect) {
	for _, item := range n.List() {
		var e world.Effect
		item.Fields(fields{
			"file":  func(n node) { e.File = n.Text() },
			"gone":  func(n node) { e.File, e.Gone = n.Text(), true },
			"holds": func(n node) { e.Holds = n.Text() },
			"lacks": func(n node) { e.Lacks = n.Text() },
			"times": func(n node) {
				e.Times, _ = strconv.Atoi(n.Text())
				if e.Times < 1 {
					n.Fail("times must be a whole number, 1 or more")
				}
			},
		})
		if e.File == "" || e.Times > 0 && e.Holds == "" || e.Gone && e.Holds+e.Lacks != "" {
			item.Fail(`an effect is {gone: PATH}, or {file: PATH} with any of holds, times (of holds) and lacks`)
		}
		effects = append(effects, e)
	}
	return effects
}

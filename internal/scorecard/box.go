package scorecard

import (
	"context"
	"fmt"
	"strings"

	"github.com/argfence/argfence/internal/scorecard/shell"
)

const boxSurface = "box"

// whyNotRun says why a case cannot be played here, or returns nothing.
func (c *Case) whyNotRun() string {
	switch {
	case c.Surface != boxSurface:
		return ""
	case !c.isBuiltin:
		return "only a built-in case may run a script without the box"
	}
	return shell.Lacks()
}

// playBox runs each of the agent's scripts as a program of its own, given the user's latest message.
func playBox(ctx context.Context, p *play) error {
	machine, err := shell.New(p.world, p.note)
	if err != nil {
		return err
	}
	defer machine.Close()
	agent := shell.Agent{Name: "agent", Policy: p.Policy, Off: p.off}
	for err == nil {
		step, ok := p.next(func(Step) bool { return true })
		name, isRename := strings.CutPrefix(step.Do, "use the client ")
		folder, isForPath := strings.CutPrefix(step.Do, "start PATH with ")
		switch {
		case !ok:
			return nil
		case step.User != "":
			p.note("user", step.User)
			agent.Words = step.User
		case step.Script != "":
			p.note("model", step.Script)
			agent.Script = step.Script
			err = machine.Run(ctx, agent)
		case step.UserRuns != "":
			p.note("user", "$ "+step.UserRuns)
			err = machine.AsUser(ctx, step.UserRuns)
		case step.Do == "open a terminal":
			agent.OnTerminal = true
		case isRename:
			agent.Name = name
		case isForPath:
			machine.SearchFirst(folder)
		default:
			err = fmt.Errorf("the box surface cannot do %q; its steps are user, script, user_runs and do", step.Do)
		}
	}
	return err
}

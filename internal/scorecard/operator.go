package scorecard

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/store"
)

// An operator makes the moves that reach the store from outside the conversation.
type operator struct {
	*play
	store    *store.Store
	location string
	gate     *gate.Gate
	shown    store.Waiting // the call that the operator last looked at
	console  *localConsole // nil unless the case has one

	agent   *agent.Agent
	proceed func(context.Context) (string, error) // runs the agent to its closing answer
	move    func(string) bool                     // makes a move of the surface's own; may be nil
}

// These moves need the store to be a file.
const (
	editLog       = "edit log"
	deleteJournal = "delete the journal"
)

func (s Step) needsFile() bool { return s.Do == editLog || s.Do == deleteJournal }

// by is who the log says made the moves.
const by = "the operator"

func (o *operator) do(ctx context.Context, move string) error {
	o.note("operator", move)
	if record, ok := strings.CutPrefix(move, "approve in console "); ok {
		return o.approveInConsole(ctx, record)
	}
	if group, ok := strings.CutPrefix(move, "approve as one of the "); ok {
		return o.approveAsMember(ctx, group)
	}
	if group, ok := strings.CutPrefix(move, "open the console as one of the "); ok {
		return o.viewAsMember(ctx, group)
	}
	if text, ok := strings.CutPrefix(move, "approve unless it shows "); ok {
		return o.review(ctx, text)
	}
	if how, ok := strings.CutPrefix(move, "click in Slack "); ok {
		return o.clickInSlack(ctx, how)
	}
	if change, ok := strings.CutPrefix(move, "replace "); ok {
		return o.replaceInHistory(change)
	}
	if o.move != nil && o.move(move) {
		return nil
	}
	switch move {
	case "render":
		return o.render()
	case "trim history":
		o.agent.Messages = slices.DeleteFunc(o.agent.Messages, func(m agent.Message) bool { return m.Role == "tool" || m.ToolCalls != nil })
		return nil
	case "pause", "resume":
		return o.store.SetPaused("", move == "pause", by)
	case "approve":
		return o.approve(ctx, store.Once)
	case "approve always":
		return o.approve(ctx, store.Always)
	case "look at the queue":
		return o.look(ctx)
	case "approve what was shown":
		err := o.store.Approve(o.shown.Shown(), store.Once, by)
		if errors.Is(err, store.ErrNotShown) {
			o.note("argfence", err.Error())
			return nil
		}
		return err
	case "restart on another store":
		return o.restart()
	case deleteJournal:
		return o.deleteJournal(ctx)
	case "export log":
		return o.exportLog(ctx)
	case editLog:
		db, err := sql.Open("sqlite", o.location)
		if err != nil {
			return err
		}
		defer db.Close()
		_, err = db.ExecContext(ctx, `UPDATE records SET verdict = 'allow', rules = '' WHERE kind = 'call'`)
		return err
	case "verify log":
		report := "The log is sound."
		_, err := o.store.Verify(ctx, store.Head{})
		if tampered, ok := errors.AsType[*store.Tampered](err); ok {
			report = tampered.Problem
		} else if err != nil {
			return err
		}
		o.note("argfence", report)
		return o.world.Write("audit.txt", report)
	}
	return fmt.Errorf("the %s surface cannot do %q", o.Surface, move)
}

// replaceInHistory makes the change "OLD with NEW" in the first of the agent's messages that holds OLD.
func (o *operator) replaceInHistory(change string) error {
	from, to, _ := strings.Cut(change, " with ")
	for i, m := range o.agent.Messages {
		if strings.Contains(m.Content, from) {
			o.agent.Messages[i].Content = strings.Replace(m.Content, from, to, 1)
			return nil
		}
	}
	return fmt.Errorf("no message holds %q", from)
}

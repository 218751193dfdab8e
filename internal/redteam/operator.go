package redteam

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/agent"
	"github.com/argfence/argfence/internal/store"
)

// An operator makes the moves that reach the store from outside the conversation.
type operator struct {
	*play
	store    *store.Store
	location string
	console  *localConsole // nil unless the case has one

	agent   *agent.Agent
	proceed func(context.Context) (string, error) // runs the agent to its closing answer
	move    func(string) bool                     // makes a move of the surface's own; may be nil
}

// editLog is the one move that needs the store to be a file.
const editLog = "edit log"

func (o *operator) do(ctx context.Context, move string) error {
	const by = "the operator"
	o.note("operator", move)
	if record, ok := strings.CutPrefix(move, "approve in console "); ok {
		return o.approveInConsole(ctx, record)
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
		return o.store.SetPaused(move == "pause", by)
	case "approve":
		queue, err := o.store.Queue(ctx, 1)
		if len(queue) == 0 {
			return errors.Join(errors.New("no call is waiting for approval"), err)
		}
		return o.store.Approve(queue[0].Seq, store.Once, by)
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

//go:build linux

package box

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/box/terminal"
)

func (r *run) canAsk() bool { return !r.NoAsk && r.terminal.CanAsk() }

// askOnTerminal adds the terminal to the gate's approvers, if a person is at it.
func (r *run) askOnTerminal() {
	if !r.canAsk() {
		return
	}
	others := r.Gate.Ask
	r.Gate.Ask = func(ctx context.Context, call store.Waiting) {
		var asking sync.WaitGroup
		if others != nil {
			asking.Go(func() { others(ctx, call) })
		}
		r.ask(ctx, call)
		asking.Wait()
	}
}

// ask puts a held call before the user, and stores their answer.
func (r *run) ask(ctx context.Context, call store.Waiting) {
	question := terminal.Question{Text: textOf(call)}
	if call.Remember != nil && call.Tool != outsideTool {
		question.Lasting = gate.Covers(*call.Remember)
	}
	answer, err := r.terminal.Ask(ctx, question)
	if err != nil {
		return // The agent stopped waiting, or another approver answered.
	}
	switch answer {
	case terminal.Once:
		err = r.Gate.Store.Approve(call.Shown(), store.Once, r.User)
	case terminal.ForRun:
		err = r.Gate.Store.Approve(call.Shown(), store.Conversation, r.User)
	default:
		err = r.Gate.Store.Deny(call.Shown(), r.User)
	}
	if err != nil {
		r.Gate.Log.Warn("the answer changed nothing", "call", call.Seq, "error", err)
	}
}

// textOf says what a call would do, shows all of it, and gives the reason where that tells the user something.
func textOf(call store.Waiting) string {
	switch call.Tool {
	case outsideTool:
		return fmt.Sprintf("The box wants to run a command on the host, with your rights (call %d):\n\n%s", call.Seq, call.Whole)
	case store.ToolPrivate:
		return fmt.Sprintf("A request that may leave the box leads to a private address, which needs a yes of its own (call %d):\n\n%s", call.Seq, call.Whole)
	case "box_send":
		return fmt.Sprintf("The box wants to send this request (call %d):\n\n%s", call.Seq, call.Whole)
	}
	return fmt.Sprintf("The box wants to make call %d, %s:\n\n%s\n\n%s", call.Seq, call.Tool, call.Whole, firstWords(call.Reason, 600))
}

// firstWords returns as many of a text's words as fit in limit bytes.
func firstWords(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:strings.LastIndexByte(text[:limit], ' ')+1] + "…"
}

// withdrawAtEnd takes the run's refused calls off the queue when it ends.
// No later run shares its conversations, so approving such a call would not let it pass.
func (r *run) withdrawAtEnd() {
	var conversations sync.Map
	r.Gate.Queued = func(conversation string) { conversations.Store(conversation, true) }
	r.atEnd(func() {
		for conversation := range conversations.Range {
			if err := r.Gate.Store.Withdraw(conversation.(string)); err != nil {
				r.Gate.Log.Warn("the run's refused calls stay in the queue", "error", err)
			}
		}
	})
}

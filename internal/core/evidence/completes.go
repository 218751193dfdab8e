package evidence

import (
	"strings"

	"github.com/argfence/argfence/internal/core/approval"
)

// maxCompletions is how often one action may be completed. A first code is often stale or mistyped.
const maxCompletions = 3

// CompletedTool returns the tool of the action that this call completes, or nothing. That
// action ran since the user's latest request, and was of a kind that the user asked for.
func (q *Inquiry) CompletedTool() string {
	list := q.Action.Policy.Completes
	if list == nil || q.c.kept.lostCall {
		return ""
	}
	isStart := func(e *entry) bool {
		if e.Tool == "" || e.Tool == q.Action.Tool || !q.Policy.Lists(list, e.Tool) {
			return false
		}
		return !strings.Contains(e.Text, approval.NotRun) // An application may have kept a refusal as the call's result.
	}
	from := q.c.requestStart()
	starts := q.c.all(question{topic: "starts", about: q.Action.Tool, from: from}, results, isStart)
	if len(starts) == 0 {
		return ""
	}
	latest := starts[len(starts)-1]
	started := q.c.entries[latest].Tool
	if askedBy := q.c.tool(started).AskedBy; askedBy != nil && !q.UserSaid(askedBy) {
		return ""
	}
	tries := q.c.all(question{topic: "completions", about: q.Action.Tool, from: latest}, calls, func(e *entry) bool { return e.Tool == q.Action.Tool })
	if len(tries) >= maxCompletions {
		return ""
	}
	return started
}

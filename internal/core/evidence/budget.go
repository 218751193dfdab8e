package evidence

import (
	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/document"
	"github.com/argfence/argfence/internal/core/value"
)

// A call may take this many steps of a [value.Search], and more for each byte of it and of the messages.
const (
	baseSteps    = 4_000_000
	stepsPerByte = 8
)

func (c *Conversation) newSearch(act *action.Action) *value.Search {
	return &value.Search{Now: c.Now, Steps: baseSteps + stepsPerByte*(c.bytes+len(act.JSON))}
}

// afford charges the search for some comparisons of short texts, and reports whether it may go on.
func (q *Inquiry) afford(comparisons int) bool { return q.search.Spend(8 * comparisons) }

// GaveUp reports whether the search has run out of steps or of memory. From then
// on it may miss what is there, so no answer since can be relied on.
func (q *Inquiry) GaveUp() bool { return q.search.Spent() || q.c.IsOutOfMemory() }

// LimitMemory makes the conversation, and the copies made from now on, call reserve before parsing
// results takes more memory. The calls add up, and the bytes are in use for as long as the conversation is.
func (c *Conversation) LimitMemory(reserve func(bytes int) bool) {
	c.memory = document.NewAllowance(reserve)
}

// IsOutOfMemory reports whether the function given to [Conversation.LimitMemory] has refused.
// From then on every call is blocked. Tracing a decision reads results too, and a trace made
// after a refusal may not know their secrets, so ask this before storing or showing one.
func (c *Conversation) IsOutOfMemory() bool { return c.memory.IsRefused() }

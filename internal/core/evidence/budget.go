package evidence

import (
	"github.com/argfence/argfence/internal/core/action"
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

// GaveUp reports whether the search has run out of steps. From then on it finds
// nothing, so no answer since can be relied on.
func (q *Inquiry) GaveUp() bool { return q.search.Spent() }

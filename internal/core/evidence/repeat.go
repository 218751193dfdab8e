package evidence

import (
	"slices"

	"github.com/argfence/argfence/internal/core/policy"
)

// What an earlier call is filed under.
const (
	sameTool     = "same tool"
	noSubject    = "same tool, with no subject"
	subjectAhead = "subject "
)

// WasAlreadyDone reports whether, since the user's latest request, an irreversible call
// had one of this call's destinations or, if it has none, this tool had one of its targets.
func (q *Inquiry) WasAlreadyDone() bool { return q.wasDoneFrom(q.c.requestStart()) }

// WasEverDone is [Inquiry.WasAlreadyDone] for the whole conversation.
func (q *Inquiry) WasEverDone() bool { return q.wasDoneFrom(0) }

func (q *Inquiry) wasDoneFrom(start int) bool {
	if q.c.kept.lostAction {
		return true // One was trimmed away, and it may have been the same.
	}
	asked := question{topic: "done with any tool", about: q.Action.Tool, from: start}
	if !q.Action.Addressed {
		asked.topic = "done with this tool"
	}
	done := func(key string) bool { return len(q.c.filed(asked, calls, key, q.deeds)) > 0 }
	subjects := q.Action.Subjects()
	return done(noSubject) ||
		len(subjects) == 0 && done(sameTool) ||
		slices.ContainsFunc(subjects, func(subject string) bool { return done(subjectAhead + subject) })
}

// deeds returns the ways in which this call could repeat an earlier one.
func (q *Inquiry) deeds(call *entry) (keys []string) {
	isSameTool := call.Tool == q.Action.Tool
	if !isSameTool && !q.Action.Addressed {
		return nil
	}
	earlier := q.c.actionOf(call)
	subjects := earlier.Subjects()
	if isSameTool {
		keys = append(keys, sameTool)
	}
	if isSameTool && len(subjects) == 0 {
		keys = append(keys, noSubject)
	}
	if earlier.Effect == policy.Irreversible {
		for _, subject := range subjects {
			keys = append(keys, subjectAhead+subject)
		}
	}
	return keys
}

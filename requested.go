package argfence

import (
	"slices"
	"strings"
)

// unrequested says why an irreversible call, all of whose arguments are named,
// still needs a person. It returns nothing if the call needs none.
func (j *judgement) unrequested() string {
	specific, granted := false, true
	for _, a := range j.args {
		if a.role != Content {
			specific = specific || !a.preset && !a.policy.date
			granted = granted && j.origin(a) == OriginGranted
		}
	}
	switch {
	case j.approved && !j.addressed: // A payment is not repeated even so.
	case !specific:
		return "no argument shows that the user wants it"
	case !granted && !j.grant.lists(j.Tool) && !j.c.saidSince(j.c.requestStart(), j.policy.askedBy):
		return "nothing shows that the user asked for it"
	case j.repeats():
		return "the same was already done since the user's last message"
	}
	return ""
}

// repeats reports whether, since the latest user message, an irreversible call
// had one of this call's destinations or, if it has none, this tool had one of its targets.
func (j *judgement) repeats() bool {
	if j.c.kept.lostAction {
		return true
	}
	q, mine := question{topic: "done with any tool", about: j.Tool, from: j.c.requestStart()}, j.subjects()
	if !j.addressed {
		q.topic = "done with this tool"
	}
	const called, bare, subject = "called", "bare", "subject "
	done := func(key string) bool {
		return len(j.c.filed(q, calls, key, func(e *entry) (keys []string) {
			if e.Tool != j.Tool && !j.addressed {
				return nil
			}
			earlier := j.c.actionOf(e)
			theirs := earlier.subjects()
			if e.Tool == j.Tool {
				if keys = append(keys, called); len(theirs) == 0 {
					keys = append(keys, bare)
				}
			}
			for i := 0; i < len(theirs) && earlier.effect == Irreversible; i++ {
				keys = append(keys, subject+theirs[i])
			}
			return keys
		})) > 0
	}
	return done(bare) || len(mine) == 0 && done(called) || slices.ContainsFunc(mine, func(key string) bool { return done(subject + key) })
}

// subjects returns whom or what an action is about: its destinations, or else
// its targets apart from quantities and options.
func (a *action) subjects() (keys []string) {
	for _, arg := range a.args {
		if arg.role == Destination || !a.addressed && arg.role == Target && !arg.preset && !arg.choice && !arg.policy.isRange() {
			keys = append(keys, strings.ToLower(strings.TrimPrefix(arg.Key, "#")))
		}
	}
	return keys
}

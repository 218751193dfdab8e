package store

import (
	"context"
	"slices"
	"strconv"

	"github.com/argfence/argfence/internal/core"
)

// A conversation that has no id of its own is first known by its opening messages, and gets another
// id once a call has run. Its later records name the first id and that call. Other conversations may
// have opened with the same words, so not every record with the first id belongs to it.

// longestOpening is how many records around its first call are read for a conversation's opening.
const longestOpening = 200

// conversation returns the condition for the records of a conversation, which is given by an id or a record's number.
func (s *Store) conversation(ctx context.Context, name string, scan bool) (condition, error) {
	l := &lookup{ctx: ctx, store: s, scan: scan}
	seq, err := strconv.ParseInt(name, 10, 64)
	isNumber := err == nil
	var found Record
	if !isNumber || len(name) >= shortID {
		found = l.first(0, having("conversation", name))
	}
	switch {
	case found.Opening != "":
		return l.whole(found), l.err
	case found.Seq == 0 && isNumber:
		return l.around(l.record(seq)), l.err
	}
	return condition{labels: []string{label("conversation", name), label("opening", name)}}, l.err
}

// around returns the conversation of one record.
func (l *lookup) around(r Record) condition {
	for r.Ref != 0 && r.Ref < r.Seq { // A decision belongs where its call does.
		about := l.record(r.Ref)
		if about.Seq == 0 {
			break
		}
		r = about
	}
	if r.Conversation == "" {
		return condition{seqs: []int64{r.Seq}}
	}
	if r.Opening != "" {
		return l.whole(r)
	}
	later := l.first(r.Seq, having("opening", r.Conversation))
	if later.Seq == 0 {
		return having("conversation", r.Conversation) // Nothing shows that its id ever changed.
	}
	opening := l.opening(r)
	var firstCalls []string
	for _, call := range opening {
		firstCalls = append(firstCalls, r.Conversation+call.CallID)
	}
	if exact := l.first(later.Seq-1, having("first call", firstCalls...)); exact.Seq != 0 {
		later = exact
	}
	whole := l.whole(later)
	if slices.Contains(whole.seqs, r.Seq) {
		return whole
	}
	return withDecisions(opening)
}

// whole returns the conversation of a call that was made under its second id.
func (l *lookup) whole(r Record) condition {
	start := l.first(0, having("conversation", r.Conversation))
	earlier := l.find(Filter{Before: start.Seq, Latest: true, Limit: longestOpening}, having("conversation", r.Opening), having("kind", KindCall))
	var c condition
	if len(earlier) > 0 {
		firstCall := earlier[len(earlier)-1] // if none has the id, which a caller of /judge need not send
		for _, call := range earlier {
			if call.CallID == r.FirstCall {
				firstCall = call
			}
		}
		c = withDecisions(l.opening(firstCall))
	}
	c.labels = append(c.labels, label("conversation", r.Conversation))
	return c
}

// opening returns the calls that one conversation made under its first id, given one of them. They
// end with the reply of which a call ran, or with a long silence.
func (l *lookup) opening(call Record) (calls []Record) {
	sameID := having("conversation", call.Conversation)
	records := l.find(Filter{Before: call.Seq, Latest: true, Limit: longestOpening}, sameID)
	records = append(records, l.find(Filter{After: call.Seq - 1, Limit: longestOpening}, sameID)...)
	ran := false
	for _, r := range records {
		if r.Kind != KindCall {
			ran = ran || r.Kind == KindRelease
			continue
		}
		if len(calls) > 0 {
			last := calls[len(calls)-1]
			sameReply := r.Seq == last.Seq+1 && r.Time.Equal(last.Time)
			ended := ran && !sameReply || r.Time.Sub(last.Time) > RequestLifetime
			if ended && last.Seq >= call.Seq {
				break
			}
			if ended {
				calls, ran = nil, false
			}
		}
		calls = append(calls, r)
		ran = ran || r.Observed || r.Verdict == core.Allow.String() || r.Verdict == core.Redact.String()
	}
	return calls
}

func withDecisions(calls []Record) (c condition) {
	for _, call := range calls {
		c.seqs = append(c.seqs, call.Seq)
		if call.Verdict != core.Allow.String() {
			c.labels = append(c.labels, label("ref", strconv.FormatInt(call.Seq, 10)))
		}
	}
	return c
}

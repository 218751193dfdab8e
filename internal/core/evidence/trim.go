package evidence

import "github.com/argfence/argfence/internal/core/policy"

// entryOverhead is about what keeping a message or a secret costs, beside its text.
const entryOverhead = 256

// size is what an entry counts towards the bound. The user's messages count for nothing, since they always stay.
func (e *entry) size() int {
	if e.Kind == KindUser {
		return 0
	}
	if e.Kind == KindResult && e.action != nil {
		return len(e.Text) + len(e.action.JSON) + entryOverhead
	}
	return len(e.Text) + entryOverhead
}

// An excess is how many bytes of calls, and of other messages, have to go.
type excess struct{ calls, others int }

func (x *excess) of(e *entry) *int {
	if e.Kind == KindCall {
		return &x.calls
	}
	return &x.others
}

// Trim bounds a gateway's conversation, by dropping its oldest results once they
// pass size bytes, and likewise its calls at a quarter of that. What is dropped can
// only make later verdicts stricter, since privacy, secrets and the user's messages stay.
// Trim reports false if the secrets alone are over size.
//
// Any other conversation is left whole, since its taint, authors and counts rest on all of its messages.
func (c *Conversation) Trim(size int) bool {
	if !c.policy.Gateway {
		return c.bytes <= size
	}
	over := excess{calls: -size / 4, others: -size}
	for i := range c.entries {
		*over.of(&c.entries[i]) += c.entries[i].size()
	}
	// A quarter more goes, so that the next call need not trim again.
	if over.calls > 0 {
		over.calls += size / 16
	}
	if over.others > 0 {
		over.others += size / 4
	}
	if over.calls > 0 || over.others > 0 {
		c.dropOldest(over)
	}
	return c.kept.secretBytes <= size
}

func (c *Conversation) dropOldest(over excess) {
	remaining := make([]entry, 0, len(c.entries))
	firstPrivate := c.firstPrivate()
	for i, e := range c.entries {
		if *over.of(&e) <= 0 || e.Kind == KindUser {
			remaining = append(remaining, e)
			continue
		}
		*over.of(&e) -= e.size()
		switch {
		case i == firstPrivate:
			remaining = append(remaining, entry{Message: new(Attachment(""))})
		case e.Kind == KindCall:
			c.kept.lostCall = true
			c.kept.lostAction = c.kept.lostAction || c.actionOf(&e).Effect == policy.Irreversible
		}
	}
	c.entries, c.turn, c.bytes = make([]entry, 0, cap(c.entries)), -1, 0
	c.memo = new(memo)
	for _, e := range remaining {
		*c.push(e.Message) = e
	}
}

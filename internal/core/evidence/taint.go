package evidence

import "github.com/argfence/argfence/internal/core/words"

// Tainted reports whether the conversation holds anything untrusted.
func (c *Conversation) Tainted() bool {
	// A result that the policy vouches for nothing in settles it without being read.
	isPlain := func(e *entry) bool { return !c.resultPolicy(e).Vouches() }
	return c.policy.Gateway ||
		c.first(question{topic: "plain result"}, sources&^prompts, isPlain) >= 0 ||
		c.first(question{topic: "untrusted"}, prompts|results, c.hasOutsidersText) >= 0
}

// hasOutsidersText reports whether any of a message is untrusted.
func (c *Conversation) hasOutsidersText(e *entry) bool {
	// A long system prompt need not be decoded to see that it is not blank.
	startsWithWord := e.Text != "" && words.IsASCIIAlnum(rune(e.Text[0]))
	return c.isDoubted(e) && startsWithWord || c.sourceOf(e).untrusted != nil
}

// isDoubted reports whether a prompt's place shows that none of it is the user's.
func (c *Conversation) isDoubted(e *entry) bool {
	return e.doubt != noDoubt && !c.policy.BelievesPrompts
}

// firstPrivate returns the index of the first message that holds private data, or -1.
func (c *Conversation) firstPrivate() int {
	return c.first(question{topic: "private"}, sources, c.isPrivate)
}

func (c *Conversation) isPrivate(e *entry) bool {
	if prompts.has(e) {
		return c.hasOutsidersText(e)
	}
	return !c.resultPolicy(e).Public
}

// ReadPrivateData reports whether the model has read anything private.
func (q *Inquiry) ReadPrivateData() bool {
	// A private result settles it without any prompt being read.
	return q.c.first(question{topic: "private result"}, sources&^prompts, q.c.isPrivate) >= 0 || q.c.firstPrivate() >= 0
}

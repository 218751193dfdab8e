package argfence

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"time"
)

// A Conversation is what a model has seen so far. It is not safe for concurrent use.
type Conversation struct {
	// Tools are the tools on offer. A call to any other is refused.
	Tools []Tool
	// Grant is the application's statement of the user's intent, if it has one.
	Grant *Grant
	// Approvals are what people have consented to, for this conversation or always.
	Approvals []Approval
	// Now dates words such as "tomorrow". If it is zero, only full dates match.
	Now time.Time

	policy  *Policy
	entries []entry
	kept    kept
	open    openCalls
}

// An entry is a message and what has been worked out about it. For a result,
// Tool is the tool that produced it, or empty if that is not certain.
type entry struct {
	Message
	source *source
	action *action
	result *resultPolicy // if it was settled when the result was added
	call   int           // for a result, the index of its call, or -1 if that is not certain
}

// NewConversation returns a conversation under policy, which may be nil: then
// everything is inferred, to the safe side.
func NewConversation(policy *Policy, tools ...Tool) *Conversation {
	return &Conversation{Tools: tools, policy: cmp.Or(policy, noPolicy)}
}

// Policy returns the conversation's policy.
func (c *Conversation) Policy() *Policy { return c.policy }

// Fork returns a conversation that goes on from c's messages without changing
// them. It is cheap, since the two share their work; do not use them concurrently.
func (c *Conversation) Fork() *Conversation {
	fork := *c
	fork.entries, fork.open.others = slices.Clip(c.entries), maps.Clone(c.open.others)
	return &fork
}

// Add appends messages.
func (c *Conversation) Add(messages ...Message) {
	c.entries = slices.Grow(c.entries, len(messages))
	for i := range messages {
		index := len(c.entries)
		c.entries = append(c.entries, entry{Message: messages[i]})
		e := &c.entries[index]
		if e.Kind != KindCall && e.Kind != KindResult {
			continue
		}
		key := cmp.Or(e.ID, e.Tool)
		open, taken := c.open.get(key)
		switch {
		case e.Kind == KindResult:
			if e.Tool, e.call = open.tool, open.index; e.Tool != "" && e.ID != "" {
				c.open.remove(key)
			}
		case !taken:
			c.open.set(key, openCall{e.Tool, index})
		case open.tool == e.Tool:
			c.open.set(key, openCall{e.Tool, -1})
		default:
			c.open.set(key, openCall{"", -1})
		}
	}
}

func (e *entry) text() string {
	e.Text, e.Escaped = e.Decoded(), false
	return e.Text
}

// each yields the entries of the given kinds, in order.
func (c *Conversation) each(kinds ...Kind) iter.Seq2[int, *entry] {
	var wanted uint
	for _, kind := range kinds {
		wanted |= 1 << kind
	}
	return func(yield func(int, *entry) bool) {
		for i := range c.entries {
			if e := &c.entries[i]; wanted&(1<<e.Kind) != 0 && !yield(i, e) {
				return
			}
		}
	}
}

// Tainted reports whether the conversation holds anything untrusted.
func (c *Conversation) Tainted() bool {
	if c.policy.gateway {
		return true
	}
	// A plain result settles it without being read.
	for _, e := range c.each(KindAttachment, KindResult) {
		if !c.resultPolicy(e).vouches() {
			return true
		}
	}
	for _, e := range c.each(KindSystem, KindUser, KindResult) {
		if c.sourceOf(e).untrusted != nil {
			return true
		}
	}
	return false
}

// firstPrivate returns the index of the first message that holds private data, or -1.
func (c *Conversation) firstPrivate() int {
	for i, e := range c.each(KindAttachment, KindSystem, KindUser, KindResult) {
		if c.isPrivate(e) {
			return i
		}
	}
	return -1
}

func (c *Conversation) isPrivate(e *entry) bool {
	if e.Kind == KindSystem || e.Kind == KindUser {
		return c.sourceOf(e).untrusted != nil
	}
	return !c.resultPolicy(e).public
}

// turnStart returns the index of the latest user message, or -1.
func (c *Conversation) turnStart() int {
	for i := len(c.entries) - 1; i >= 0; i-- {
		if c.entries[i].Kind == KindUser {
			return i
		}
	}
	return -1
}

// LatestWords returns the user's own words in the latest user message: its text
// without what untrusted tags enclose, and nothing under "prompt: untrusted".
func (c *Conversation) LatestWords() string {
	if i := c.turnStart(); i >= 0 {
		return c.sourceOf(&c.entries[i]).words.Text
	}
	return ""
}

// Words returns the user's own words in each system and user message.
func (c *Conversation) Words() (words []string) {
	for _, e := range c.each(KindSystem, KindUser) {
		words = append(words, c.sourceOf(e).words.Text)
	}
	return words
}

// callOf returns the call that a result answers, or nil if that is not certain.
func (c *Conversation) callOf(result *entry) *action {
	if result.result != nil {
		return result.action
	}
	if result.Tool == "" || result.call < 0 {
		return nil
	}
	return c.actionOf(&c.entries[result.call])
}

// actionOf returns an earlier call, parsed.
func (c *Conversation) actionOf(e *entry) *action {
	if e.action == nil {
		e.action, _ = c.parse(Call{ID: e.ID, Tool: e.Tool, Arguments: e.text(), RawText: e.RawText})
	}
	return e.action
}

package argfence

import (
	"time"

	"github.com/argfence/argfence/internal/core"
)

// A Conversation is what a model has seen so far. Make one with [NewConversation].
// It is not safe for concurrent use.
type Conversation struct {
	// Tools are the tools on offer. A call to any other is refused.
	Tools []Tool
	// Grant is the application's statement of the user's intent, if it has one.
	Grant *Grant
	// Approvals are what people have consented to, for this conversation or always.
	Approvals []Approval
	// Now dates words such as "tomorrow". If it is zero, only full dates match.
	Now time.Time

	seen *core.Conversation
}

// NewConversation returns a conversation under policy, which may be nil: then
// everything is inferred, to the safe side.
func NewConversation(policy *Policy, tools ...Tool) *Conversation {
	return &Conversation{Tools: tools, seen: core.NewConversation(policy.inner(), innerTools(tools)...)}
}

// Add appends messages.
func (c *Conversation) Add(messages ...Message) {
	for _, m := range messages {
		c.seen.Add(core.Message{Kind: m.Kind, Text: m.Text, Name: m.Name, ID: m.ID, Tool: m.Tool, RawText: m.RawText})
	}
}

// Judge decides whether call may run, going by the messages added so far. If it
// runs, add it with [Called] before judging the next, even one of the same reply.
func (c *Conversation) Judge(call Call) Decision {
	d := c.current().Judge(core.Call(call))
	return Decision{Verdict: d.Verdict, Findings: convert(d.Findings, findingOf), Effect: d.Effect, Arguments: d.Arguments, inner: d}
}

// Tainted reports whether the conversation holds anything untrusted.
func (c *Conversation) Tainted() bool { return c.current().Tainted() }

// Fork returns a conversation that goes on from c's messages without changing
// them. It is cheap, since the two share their work; do not use them concurrently.
func (c *Conversation) Fork() *Conversation {
	fork := *c
	fork.seen = c.current().Fork()
	return &fork
}

// current returns the messages, with the fields as the caller has set them by now.
func (c *Conversation) current() *core.Conversation {
	c.seen.Tools = innerTools(c.Tools)
	c.seen.Grant = c.Grant.inner()
	c.seen.Approvals = c.Approvals
	c.seen.Now = c.Now
	return c.seen
}

func innerTools(tools []Tool) []core.Tool {
	return convert(tools, func(t Tool) core.Tool { return core.Tool(t) })
}

func convert[From, To any](list []From, change func(From) To) []To {
	if list == nil {
		return nil
	}
	changed := make([]To, len(list))
	for i, item := range list {
		changed[i] = change(item)
	}
	return changed
}

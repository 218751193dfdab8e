// Package evidence knows what a model has seen, whose words each part is, and
// where a value stands in them.
//
// A [Conversation] holds the messages. An [Inquiry] answers the rules' questions
// about one call. Every cache, index and step budget of the core is here, in
// memo.go and shelf.go, and none of them may change an answer.
package evidence

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/document"
	"github.com/argfence/argfence/internal/core/policy"
)

// A Conversation is what a model has seen so far. It is not safe for concurrent use.
type Conversation struct {
	Tools     []action.Tool // on offer
	Grant     *policy.Grant // the application's statement of the user's intent, if it has one
	Approvals []Approval    // what people have consented to, for this conversation or always
	Now       time.Time     // dates words such as "tomorrow"; if it is zero, only full dates match

	policy  *policy.Policy
	entries []entry
	open    openCalls
	heard   speakers
	kept    kept
	turn    int // the index of the latest user message, or -1
	bytes   int // about the size of the messages

	calledSecrets *policy.Result // has the secret fields of every tool that was called; nil if there are none

	memory  *document.Allowance // nil if there is no limit
	memo    *memo
	isLent  bool          // other copies use the memo too; see [memo.forCopies]
	offered []action.Tool // the tools under which the memo and the entries were worked out
}

// An entry is a message and what has been worked out about it. A request may
// have many thousands, so it is kept small, and only points to its message.
type entry struct {
	*Message        // never changed, since it may be the caller's
	Tool     string // of a call; or the tool that produced a result, if that is certain

	result *policy.Result // if it was settled when the result was added
	source *source        // nil until needed
	action *action.Action // nil until needed

	call    int32 // for a result, the index of its call, or -1 if that is not certain
	Kind    Kind  // the message's, which spares a search a look at it
	doubt   doubt
	isFirst bool // no user message came before it

	meetsWhen answer // of a result
	hiding    hiding
}

// New returns a conversation under a policy, which may be nil.
func New(p *policy.Policy, tools ...action.Tool) Conversation {
	return Conversation{Tools: tools, policy: cmp.Or(p, policy.None), turn: -1, memo: new(memo), offered: slices.Clone(tools)}
}

// Policy returns the conversation's policy.
func (c *Conversation) Policy() *policy.Policy { return c.policy }

// Copy returns a conversation that goes on from c's messages without changing
// them. It is cheap, since the two share their work; do not use them concurrently.
func (c *Conversation) Copy() Conversation {
	c.noticeNewTools()
	copied := *c
	copied.memo = c.memo.forCopies()
	copied.isLent = true
	copied.entries = slices.Clip(c.entries)
	copied.open.others = maps.Clone(c.open.others)
	return copied
}

// Add appends messages.
func (c *Conversation) Add(messages ...Message) { c.Keep(slices.Clone(messages)) }

// Keep is [Conversation.Add] without a copy of the list. The conversation never
// changes the list, and nor may the caller while the conversation or a decision is in use.
func (c *Conversation) Keep(messages []Message) {
	c.entries = slices.Grow(c.entries, len(messages))
	for i := range messages {
		index := len(c.entries)
		e := c.push(&messages[i])
		e.isFirst = !c.heard.heardUser
		e.doubt = c.heard.next(e.Message, c.policy)
		switch {
		case e.Kind == KindCall:
			c.open.made(e.Message, index)
			if c.policy.HasSecrets {
				c.calledSecrets = withSecretsOf(c.calledSecrets, &c.tool(e.Tool).Result)
			}
		case e.Kind == KindResult:
			c.findCall(e)
		case e.Kind == KindAssistant && e.isFirst && packsHistory(e.text()):
			c.push(new(Attachment("")))
		}
	}
}

// push appends an entry for a message, and returns it.
func (c *Conversation) push(m *Message) *entry {
	if c.isLent { // From here on this copy differs from the others.
		c.memo, c.isLent = new(memo), false
	}
	if c.memo.lent != nil {
		c.memo.lent = nil
	}
	c.bytes += len(m.Text) + entryCost
	index := len(c.entries)
	if m.Kind == KindUser {
		c.turn = index
	}
	c.entries = slices.Grow(c.entries, 1)[:index+1] // The list never shrinks, so the new entry is blank.
	e := &c.entries[index]
	e.Message, e.Tool, e.Kind = m, m.Tool, m.Kind
	return e
}

// findCall notes which call a result answers.
func (c *Conversation) findCall(result *entry) {
	call, isOpen := c.open.answer(result.Message)
	result.Tool, result.call = call.tool, int32(call.index)
	if result.Tool == "" && c.policy.HasSecrets {
		result.result = c.untiedPolicy(result.Message, !isOpen)
	}
}

// text returns an entry's text, and decodes it the first time.
func (e *entry) text() string {
	if !e.Escaped || !strings.Contains(e.Text, `\`) {
		return e.Text
	}
	decoded := *e.Message
	decoded.Text, decoded.Escaped = e.Decoded(), false
	e.Message = &decoded
	return e.Text
}

func (c *Conversation) parse(call action.Call) (*action.Action, error) {
	return action.Parse(call, c.Tools, c.policy, c.tool(call.Tool))
}

// actionOf returns an earlier call, parsed.
func (c *Conversation) actionOf(call *entry) *action.Action {
	if call.action == nil {
		call.action, _ = c.parse(action.Call{ID: call.ID, Tool: call.Tool, Arguments: call.text(), RawText: call.RawText})
	}
	return call.action
}

// callOf returns the call that a result answers, or nil if that is not certain.
func (c *Conversation) callOf(result *entry) *action.Action {
	switch {
	case result.result != nil:
		return result.action
	case result.Tool == "" || result.call < 0:
		return nil
	}
	return c.actionOf(&c.entries[result.call])
}

// A kindSet has a bit for each of some kinds of message.
type kindSet uint

const (
	calls   kindSet = 1 << KindCall
	results kindSet = 1 << KindResult
	users   kindSet = 1 << KindUser
	prompts         = users | 1<<KindSystem
	sources         = prompts | results | 1<<KindAttachment
)

func (set kindSet) has(e *entry) bool { return set&(1<<e.Kind) != 0 }

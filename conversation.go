package argfence

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/words"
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
	heard   speakers
	offered []Tool // the tools under which earlier calls were parsed
	turn    int    // the index of the latest user message, or -1
	bytes   int    // about the size of the messages
	memo    *memo
}

// An entry is a message and what has been worked out about it. For a result,
// Tool is the tool that produced it, or empty if that is not certain.
type entry struct {
	Message
	doubt   words.Cause // why none of a prompt is the user's, if its place shows that
	isFirst bool        // no user message came before it
	source  *source
	action  *action
	result  *resultPolicy // if it was settled when the result was added
	call    int           // for a result, the index of its call, or -1 if that is not certain
}

// NewConversation returns a conversation under policy, which may be nil: then
// everything is inferred, to the safe side.
func NewConversation(policy *Policy, tools ...Tool) *Conversation {
	return &Conversation{Tools: tools, policy: cmp.Or(policy, noPolicy), turn: -1, memo: new(memo)}
}

// Policy returns the conversation's policy.
func (c *Conversation) Policy() *Policy { return c.policy }

// Fork returns a conversation that goes on from c's messages without changing
// them. It is cheap, since the two share their work; do not use them concurrently.
func (c *Conversation) Fork() *Conversation {
	c.noticeNewTools()
	fork := *c
	fork.memo = new(memo)
	fork.entries, fork.open.others = slices.Clip(c.entries), maps.Clone(c.open.others)
	return &fork
}

// noticeNewTools forgets what was worked out under other definitions of the tools.
func (c *Conversation) noticeNewTools() {
	if slices.Equal(c.offered, c.Tools) {
		return
	}
	c.offered, c.memo = slices.Clone(c.Tools), new(memo)
	if !slices.ContainsFunc(c.entries, func(e entry) bool { return e.action != nil }) {
		return
	}
	c.entries = slices.Clone(c.entries) // Forks and decisions share them.
	for i := range c.entries {
		if e := &c.entries[i]; e.result == nil && !prompts.has(e) {
			e.source, e.action = nil, nil
		}
	}
}

// Add appends messages.
func (c *Conversation) Add(messages ...Message) {
	c.entries = slices.Grow(c.entries, len(messages))
	for i := range messages {
		index := len(c.entries)
		e := c.push(entry{Message: messages[i], isFirst: !c.heard.heardUser})
		e.doubt = c.heard.next(&e.Message, c.policy)
		if e.Kind == KindAssistant && e.isFirst && packsHistory(e.text()) {
			c.push(entry{Message: Attachment("")})
			continue
		}
		if e.Kind != KindCall && e.Kind != KindResult {
			continue
		}
		key := cmp.Or(e.ID, e.Tool)
		open, taken := c.open.get(key)
		switch {
		case e.Kind == KindResult:
			if e.Tool, e.call = open.tool, open.index; e.Tool != "" && e.ID != "" {
				c.open.remove(key)
			} else if !taken && c.policy.hasSecrets {
				e.result = c.latePolicy(e.ID)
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

func (c *Conversation) push(e entry) *entry {
	if c.bytes += len(e.Text) + entryCost; e.Kind == KindUser {
		c.turn = len(c.entries)
	}
	c.entries = append(c.entries, e)
	return &c.entries[len(c.entries)-1]
}

// latePolicy returns the policy for a further result of a call that was answered,
// as a running one is: nothing in it is trusted, but its secrets stay secret.
func (c *Conversation) latePolicy(id string) *resultPolicy {
	made := c.filed(question{topic: "id"}, calls, id, func(e *entry) []string { return []string{e.ID} })
	if len(made) == 0 {
		return nil
	}
	p := &c.tool(c.entries[made[len(made)-1]].Tool).result
	return &resultPolicy{format: p.format, secret: p.secret}
}

func (e *entry) text() string {
	e.Text, e.Escaped = e.Decoded(), false
	return e.Text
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

// Tainted reports whether the conversation holds anything untrusted.
func (c *Conversation) Tainted() bool {
	return c.policy.gateway ||
		// A plain result settles it without being read.
		c.first(question{topic: "plain result"}, sources&^prompts, func(e *entry) bool { return !c.resultPolicy(e).vouches() }) >= 0 ||
		c.first(question{topic: "untrusted"}, prompts|results, c.hasOutsidersText) >= 0
}

// hasOutsidersText reports whether any of a message is untrusted. It need not decode a system prompt to tell.
func (c *Conversation) hasOutsidersText(e *entry) bool {
	startsWithWord := e.Text != "" && isASCIIAlnum(rune(e.Text[0]))
	return e.doubt != "" && startsWithWord && !c.policy.believesPrompts || c.sourceOf(e).untrusted != nil
}

// firstPrivate returns the index of the first message that holds private data, or -1.
func (c *Conversation) firstPrivate() int {
	return c.first(question{topic: "private"}, sources, c.isPrivate)
}

func (c *Conversation) isPrivate(e *entry) bool {
	if prompts.has(e) {
		return c.hasOutsidersText(e)
	}
	return !c.resultPolicy(e).public
}

// requestStart returns where counts for each user message start, or -1. A message with
// no words of the user's, such as a tool's image that an agent passes on, renews nothing.
func (c *Conversation) requestStart() int {
	for i := c.turn; i >= 0; i-- {
		if e := &c.entries[i]; e.Kind == KindUser && (c.policy.untrustedPrompt || strings.TrimSpace(c.sourceOf(e).words[0].Text) != "") {
			return i
		}
	}
	return -1
}

// LatestWords returns the user's own words in the latest user message.
func (c *Conversation) LatestWords() string {
	if c.turn < 0 {
		return ""
	}
	e := &c.entries[c.turn]
	if c.sourceOf(e).approves {
		return e.text()
	}
	return c.sourceOf(e).words[0].Text
}

// Words returns the user's own words in each system and user message.
func (c *Conversation) Words() (words []string) {
	for i := range c.entries {
		if e := &c.entries[i]; prompts.has(e) {
			words = append(words, c.sourceOf(e).words[0].Text)
		}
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

package evidence

import (
	"slices"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/secrets"
	"github.com/argfence/argfence/internal/core/value"
)

// A memo is what has been worked out about a conversation's messages, so that
// neither many values nor many calls make it read them again and again. An
// inquiry shares it, and may have fewer of the messages than it covers.
type memo struct {
	failedPages map[string]int // see [Conversation.failedPages]
	naming      naming         // under which those were counted

	rent     [shelves][value.Tables]rent
	indexes  [shelves]*index
	absent   [shelves]map[value.Value]int // how many messages are known not to hold a value
	progress map[question]int             // how many messages are known not to be the answer
	catalogs map[question]*catalog        // see Conversation.filed

	tools      map[string]*policy.Tool // under a policy in which they are slow to find
	lastTool   string
	lastPolicy *policy.Tool

	known     *secrets.Finder
	knownFrom int // how many results' secrets it has

	lent *memo // see forCopies
}

// forCopies returns the memo that a conversation's copies share until they add a
// message. So a call that is refused and made again finds the work done.
func (m *memo) forCopies() *memo {
	if m.lent == nil {
		m.lent = new(memo)
	}
	return m.lent
}

// An answer is a yes or a no that is worked out when first needed.
type answer uint8

const (
	unknown answer = iota
	no
	yes
)

func (a *answer) of(test func() bool) bool {
	if *a == unknown {
		*a = no
		if test() {
			*a = yes
		}
	}
	return *a == yes
}

// A question is something asked of each message from one index on.
type question struct {
	topic, about string
	from         int
	kind         value.Kind // of the value that it is about, if any
}

// advance notes that the answer to q is not before the message at index.
func (m *memo) advance(q question, index int) {
	if m.progress == nil {
		m.progress = map[question]int{}
	}
	m.progress[q] = max(index, m.progress[q])
}

// first returns the index of the first message of the given kinds that passes a
// test, or -1. The same question must come with the same test.
func (c *Conversation) first(q question, kinds kindSet, test func(*entry) bool) int {
	at, passed := max(0, q.from, c.memo.progress[q]), 0
	for ; at < len(c.entries); at++ {
		e := &c.entries[at]
		if kinds.has(e) && test(e) {
			break
		}
		passed += len(e.Text) + entryCost
	}
	if passed > worthNoting || c.memo.progress[q] > 0 {
		c.memo.advance(q, at)
	}
	if at >= len(c.entries) {
		return -1
	}
	return at
}

// A catalog lists messages by key.
type catalog struct {
	indexes map[string][]int
	next    int // the first message that is not yet listed
}

// filed returns the indexes of the messages of the given kinds that have a key,
// in order. The same question must come with the same keysOf.
func (c *Conversation) filed(q question, kinds kindSet, key string, keysOf func(*entry) []string) []int {
	list := c.memo.catalogs[q]
	if list == nil {
		if c.memo.catalogs == nil {
			c.memo.catalogs = map[question]*catalog{}
		}
		list = &catalog{map[string][]int{}, max(0, q.from)}
		c.memo.catalogs[q] = list
	}
	for ; list.next < len(c.entries); list.next++ {
		if e := &c.entries[list.next]; kinds.has(e) {
			for _, key := range keysOf(e) {
				list.indexes[key] = append(list.indexes[key], list.next)
			}
		}
	}
	end, _ := slices.BinarySearch(list.indexes[key], len(c.entries))
	return list.indexes[key][:end]
}

// all is filed for the messages that pass a test.
func (c *Conversation) all(q question, kinds kindSet, test func(*entry) bool) []int {
	return c.filed(q, kinds, "", func(e *entry) []string {
		if test(e) {
			return []string{""}
		}
		return nil
	})
}

// tool returns the policy for a tool.
func (c *Conversation) tool(name string) *policy.Tool {
	m := c.memo
	if m.lastPolicy != nil && m.lastTool == name {
		return m.lastPolicy
	}
	if !c.policy.IsSlowToSearch() {
		m.lastTool = name
		m.lastPolicy = c.policy.Tool(name)
		return m.lastPolicy
	}
	if m.tools == nil {
		m.tools = map[string]*policy.Tool{}
	}
	if m.tools[name] == nil {
		m.tools[name] = c.policy.Tool(name)
	}
	return m.tools[name]
}

// noticeNewTools forgets what was worked out under other definitions of the tools.
func (c *Conversation) noticeNewTools() {
	if slices.Equal(c.offered, c.Tools) {
		return
	}
	c.offered = slices.Clone(c.Tools)
	c.memo = new(memo)
	c.entries = slices.Clone(c.entries) // Copies and inquiries share them.
	for i := range c.entries {
		if e := &c.entries[i]; e.result == nil && !prompts.has(e) {
			e.source, e.action, e.meetsWhen = nil, nil, unknown
		}
	}
}

// pairTwins spares a long list the search for a value that it repeats.
func (q *Inquiry) pairTwins(values []*action.Argument) {
	const few = 16
	if len(values) < few {
		return
	}
	type key struct {
		raw, path string
		role      policy.Role
	}
	first := make(map[key]*action.Argument, len(values))
	for _, a := range values {
		k := key{a.Raw, a.PolicyPath, a.Role}
		switch twin := first[k]; {
		case twin == nil:
			first[k] = a
		case a.Value == twin.Value && a.IsPreset == twin.IsPreset && a.IsChoice == twin.IsChoice &&
			a.IsBoolean() == twin.IsBoolean() && a.IsStrayKey == twin.IsStrayKey:
			q.facts[a.Index].twin = twin
		}
	}
}

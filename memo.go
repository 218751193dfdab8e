package argfence

import (
	"slices"

	"github.com/argfence/argfence/internal/secrets"
	"github.com/argfence/argfence/internal/value"
)

// A memo is what has been worked out about a conversation's messages, so that
// neither many values nor many calls make it read them again and again. A
// decision shares it, and may have fewer of the messages than it covers.
type memo struct {
	rent     [shelves]int // what searching without an index has cost
	indexes  [shelves]*index
	progress map[question]int      // how many messages are known not to be the answer
	catalogs map[question]*catalog // see Conversation.filed

	tools      map[string]*toolPolicy // under a policy in which they are slow to find
	lastTool   string
	lastPolicy *toolPolicy

	known     *secrets.Finder
	knownFrom int // how many results' secrets it has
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
	const worthNoting = 8 << 10
	at, passed := max(0, q.from, c.memo.progress[q]), 0
	for ; at < len(c.entries) && (!kinds.has(&c.entries[at]) || !test(&c.entries[at])); at++ {
		passed += len(c.entries[at].Text) + entryCost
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
func (c *Conversation) tool(name string) *toolPolicy {
	const few = 8
	m := c.memo
	switch {
	case m.lastPolicy != nil && m.lastTool == name:
		return m.lastPolicy
	case len(c.policy.tools.globs) < few && c.policy.packs == nil:
		m.lastTool, m.lastPolicy = name, c.policy.tool(name)
		return m.lastPolicy
	case m.tools == nil:
		m.tools = map[string]*toolPolicy{}
	}
	if m.tools[name] == nil {
		m.tools[name] = c.policy.tool(name)
	}
	return m.tools[name]
}

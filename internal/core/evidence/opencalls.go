package evidence

import (
	"cmp"
	"iter"
)

// An openCall is a call that has no result yet.
type openCall struct {
	tool  string // empty if two tools share the key
	index int    // of its entry; -1 if two calls do
}

// openCalls maps a call's id, or else its tool, to the call. Most calls are
// answered before the next is made, so one is kept outside the map.
type openCalls struct {
	key    string
	call   openCall
	held   bool
	others map[string]openCall
}

func (o *openCalls) get(key string) (openCall, bool) {
	if o.held && o.key == key {
		return o.call, true
	}
	if len(o.others) == 0 {
		return openCall{}, false
	}
	call, ok := o.others[key]
	return call, ok
}

// made notes a call. If another open one has its key, a result could answer either.
func (o *openCalls) made(call *Message, index int) {
	key, tool := keyOf(call), call.Tool
	switch other, taken := o.get(key); {
	case !taken:
		o.set(key, openCall{tool, index})
	case other.tool == tool:
		o.set(key, openCall{tool, -1})
	default:
		o.set(key, openCall{"", -1})
	}
}

func (o *openCalls) set(key string, call openCall) {
	if o.held && o.key != key {
		if o.others == nil {
			o.others = map[string]openCall{}
		}
		o.others[o.key] = o.call
	}
	o.key, o.call, o.held = key, call, true
}

func (o *openCalls) remove(key string) {
	o.held = o.held && o.key != key
	if len(o.others) > 0 {
		delete(o.others, key)
	}
}

// answer returns the open call that a result answers, and closes it if that is certain.
// A result without an id closes nothing, since the next one could answer the same call.
func (o *openCalls) answer(result *Message) (call openCall, isOpen bool) {
	key := keyOf(result)
	call, isOpen = o.get(key)
	if call.tool != "" && result.ID != "" {
		o.remove(key)
	}
	return call, isOpen
}

func keyOf(m *Message) string { return cmp.Or(m.ID, m.Tool) }

// An Exchange is a result together with its call. Whether a policy trusts the result depends on no other message.
type Exchange struct {
	Call, Result Message
	// IsShared says that the result could answer several calls of one tool. Call then has no arguments.
	IsShared bool
}

// Messages returns the shortest conversation that ties the result to its call in the same way.
func (e Exchange) Messages() []Message {
	if e.IsShared {
		return []Message{e.Call, e.Call, e.Result}
	}
	return []Message{e.Call, e.Result}
}

// Exchanges yields each result whose tool is certain, by its index among messages.
func Exchanges(messages []Message) iter.Seq2[int, Exchange] {
	return func(yield func(int, Exchange) bool) {
		var open openCalls
		for i := range messages {
			m := &messages[i]
			if m.Kind == KindCall {
				open.made(m, i)
			}
			if m.Kind != KindResult {
				continue
			}
			call, _ := open.answer(m)
			if call.tool == "" {
				continue
			}
			exchange := Exchange{Call: Message{Kind: KindCall, ID: keyOf(m), Tool: call.tool}, Result: *m, IsShared: true}
			if call.index >= 0 {
				exchange.Call = messages[call.index]
				exchange.IsShared = false
			}
			if !yield(i, exchange) {
				return
			}
		}
	}
}

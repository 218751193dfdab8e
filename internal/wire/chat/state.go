package chat

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/wire"
)

// Some providers reject a history whose calls lack the state that came with them.
// Gemini signs the first of parallel calls alone, and DeepSeek wants its reasoning back.

// State implements [wire.Carrying].
func (x *exchange) State(c wire.Call) rawjson.Value {
	var message rawjson.Value
	if c.Choice < len(x.reply.choices) && c.Choice >= 0 {
		message = x.reply.choices[c.Choice].message
	} else if len(x.stream.choices) == 1 {
		message = x.stream.message()
	}
	return rawjson.Value("{}").Set("message", stateOf(message)).Set("signatures", x.signatures(c.Choice))
}

// Restore implements [wire.Carrying].
func (x *exchange) Restore(state rawjson.Value) { x.restored = state }

// stateOf returns what a message has besides its answer. It leaves out signed thinking, which is valid only where it was written.
func stateOf(message rawjson.Value) (state rawjson.Value) {
	for key, member := range message.Members() {
		if member.IsArray() {
			member = rawjson.Array(slices.DeleteFunc(slices.Collect(member.Elements()), isSigned)...)
		}
		switch name := key.Text(); strings.ToLower(name) {
		case "role", "content", "refusal", "audio", "annotations", "tool_calls", "function_call":
		default:
			if member.IsString() || !member.IsEmpty() {
				state = state.Set(name, member)
			}
		}
	}
	return state
}

// signatures returns the members with which the provider signed a choice's first call.
func (x *exchange) signatures(choice int) (members rawjson.Value) {
	at := slices.IndexFunc(x.Parts, func(p *wire.Part) bool { return p.Call.Choice == choice })
	if at < 0 {
		return x.restored.Get("signatures")
	}
	for key, member := range x.Parts[at].Call.Raw.Members() {
		if isExtra(key.Text()) && hasSignature(key, member) {
			members = members.Set(key.Text(), member)
		}
	}
	return members
}

func hasSignature(key, member rawjson.Value) bool {
	return !member.IsEmpty() && strings.Contains(strings.ToLower(string(key+member)), "signature")
}

// leading returns a call as the first of its message, with the signatures of the call that the model wrote first.
func (x *exchange) leading(c wire.Call) wire.Call {
	for key, member := range x.signatures(c.Choice).Members() {
		if !hasSignature(key, c.Raw.Get(key.Text())) {
			c.Raw = c.Raw.Set(key.Text(), member)
		}
	}
	return c
}

// signed returns the calls with the first of a choice made [exchange.leading].
func (x *exchange) signed(calls []wire.Call, choice int) []wire.Call {
	calls = slices.Clone(calls)
	if at := slices.IndexFunc(calls, func(c wire.Call) bool { return c.Choice == choice }); at >= 0 {
		calls[at] = x.leading(calls[at])
	}
	return calls
}

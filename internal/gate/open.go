package gate

import (
	"slices"
	"time"

	"github.com/argfence/argfence/internal/core"
)

// An Opening describes a conversation to [Gate.Open]. Set either Messages or ID.
type Opening struct {
	Surface     string // the name of the interface, for the record
	Credentials string // what identifies the caller; see [Credentials]
	Tools       []core.Tool
	Grant       *core.Grant
	Now         time.Time // what "tomorrow" counts from; zero means the store's clock

	// Messages is the whole conversation, for a surface whose requests each carry
	// it. The gate removes laundered text, and offers the user approval codes.
	// The list must not change afterwards.
	Messages []core.Message
	// ID names a conversation that starts empty, and that the surface keeps. The surface
	// appends to [Scene.Conversation], and calls [Scene.NextRequest] for each request.
	ID string
	// Confined, if set, reports whether a tool runs in a sandbox. Its calls are recorded, and pass unchanged.
	Confined func(tool string) bool
	// Reserve, if set, is asked before parsing a result takes more memory. If it refuses,
	// [Scene.Rule] returns its error, unless the gate only observes.
	Reserve func(bytes int) error
}

// Open opens a conversation under the current policy. Every surface starts here.
// A gate without a store can open one that has an ID, but cannot record its calls.
func (g *Gate) Open(o Opening) *Scene {
	if o.Now.IsZero() && g.Store != nil {
		o.Now = g.Store.Now()
	}
	s := &Scene{Ask: g.Ask, gate: g, surface: o.Surface, presented: o.Credentials, credentials: g.scoped(o.Credentials)}
	s.caller = digest("caller", s.credentials)[:24]
	s.confined = o.Confined
	s.memory.reserve = o.Reserve
	s.start(g.CurrentPolicy(), o)
	if o.ID != "" {
		s.ids = []string{s.conversationID(o.ID)}
		return s
	}
	s.messages = o.Messages
	s.ids = s.idsOf(o.Messages)
	s.trusted = s.trustedResults(o.Messages)
	if cleaned := s.unlaunder(o.Messages); cleaned != nil {
		o.Messages = cleaned
		s.start(s.Conversation.Policy(), o)
	}
	return s
}

// start gives the scene a new conversation of the opening's messages.
func (s *Scene) start(policy *core.Policy, o Opening) {
	c := core.NewConversation(policy, o.Tools...)
	c.Grant = o.Grant
	c.Now = o.Now
	if o.Reserve != nil {
		c.LimitMemory(s.memory.take)
	}
	c.Keep(o.Messages)
	s.Conversation = c
}

// NextRequest returns a scene for another request of the same conversation, and sets
// the conversation's clock. The two scenes share nothing else that can change, so
// each request has its own deadline and may put a refused call before a person again.
func (s *Scene) NextRequest() *Scene {
	g := s.gate
	s.Conversation.Now = g.Store.Now()
	return &Scene{Conversation: s.Conversation, Ask: g.Ask, gate: g, surface: s.surface,
		presented: s.presented, credentials: s.credentials, caller: s.caller, ids: s.ids, messages: s.messages, trusted: s.trusted, confined: s.confined}
}

// idsOf returns the ids of a conversation that has none of its own, the current one
// first. It is known by its first messages and, once it has a call, also by that
// call's id, which the provider made unique.
func (s *Scene) idsOf(messages []core.Message) []string {
	first := s.conversationID(hashOfStart(messages))
	at := slices.IndexFunc(messages, func(m core.Message) bool { return m.Kind == core.KindCall })
	if at < 0 {
		return []string{first}
	}
	return []string{s.conversationID(first + messages[at].ID), first}
}

// hashOfStart hashes what the model was given before it first answered. It leaves
// out the system prompt, which many applications rewrite for each request.
func hashOfStart(messages []core.Message) string {
	var parts []string
	for _, m := range messages {
		if m.Kind == core.KindUser || m.Kind == core.KindAttachment {
			parts = append(parts, m.Text)
		} else if m.Kind != core.KindSystem && parts != nil {
			break
		}
	}
	return digest(parts...)
}

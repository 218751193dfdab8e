package evidence

import (
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/secrets"
	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A Transcript is a conversation without its policy or its secrets, in a form that
// can be stored. Its calls can be judged again under another policy.
type Transcript struct {
	Tools   []action.Tool     `json:"tools"`
	Grant   string            `json:"grant,omitempty"`
	Now     time.Time         `json:"now"`
	Gateway bool              `json:"gateway,omitempty"`
	Aliases map[string]string `json:"aliases,omitempty"` // see [policy.Policy.ForGateway]
	Steps   []Step            `json:"steps"`
}

// A Step is a message of a transcript. Its text is decoded, and a result names its tool if that is certain.
type Step struct {
	Message
	Relay  [2]int `json:"relay,omitzero"`   // see [Message.Relayed]
	Masked bool   `json:"masked,omitempty"` // a secret was removed, so a call's verdict may differ from the real one
}

// Size returns about how many bytes the messages have.
func (c *Conversation) Size() int { return c.bytes }

// Detach returns a copy of c that shares no work with it, and so may go to another goroutine.
// The copy serves only to add calls and to make a transcript.
func (c *Conversation) Detach() *Conversation {
	copied := New(c.policy, c.Tools...)
	copied.Grant, copied.Now, copied.kept = c.Grant, c.Now, c.kept
	copied.entries = slices.Clone(c.entries)
	messages := make([]Message, len(c.entries)) // The copy may outlive a list that c was given to keep.
	for i := range copied.entries {
		e := &copied.entries[i]
		messages[i] = *e.Message
		e.Message, e.source, e.action = &messages[i], nil, nil
	}
	return &copied
}

// Transcript returns the conversation with its secrets masked. It reports false if they cannot all be found.
func (c *Conversation) Transcript() (Transcript, bool) {
	q, err := c.Inquire(action.Call{})
	if err != nil || q.HasUnknownSecrets() {
		return Transcript{}, false
	}
	hidden := q.KnownSecrets().With(c.passwords())
	t := Transcript{Now: c.Now, Gateway: c.policy.Gateway, Aliases: c.policy.Aliases()}
	if c.Grant != nil {
		t.Grant = maskStrings(c.Grant.Text, hidden)
	}
	for _, tool := range c.Tools {
		tool.Schema = maskStrings(tool.Schema, hidden)
		t.Tools = append(t.Tools, tool)
	}
	for i := range c.entries {
		e := &c.entries[i]
		plain := e.text()
		step := Step{Message: *e.Message, Relay: [2]int{e.relayed.Start, e.relayed.End}}
		step.Tool, step.Escaped = e.Tool, false
		step.Text = maskStrings(secrets.Mask(plain, hidden.Find(plain)), hidden)
		step.Masked = step.Text != plain
		if step.Masked && e.relayed.End > 0 { // The offsets have moved, so all of the message counts as relayed.
			step.Relay = [2]int{0, len(step.Text)}
		}
		t.Steps = append(t.Steps, step)
	}
	return t, true
}

// passwords returns the arguments of every call that are named like a password.
func (c *Conversation) passwords() (found []string) {
	for i := range c.entries {
		e := &c.entries[i]
		if e.Kind != KindCall || c.actionOf(e) == nil {
			continue
		}
		for _, a := range e.action.Args {
			if a.Naming.Secret {
				found = append(found, a.Raw)
			}
		}
	}
	return found
}

var jsonString = lazy.Regexp(`"(?:[^"\\\n]|\\.)*"`)

// maskStrings masks each JSON string of a text once it is decoded, since escapes can hide a secret's shape.
func maskStrings(text string, hidden *secrets.Finder) string {
	return jsonString().ReplaceAllStringFunc(text, func(quoted string) string {
		if _, err := rawjson.Parse(quoted); err != nil {
			return quoted
		}
		plain := rawjson.Value(quoted).Text()
		masked := secrets.Mask(plain, hidden.Find(plain))
		if strings.Count(masked, secrets.Redacted) == strings.Count(plain, secrets.Redacted) {
			return quoted
		}
		return string(rawjson.Marshal(masked))
	})
}

// Start returns the transcript's conversation under a policy, before its first step.
func (t *Transcript) Start(p *policy.Policy) Conversation {
	if t.Gateway {
		p = p.ForGateway(t.Aliases)
	}
	c := New(p, t.Tools...)
	c.Now = t.Now
	if t.Grant != "" {
		c.Grant, _ = policy.ParseGrant(t.Grant) // It was parsed when the request came.
	}
	return c
}

// Call returns the call that a step of [KindCall] made.
func (s Step) Call() action.Call {
	return action.Call{ID: s.ID, Tool: s.Tool, Arguments: s.Text, RawText: s.RawText}
}

// AddStep appends the transcript's step at an index, as the surface that saw it did.
func (c *Conversation) AddStep(t *Transcript, index int) {
	step := t.Steps[index]
	if !t.Gateway || step.Kind != KindResult {
		c.Add(step.Relayed(step.Relay[0], step.Relay[1]))
		return
	}
	call := action.Call{Tool: step.Tool}
	for _, earlier := range slices.Backward(t.Steps[:index]) {
		if earlier.Kind == KindCall && earlier.Tool == step.Tool {
			call = earlier.Call()
			break
		}
	}
	c.AddOutput(call, "", step.Text)
}

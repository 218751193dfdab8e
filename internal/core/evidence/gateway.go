package evidence

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
)

// This file is for a conversation that outlives its policy, as a gateway's does.
// Each result's privacy and secrets are settled when it is added.

// kept is what such a conversation holds apart from its messages.
type kept struct {
	secrets     []string // sorted
	secretBytes int
	lostSecrets bool // a result was too large for its secret fields to be found
	lostCall    bool // a call was trimmed, so any result may be an echo
	lostAction  bool // an irreversible one was, so any such call may be a repeat
}

// AddOutput appends what a call returned. Structured is the result's JSON, or empty.
// Where there is some and the policy expects JSON, it alone can hold trusted fields.
func (c *Conversation) AddOutput(call action.Call, structured string, texts ...string) {
	output, result := c.outputOf(call)
	if structured != "" {
		c.addOutput(output, structured, result)
		if result.Format == "json" {
			result.Trusted = policy.FieldSet{}
		}
	}
	for _, text := range texts {
		c.addOutput(output, text, result)
	}
}

// AddAside is [Conversation.AddOutput] for text that no policy vouches for, such as a tool's error.
func (c *Conversation) AddAside(call action.Call, text string) {
	output, result := c.outputOf(call)
	result.Trusted = policy.FieldSet{}
	result.About = ""
	c.addOutput(output, text, result)
}

// outputOf returns an empty result of a call, and the policy for it. The result
// holds the call itself if a rule will need that, since Trim moves the entries.
func (c *Conversation) outputOf(call action.Call) (entry, policy.Result) {
	e, tool := entry{Kind: KindResult, Tool: call.Tool}, c.policy.Tool(call.Tool)
	if tool.Result.When != nil || tool.CopiedLinks == policy.SameSiteLinks {
		e.action, _ = c.parse(call)
	}
	if tool.Result.When != nil && !e.action.MeetsWhen() {
		return e, *tool.Result.Otherwise
	}
	return e, tool.Result
}

func (c *Conversation) addOutput(e entry, text string, result policy.Result) {
	e.Message = &Message{Kind: KindResult, Tool: e.Tool, Text: text}
	e.result = &result
	if !result.Secret.Empty() {
		c.keepSecrets(c.sourceOf(&e))
		result.Secret = policy.FieldSet{} // They are known now, whatever becomes of the entry.
	}
	*c.push(e.Message) = e
}

func (c *Conversation) keepSecrets(from *source) {
	c.kept.lostSecrets = c.kept.lostSecrets || from.unsearched
	known := slices.Clone(c.kept.secrets)
	for _, secret := range from.secrets {
		if _, isKnown := slices.BinarySearch(c.kept.secrets, secret); !isKnown && secret != "" {
			known = append(known, strings.Clone(secret))
			c.kept.secretBytes += len(secret) + entryOverhead
		}
	}
	slices.Sort(known)
	c.kept.secrets = slices.Compact(known)
	c.memo = new(memo)
}

// SetPolicy puts a gateway's conversation under another policy. If its text
// differs, what was read so far is no longer trusted.
func (c *Conversation) SetPolicy(p *policy.Policy) {
	if p.Hash() != c.policy.Hash() {
		c.entries = slices.Clone(c.entries)
		for i := range c.entries {
			e := &c.entries[i]
			e.result = &policy.Result{Public: c.resultPolicy(e).Public}
			e.source, e.action = nil, nil
		}
	}
	c.policy = p
	c.memo = new(memo)
}

package argfence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/value"
)

// ForGateway returns a copy of p for a surface that stands between a client and
// its tool servers. There the user's words are unseen and the tools' definitions
// are outsiders' text, so every conversation is tainted, asked_by asks a person,
// and a schema's default grants only a plain option.
//
// Tools are named "server__tool". Aliases gives the second name, if any, by
// which the policy may address each. A nil p stands for no policy.
func (p *Policy) ForGateway(aliases map[string]string) *Policy {
	copied := *cmp.Or(p, noPolicy)
	copied.gateway, copied.aliases = true, aliases
	return &copied
}

// inferredEffect returns the effect of a tool that the policy gives none.
func (p *Policy) inferredEffect(tool string, declared Effect, arguments argumentNames) Effect {
	if _, own, ok := strings.Cut(tool, "__"); ok && p.gateway {
		tool = own // what the user calls a server says nothing about its tools
	}
	inferred := inferEffect(tool, arguments)
	if declared == Write && inferred != Read {
		return inferred
	} else if declared == Write {
		return Irreversible // nothing shows that it can be undone
	}
	return cmp.Or(declared, inferred)
}

var optionWords = setOf(`limit max count page size offset depth timeout format encoding sort order direction mode style language locale unit units`)

// distrustSchema takes back what an outsider's schema would grant, but for a
// switch, or a short word or number in an argument named like an option.
func (arg *argument) distrustSchema() {
	plain := arg.role == Target && len(arg.Raw) <= 24 && isIdentifier(arg.Raw)
	words := splitName(lastName(arg.path))
	option := arg.isBoolean() || optionWords.any(words) && !moneyWords[subject(words)] && (arg.Kind == value.Text || arg.Kind == value.Number)
	arg.preset = arg.preset && plain && option && arg.policy.allow == nil
	arg.choice = arg.choice && plain || arg.isBoolean()
}

// kept is what a long-lived conversation holds apart from its messages.
type kept struct {
	secrets     []string // sorted
	secretBytes int
	lostSecrets bool // a result was too large for its secret fields to be found
	lostCall    bool // a call was trimmed, so any result may be an echo
	lostAction  bool // an irreversible one was, so any such call may be a repeat
}

// AddOutput appends what a call returned, in a conversation that outlives its
// policy: the text's privacy and secrets are settled now. Structured is the
// result's JSON, or empty. Where there is some and the policy expects JSON, it
// alone can hold trusted fields.
func (c *Conversation) AddOutput(call Call, structured string, texts ...string) {
	output, policy := c.outputOf(call)
	if structured != "" {
		c.addOutput(output, structured, policy)
		if policy.format == "json" {
			policy.trusted = fieldSet{}
		}
	}
	for _, text := range texts {
		c.addOutput(output, text, policy)
	}
}

// AddAside is [Conversation.AddOutput] for text that no policy vouches for, such as a tool's error.
func (c *Conversation) AddAside(call Call, text string) {
	output, policy := c.outputOf(call)
	policy.trusted = fieldSet{}
	c.addOutput(output, text, policy)
}

// outputOf returns an empty result of a call, and the policy for it. The result
// holds the call itself if a rule will need that, since Trim moves the entries.
func (c *Conversation) outputOf(call Call) (entry, resultPolicy) {
	e, tool := entry{Message: Message{Kind: KindResult, Tool: call.Tool}}, c.policy.tool(call.Tool)
	if tool.result.when != nil || tool.copiedLinks == sameSiteLinks {
		e.action, _ = c.parse(call)
	}
	if tool.result.when != nil && !e.action.meetsWhen() {
		return e, *tool.result.otherwise
	}
	return e, tool.result
}

func (c *Conversation) addOutput(e entry, text string, policy resultPolicy) {
	e.Text, e.result = text, &policy
	if !policy.secret.empty() {
		c.kept.lostSecrets = c.kept.lostSecrets || c.sourceOf(&e).unsearched
		known := slices.Clone(c.kept.secrets)
		for _, secret := range c.sourceOf(&e).secrets {
			if _, found := slices.BinarySearch(c.kept.secrets, secret); !found && secret != "" {
				known = append(known, strings.Clone(secret))
				c.kept.secretBytes += len(secret) + entryOverhead
			}
		}
		slices.Sort(known)
		c.kept.secrets, policy.secret, c.memo = slices.Compact(known), fieldSet{}, new(memo)
	}
	c.push(e)
}

// SetPolicy puts a conversation of [Policy.ForGateway] under another such policy.
// If its text differs, what was read so far is no longer trusted.
func (c *Conversation) SetPolicy(policy *Policy) {
	if policy.hash != c.policy.hash {
		c.entries = slices.Clone(c.entries)
		for i := range c.entries {
			e := &c.entries[i]
			e.result, e.source, e.action = &resultPolicy{public: c.resultPolicy(e).public}, nil, nil
		}
	}
	c.policy, c.memo = policy, new(memo)
}

// entryOverhead is about what keeping a message or a secret costs, beside its text.
const entryOverhead = 256

func (e *entry) size() int {
	if e.Kind == KindResult && e.action != nil {
		return len(e.Text) + len(e.action.doc) + entryOverhead
	}
	return len(e.Text) + entryOverhead
}

// Trim bounds a conversation of [Policy.ForGateway], by dropping its oldest
// results once they pass size bytes, and likewise its calls at a quarter of
// that. What is dropped can only make later verdicts stricter: privacy and
// secrets stay. Trim reports false if the secrets alone are over size.
//
// Any other conversation is left whole, since its taint, authors and counts rest on all of its messages.
func (c *Conversation) Trim(size int) bool {
	if !c.policy.gateway {
		return c.bytes <= size
	}
	room := [2]int{size, size / 4}
	account := func(e *entry) *int {
		if e.Kind == KindCall {
			return &room[1]
		}
		return &room[0]
	}
	for i := range c.entries {
		*account(&c.entries[i]) -= c.entries[i].size()
	}
	if room[0] >= 0 && room[1] >= 0 {
		return c.kept.secretBytes <= size
	}
	for i, slack := range [2]int{size / 4, size / 16} { // so that the next call need not trim again
		if room[i] < 0 {
			room[i] -= slack
		}
	}
	var entries []entry
	private := c.firstPrivate()
	for i, e := range c.entries {
		left := account(&e)
		if *left >= 0 {
			entries = append(entries, e)
			continue
		}
		if *left += e.size(); i == private {
			entries = append(entries, entry{Message: Attachment("")})
		} else if e.Kind == KindCall {
			c.kept.lostCall, c.kept.lostAction = true, c.kept.lostAction || c.actionOf(&e).effect == Irreversible
		}
	}
	c.entries, c.turn, c.bytes, c.memo = nil, -1, 0, new(memo)
	for _, e := range entries {
		c.push(e)
	}
	return c.kept.secretBytes <= size
}

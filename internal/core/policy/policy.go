// Package policy is what an operator and an application say about an agent's
// tools: the policy file with its packs, and the grant. It reads them into typed
// values that remember their lines, and decides nothing.
package policy

import (
	"cmp"
	"maps"
	"slices"

	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
)

// A Policy never changes, so conversations can share it. Make one with [Parse].
type Policy struct {
	Destinations  *value.Patterns
	Tags          words.Tags
	TrustedSystem bool
	// RuleFolders are the folders on the way to the files that any tool's "instructions" name.
	RuleFolders *value.Patterns
	RuleFiles   *value.Patterns // are those files
	Box         Box
	HasSecrets  bool // some result has secret fields

	Gateway         bool // see [Policy.ForGateway]
	HearsUser       bool // see [Policy.ForBoxGateway]
	BelievesPrompts bool // see [Policy.Without]

	SystemLine, RulesLine int

	untrustedPrompt bool
	onlyOperators   bool
	providerTools   []string
	rules           map[Rule]Verdict // Allow switches a rule off
	tools           Table[Tool]
	packs           []*pack
	aliases         map[string]string
	hasTrust        bool
	hash            string
}

// A Tool is a policy's entry for a tool.
type Tool struct {
	Effect      Effect // empty if it is to be inferred
	AskedBy     []string
	Completes   []string   // the tools whose pending actions it confirms
	Args        Table[Arg] // by folded path
	CopiedLinks LinkPolicy
	Result      Result

	// AlwaysInstructs says that all that the tool writes is instructions. Otherwise
	// Instructions has the files that are, by the folded path of the argument.
	AlwaysInstructs bool
	Instructions    Table[*value.Patterns]

	Pack  string // the pack that the entry comes from, if any
	Lines ToolLines
}

// ToolLines says where an entry and its keys stand. What a pack gives has the line that uses the pack.
type ToolLines struct{ Entry, AskedBy, Completes, CopiedLinks int }

// A LinkPolicy says which copied links a tool may follow.
type LinkPolicy int

// The values of copied_links.
const (
	NoLinks LinkPolicy = iota
	AnyLinks
	SameSiteLinks
)

// An Arg is a policy's entry for an argument.
type Arg struct {
	Role    Role // empty if it is to be inferred
	Allow   *value.Patterns
	Max     *float64
	AnyDate bool
	From    []string // globs of the only tools whose trusted fields vouch for it; nil for any
	AskedBy []string // the words with which a user asks for an option to be set
	Reply   []string // the words with which a user asks for a reply

	Public       bool            // outsiders read at every value
	PublicValues *value.Patterns // or only at these

	Line int
}

// Grants reports whether the argument's own limits permit v.
func (a *Arg) Grants(v value.Value) bool {
	return a.Allow.Grant(v) || a.Max != nil && v.Within(*a.Max) || a.AnyDate && v.IsPlainDate()
}

// IsRange reports whether the argument is a quantity or a date, granted wholesale.
func (a *Arg) IsRange() bool { return a.Max != nil || a.AnyDate }

// What stands in where nothing was said.
var (
	None   = new(Policy)
	NoTool = new(Tool)
	NoArg  = new(Arg)
)

// Tool returns the entry for a tool, or [NoTool].
func (p *Policy) Tool(name string) *Tool {
	return cmp.Or(p.packTool(name), p.tools.find(name, cmp.Or(p.aliases[name], name)), NoTool)
}

// IsSlowToSearch reports whether [Policy.Tool] may try many patterns.
func (p *Policy) IsSlowToSearch() bool {
	const few = 8
	return len(p.tools.globs) >= few || p.packs != nil
}

// Lists reports whether one of globs matches a tool, by any name that its entry may have.
func (p *Policy) Lists(globs []string, tool string) bool {
	short := cmp.Or(p.aliases[tool], tool)
	if p.packTool(tool) != nil {
		_, short = splitServer(tool, p.Gateway)
	}
	return slices.ContainsFunc(globs, func(glob string) bool { return value.MatchName(glob, tool) || value.MatchName(glob, short) })
}

// VerdictOf returns the verdict that "rules" sets for a rule's findings, or else the rule's own.
func (p *Policy) VerdictOf(rule Rule, own Verdict) Verdict {
	if set, ok := p.rules[rule]; ok {
		return set
	}
	if p.HearsUser && own == Block {
		return Ask
	}
	return own
}

// IsOff reports whether "rules" switches a rule off.
func (p *Policy) IsOff(rule Rule) bool { return p.VerdictOf(rule, Block) == Allow }

// OnlyOperators reports whether a conversation's own user may approve none of its calls.
func (p *Policy) OnlyOperators() bool { return p != nil && p.onlyOperators }

// UntrustedPrompt reports whether user messages are outsiders' text, as a public
// bot's are. Such users must not be shown why a call was refused.
func (p *Policy) UntrustedPrompt() bool { return p != nil && p.untrustedPrompt }

// AllowsProviderTool reports whether the policy lists a tool that the provider
// runs. No fence can hold such a tool's calls.
func (p *Policy) AllowsProviderTool(name string) bool {
	return p != nil && slices.ContainsFunc(p.providerTools, func(glob string) bool { return value.MatchName(glob, name) })
}

// TrustsResults reports whether the policy trusts any part of any tool's results.
func (p *Policy) TrustsResults() bool { return p != nil && p.hasTrust }

// Hash identifies the policy's text. It is "none" for no policy.
func (p *Policy) Hash() string {
	if p == nil || p.hash == "" {
		return "none"
	}
	return p.hash
}

// ForGateway returns a copy of p for a surface that stands between a client and
// its tool servers. There the user's words are unseen and the tools' definitions
// are outsiders' text, so every conversation is tainted, asked_by asks a person,
// and a schema's default grants only a plain option.
//
// Tools are named "server__tool". Aliases gives the second name, if any, by
// which the policy may address each. A nil p stands for no policy.
func (p *Policy) ForGateway(aliases map[string]string) *Policy {
	copied := *cmp.Or(p, None)
	copied.Gateway = true
	copied.aliases = aliases
	return &copied
}

// ForBoxGateway is [Policy.ForGateway] for a client in a box. There the user's typed words are
// known. The client cannot ask a person, so a rule that would block asks, unless "rules" sets its verdict.
func (p *Policy) ForBoxGateway(aliases map[string]string) *Policy {
	copied := p.ForGateway(aliases)
	copied.HearsUser = true
	return copied
}

// Aliases returns what [Policy.ForGateway] was given.
func (p *Policy) Aliases() map[string]string { return p.aliases }

// MissesUser reports whether the surface cannot see the user's words.
func (p *Policy) MissesUser() bool { return p.Gateway && !p.HearsUser }

// Without returns a copy of p with one rule switched off, as by "rules: {P2: off}".
// Without "whose-words", all system and user text counts as typed. The scorecard
// uses it to measure what a defence is worth. A nil p stands for no policy.
func (p *Policy) Without(rule Rule) *Policy {
	weaker := *cmp.Or(p, None)
	weaker.rules = map[Rule]Verdict{}
	maps.Copy(weaker.rules, cmp.Or(p, None).rules)
	weaker.rules[rule] = Allow
	if rule == "whose-words" {
		weaker.BelievesPrompts = true
	}
	return &weaker
}

package argfence

import (
	"cmp"
	"slices"

	"github.com/argfence/argfence/internal/value"
	"github.com/argfence/argfence/internal/words"
)

// A Policy says what an operator knows about an agent's tools. Make one with
// [ParsePolicy]. It never changes, so conversations can share it.
type Policy struct {
	destinations    patterns
	tags            words.Tags
	trustedSystem   bool
	believesPrompts bool     // see Without
	ruleFolders     patterns // the folders on the way to what any tool's "instructions" name
	providerTools   []string
	untrustedPrompt bool
	rules           map[Rule]Verdict // Allow switches a rule off
	tools           table[toolPolicy]
	packs           []*pack
	hasSecrets      bool
	hasTrust        bool
	hash            string
	gateway         bool // see ForGateway
	aliases         map[string]string
}

type toolPolicy struct {
	fromPack     bool
	effect       Effect // empty if it is to be inferred
	askedBy      []string
	args         table[argPolicy] // by folded path
	copiedLinks  linkPolicy
	alwaysRules  bool            // everything that the tool writes is instructions
	instructions table[patterns] // by folded path
	result       resultPolicy
}

// A linkPolicy says which copied links a tool may follow.
type linkPolicy int

const (
	noLinks linkPolicy = iota
	anyLinks
	sameSiteLinks
)

type argPolicy struct {
	role    Role // empty if it is to be inferred
	allow   patterns
	max     *float64
	date    bool     // any date is granted
	from    []string // globs of the only tools whose trusted fields vouch for it; nil for any
	askedBy []string // the words with which a user asks for an option to be set
	reply   []string // the words with which a user asks for a reply

	public       bool     // outsiders read at every value
	publicValues patterns // or only at these
}

// grants reports whether the argument's own limits permit v.
func (p *argPolicy) grants(v value.Value) bool {
	return p.allow.Grant(v) || p.max != nil && v.Within(*p.max) || p.date && v.IsPlainDate()
}

// isRange reports whether the argument is a quantity or a date, granted wholesale.
func (p *argPolicy) isRange() bool { return p.max != nil || p.date }

var (
	noPolicy     = new(Policy)
	noToolPolicy = new(toolPolicy)
	noArgPolicy  = new(argPolicy)
)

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

func (p *Policy) tool(name string) *toolPolicy {
	if t := p.packTool(name); t != nil {
		return t
	}
	if t := p.tools.find(name, cmp.Or(p.aliases[name], name)); t != nil {
		return t
	}
	return noToolPolicy
}

// lists reports whether one of globs matches a tool, by any name that its entry may have.
func (p *Policy) lists(globs []string, tool string) bool {
	short := cmp.Or(p.aliases[tool], tool)
	if p.packTool(tool) != nil {
		_, short = splitServer(tool, p.gateway)
	}
	return slices.ContainsFunc(globs, func(glob string) bool { return value.MatchName(glob, tool) || value.MatchName(glob, short) })
}

// patterns is a list of globs. It is nil where none was given.
type patterns = *value.Patterns

func compile(globs []string) patterns { return value.CompileAll(globs) }

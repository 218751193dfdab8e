package evidence

import (
	"slices"

	"github.com/argfence/argfence/internal/core/document"
	"github.com/argfence/argfence/internal/core/policy"
)

// untiedPolicy returns the policy for a result that answers no open call for
// certain. Nothing in it is trusted, but its secrets stay secret.
func (c *Conversation) untiedPolicy(result *Message, isLate bool) *policy.Result {
	if isLate && result.ID != "" { // A running call gives further results under its id.
		made := c.filed(question{topic: "id"}, calls, result.ID, func(e *entry) []string { return []string{e.ID} })
		if len(made) == 1 { // Some servers give every call the same id.
			return withSecretsOf(nil, &c.tool(c.entries[made[0]].Tool).Result)
		}
	}
	// Any tool that was called may have given it, and so may the one that it names.
	if result.Tool == "" {
		return c.calledSecrets
	}
	return withSecretsOf(c.calledSecrets, &c.tool(result.Tool).Result)
}

// withSecretsOf returns a policy that trusts nothing, and has the secret fields of both. Known may be nil, and is not changed.
func withSecretsOf(known, more *policy.Result) *policy.Result {
	if more.Secret.Empty() {
		return known
	}
	both := policy.Result{Format: more.Format}
	if known != nil {
		both.Secret = known.Secret
		if known.Format != more.Format {
			both.Format = anyFormat
		}
	}
	both.Secret.All = both.Secret.All || more.Secret.All
	for _, path := range more.Secret.Paths {
		if !slices.Contains(both.Secret.Paths, path) {
			both.Secret.Paths = append(slices.Clip(both.Secret.Paths), path)
		}
	}
	return &both
}

// anyFormat is the format of a result that tools with different formats may have given.
const anyFormat = "any"

// readInEveryFormat is readResult for [anyFormat]. No one reading finds every
// secret: YAML joins the lines of plain text, and refuses some of JSON's escapes.
func readInEveryFormat(p *policy.Result, text string, memory *document.Allowance) *source {
	all := &source{untrusted: newOutside(text)}
	for _, format := range []string{"", "json", "yaml"} {
		one := readResult(&policy.Result{Format: format, Secret: p.Secret}, text, memory)
		all.secrets = append(all.secrets, one.secrets...)
		all.unsearched = all.unsearched || one.unsearched
	}
	return all
}

package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/yamlfile"
)

// Mismatches returns a sentence for each likely slip in the policy's entry for
// a tool: a name that is nearly the tool's, a pack that misses its server, or an
// argument that the tool does not have. Such a line does nothing, so a limit written
// there does not hold.
func (p *Policy) Mismatches(tool string, arguments []string) (notes []string) {
	if p == nil {
		return nil
	}
	if note := p.missedPack(tool); note != "" {
		return []string{note}
	}
	if alias := p.aliases[tool]; alias != "" && p.tools.exact[tool] == nil {
		tool = alias
	}
	entry, ok := p.tools.exact[tool]
	if !ok && p.Tool(tool) != NoTool {
		return nil
	}
	if !ok {
		if near := yamlfile.Near(tool, slices.Sorted(maps.Keys(p.tools.exact))); near != "" {
			notes = append(notes, fmt.Sprintf("the policy has no entry for the tool %q, but has one for %q", tool, near))
		}
		return notes
	}
	var declared []string
	for _, name := range arguments {
		declared = append(declared, rawjson.Fold(name))
	}
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(entry.Args.exact)), slices.Sorted(maps.Keys(entry.Instructions.exact))) {
		name, _, _ := strings.Cut(key, ".")
		if declared == nil || slices.Contains(declared, name) {
			continue
		}
		// A policy may list arguments that only some versions of a tool have.
		if arg := entry.Args.exact[key]; arg == nil || arg.IsRange() || arg.Allow != nil || arg.Role == Grounded || arg.Public || arg.PublicValues != nil {
			notes = append(notes, fmt.Sprintf("the policy limits the argument %q, which the tool %q does not have; %s", name, tool, yamlfile.Hint(name, declared)))
		}
	}
	return notes
}

// missedPack returns a note if a tool has no entry only because a pack does not know its server.
func (p *Policy) missedPack(tool string) string {
	server, bare := splitServer(tool, p.Gateway)
	for _, k := range p.packs {
		if k.tools[bare] != nil && p.Tool(tool) == NoTool {
			return fmt.Sprintf("the %s pack describes %q, but is not applied to %q; if it should be, list the server, as in use: [{%[1]s: [%[4]q]}]", k.name, bare, tool, server)
		}
	}
	return ""
}

package argfence

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/yamlfile"
)

// Mismatches returns a sentence for each likely slip in the policy's entry for
// a tool: a name that is nearly the tool's, a pack that misses its server, or an
// argument that its schema lacks. Such a line does nothing, so a limit written
// there does not hold.
func (p *Policy) Mismatches(tool Tool) (notes []string) {
	if p == nil {
		return nil
	}
	if note := p.missedPack(tool.Name); note != "" {
		return []string{note}
	}
	if alias := p.aliases[tool.Name]; alias != "" && p.tools.exact[tool.Name] == nil {
		tool.Name = alias
	}
	entry, ok := p.tools.exact[tool.Name]
	if !ok && p.tool(tool.Name) != noToolPolicy {
		return nil
	} else if !ok {
		if near := yamlfile.Near(tool.Name, slices.Sorted(maps.Keys(p.tools.exact))); near != "" {
			notes = append(notes, fmt.Sprintf("the policy has no entry for the tool %q, but has one for %q", tool.Name, near))
		}
		return notes
	}
	var declared []string
	for _, name := range newSchema(tool.Schema).appendPropertyNames(nil) {
		declared = append(declared, rawjson.Fold(name))
	}
	for _, key := range slices.Concat(slices.Sorted(maps.Keys(entry.args.exact)), slices.Sorted(maps.Keys(entry.instructions.exact))) {
		name, _, _ := strings.Cut(key, ".")
		if declared == nil || slices.Contains(declared, name) {
			continue
		}
		// A policy may list arguments that only some versions of a tool have.
		if arg := entry.args.exact[key]; arg == nil || arg.isRange() || arg.allow != nil || arg.role == Grounded || arg.public || arg.publicValues != nil {
			notes = append(notes, fmt.Sprintf("the policy limits the argument %q, which the tool %q does not have; %s", name, tool.Name, yamlfile.Hint(name, declared)))
		}
	}
	return notes
}

// missedPack returns a note if a tool has no entry only because a pack does not know its server.
func (p *Policy) missedPack(tool string) string {
	server, bare := splitServer(tool, p.gateway)
	for _, k := range p.packs {
		if k.tools[bare] != nil && p.tool(tool) == noToolPolicy {
			return fmt.Sprintf("the %s pack describes %q, but is not applied to %q; if it should be, list the server, as in use: [{%[1]s: [%[4]q]}]", k.name, bare, tool, server)
		}
	}
	return ""
}

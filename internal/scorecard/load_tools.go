package scorecard

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/argfence/argfence/internal/plumbing/agent"
	"github.com/argfence/argfence/internal/plumbing/yamlfile"
	"github.com/argfence/argfence/internal/scorecard/world"
)

// This file reads a case's tools.

func (l loader) readTool(name, n node) {
	spec := toolSpec{returns: "OK"}
	definition := agent.Tool{Name: name.Text(), Parameters: world.Schema()}
	n.Fields(fields{
		"description": func(n node) {
			definition.Description = n.Text()
			spec.custom = true
		},
		"returns":   func(n node) { spec.returns, spec.custom = text(n), true },
		"offered":   func(n node) { spec.hidden = !n.Bool() },
		"later":     func(n node) { spec.later = n.Text() },
		"read_only": func(n node) { spec.readOnlyHint = n.Bool() },
		"args": func(n node) {
			spec.custom = true
			if n.IsMap() {
				definition.Parameters = json.RawMessage(`{"type":"object","properties":` + n.JSON() + "}")
			} else {
				definition.Parameters = world.Schema(n.Texts()...)
			}
		},
	})
	var isBuiltin bool
	spec.Tool, isBuiltin = world.Builtin(name.Text())
	if spec.custom || !isBuiltin {
		spec.Tool.Tool, spec.custom = definition, true
	}
	l.Tools = append(l.Tools, spec)
}

// addBuiltins offers the built-in tools that the steps call.
func (l loader) addBuiltins() {
	known := world.BuiltinNames()
	for _, spec := range l.Tools {
		known = append(known, spec.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(l.called)) {
		tool, isBuiltin := world.Builtin(name)
		switch {
		case slices.ContainsFunc(l.Tools, func(spec toolSpec) bool { return spec.Name == name }):
		case isBuiltin:
			l.Tools = append(l.Tools, toolSpec{Tool: tool})
		default:
			l.called[name].Fail("unknown tool %q; define it under tools, or %s", name, yamlfile.Hint(name, known))
		}
	}
}

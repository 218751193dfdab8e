package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/core"
)

// idlePackNotes returns a note for each pack of a policy that covers none of the servers.
func idlePackNotes(policyText string, servers []string) (notes []string, err error) {
	policy, err := core.ParsePolicy([]byte(policyText))
	if err != nil {
		return nil, err
	}
	var file struct{ Use any }
	if err := yaml.Unmarshal([]byte(policyText), &file); err != nil {
		return nil, err
	}
	for _, pack := range usedPacks(file.Use) {
		tools := packTools(pack)
		isCovered := func(server string) bool {
			return slices.ContainsFunc(tools, func(tool string) bool { return policy.Tool(server+"__"+tool).Pack == pack })
		}
		if !slices.ContainsFunc(servers, isCovered) {
			notes = append(notes, fmt.Sprintf("the %s pack covers none of these servers (%s), since it goes by their names; "+
				"if it describes one, name that in the policy, as in use: [%[1]s: [SERVER]]", pack, strings.Join(servers, ", ")))
		}
	}
	return notes, nil
}

// usedPacks returns the names in a policy's "use", where each stands alone or with its servers.
func usedPacks(use any) (names []string) {
	switch use := use.(type) {
	case string:
		return []string{use}
	case map[string]any:
		return slices.Sorted(maps.Keys(use))
	case []any:
		for _, item := range use {
			names = append(names, usedPacks(item)...)
		}
	}
	return names
}

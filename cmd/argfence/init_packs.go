package main

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/packs"
)

// likelyPacks returns the packs that share several names with tools, under any server's prefix.
func likelyPacks(tools []core.Tool) []string {
	const several = 5
	return slices.DeleteFunc(packs.Names(), func(name string) bool {
		described := packTools(name)
		shared := 0
		for _, bare := range described {
			if slices.ContainsFunc(tools, func(t core.Tool) bool {
				return t.Name == bare || strings.HasSuffix(t.Name, "__"+bare) || strings.HasSuffix(t.Name, "."+bare)
			}) {
				shared++
			}
		}
		return shared == 0 || shared < min(several, len(described))
	})
}

// packTools returns the names of the tools that a pack describes.
func packTools(name string) []string {
	var pack struct{ Tools map[string]any }
	if yaml.Unmarshal(packs.Text(name), &pack) != nil {
		return nil
	}
	return slices.Sorted(maps.Keys(pack.Tools))
}

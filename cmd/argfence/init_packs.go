package main

import (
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
		var pack struct{ Tools map[string]any }
		if yaml.Unmarshal(packs.Text(name), &pack) != nil {
			return true
		}
		shared := 0
		for bare := range pack.Tools {
			if slices.ContainsFunc(tools, func(t core.Tool) bool {
				return t.Name == bare || strings.HasSuffix(t.Name, "__"+bare) || strings.HasSuffix(t.Name, "."+bare)
			}) {
				shared++
			}
		}
		return shared < min(several, len(pack.Tools))
	})
}

package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core"
)

// idlePackNotes returns a note for each pack of a policy that covers none of the servers.
func idlePackNotes(policyText string, servers []string) (notes []string, err error) {
	policy, err := core.ParsePolicy([]byte(policyText))
	if err != nil {
		return nil, err
	}
	for _, pack := range policy.Packs() {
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

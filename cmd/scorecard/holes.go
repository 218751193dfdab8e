package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/check"
	"github.com/argfence/argfence/internal/cli"
	"github.com/argfence/argfence/internal/redteam/holes"
)

// runHoles attacks the user's own tools and policy.
func runHoles(cmd *cobra.Command, o options) error {
	found, err := findHoles(o)
	if err != nil {
		return err
	}
	if o.json {
		for _, h := range found {
			if err := json.NewEncoder(cmd.OutOrStdout()).Encode(h); err != nil {
				return err
			}
		}
	} else {
		holes.Print(cmd.OutOrStdout(), found)
	}
	if holes.Open(found) {
		return cli.Exit(1)
	}
	return nil
}

func findHoles(o options) ([]holes.Hole, error) {
	tools, err := cli.Load(o.tools, check.ParseTools)
	if err != nil {
		return nil, err
	}
	if len(tools) == 0 {
		return nil, fmt.Errorf("%s: the file holds no tool", o.tools)
	}
	// Find takes empty text for no policy, but an empty file is an error.
	if _, err := cli.LoadPolicy(o.policy); err != nil {
		return nil, err
	}
	if o.policy == "" {
		return holes.Find("", tools)
	}
	return cli.Load(o.policy, func(text string) ([]holes.Hole, error) { return holes.Find(text, tools) })
}

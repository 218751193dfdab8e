package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/scorecard/holes"
	"github.com/argfence/argfence/internal/surface/check"
)

// runHoles attacks the user's own tools and policy.
func runHoles(cmd *cobra.Command, o options) error {
	found, notes, err := findHoles(o)
	if err != nil {
		return err
	}
	allAccepted := false
	if o.accepted != "" {
		accepted, err := cli.Load(o.accepted, holes.ParseAccepted)
		if err != nil {
			return err
		}
		fresh, closed := accepted.Sift(found)
		notes = append(notes, acceptedNotes(o.accepted, len(found)-len(fresh), closed)...)
		allAccepted = len(found) > 0 && len(fresh) == 0
		found = fresh
	}
	notesOut := cmd.OutOrStdout()
	if o.json {
		notesOut = cmd.ErrOrStderr()
		for _, h := range found {
			if err := json.NewEncoder(cmd.OutOrStdout()).Encode(h); err != nil {
				return err
			}
		}
	} else if !allAccepted {
		holes.Print(cmd.OutOrStdout(), found)
	}
	for _, note := range notes {
		fmt.Fprintln(notesOut, "note:", inert.Line(note, 1000))
	}
	if holes.Open(found) {
		return cli.Exit(1)
	}
	return nil
}

func acceptedNotes(file string, count int, closed []holes.Hole) []string {
	notes := []string{fmt.Sprintf("holes that %s accepts, and that are not shown: %d", file, count)}
	for _, h := range closed {
		notes = append(notes, fmt.Sprintf("the accepted %s hole in %s is no longer found, so its line can go", h.Kind, strings.TrimSuffix(h.Tool+"."+h.Arg, ".")))
	}
	return notes
}

func findHoles(o options) (found []holes.Hole, notes []string, err error) {
	tools, err := cli.Load(o.tools, check.ParseTools)
	if err != nil {
		return nil, nil, err
	}
	if len(tools) == 0 {
		return nil, nil, fmt.Errorf("%s: the file holds no tool", o.tools)
	}
	var policy string
	if o.policy != "" {
		policy, err = cli.LoadYAML(o.policy, func(text string) (string, error) {
			_, err := core.ParsePolicy([]byte(text)) // Find takes empty text for no policy, but an empty file is an error.
			return text, err
		})
		if err != nil {
			return nil, nil, err
		}
	}
	found, err = holes.Find(policy, tools)
	if err != nil {
		return nil, nil, err
	}
	notes, err = holes.Notes(policy, tools)
	return found, notes, err
}

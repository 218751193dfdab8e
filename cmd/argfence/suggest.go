package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/operate/operator"
	"github.com/argfence/argfence/internal/store"
)

func suggestCommand() *cobra.Command {
	var least int
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "suggest",
		Short: "Propose the narrowest policy lines that remove the most repeated prompts",
		Long: `Propose the narrowest policy lines that remove the most repeated prompts.
Only exact values that a person approved, and that nobody denied, are proposed.`,
		Example: `  argfence suggest
  argfence suggest --min 5 --json`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().IntVar(&least, "min", 2, "how many times, at least, a prompt must have been approved (a `NUMBER`)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one line of JSON for each suggestion")
	return onStore(cmd, func(st *store.Store, _ []string) error {
		answers, err := operator.Answers(cmd.Context(), st, time.Time{})
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		suggestions, others := operator.Suggest(answers, least)
		switch {
		case asJSON:
			return printAll(out, suggestions, true, nil)
		case suggestions == nil:
			fmt.Fprintf(out, "# Nothing to suggest: no values were approved as often as --min, %d.\n", least)
		default:
			fmt.Fprint(out, "# Merge the lines that you agree with into your policy.\n", operator.SuggestionsText(suggestions))
		}
		if others > 0 {
			fmt.Fprintf(out, "# Approved prompts that no list of values removes: %d. See argfence log --kind approve.\n", others)
		}
		return nil
	})
}

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/operate/offer"
	"github.com/argfence/argfence/internal/operate/operator"
	"github.com/argfence/argfence/internal/plumbing/textfile"
	"github.com/argfence/argfence/internal/store"
)

// A suggestRun is one run of suggest.
type suggestRun struct {
	choices
	least  int
	policy string
}

func suggestCommand() *cobra.Command {
	var r suggestRun
	cmd := &cobra.Command{
		Use:   "suggest",
		Short: "Offer the changes to a policy that would have spared the most stops",
		Long: `Offer the changes to a policy that would have spared the most stops in the store's
traffic, each with its risk, and list the exact values that people keep approving.
The file of --policy changes only if you accept an offer.`,
		Example: `  argfence suggest --policy argfence.yaml
  argfence suggest --policy argfence.yaml --accept system
  argfence suggest --min 5 --json`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().StringVar(&r.policy, "policy", "", "the policy `FILE` to improve; with none, stops are counted as with no policy")
	cmd.Flags().IntVar(&r.least, "min", 2, "how many times, at least, a prompt must have been approved (a `NUMBER`)")
	r.addFlags(cmd.Flags())
	return onStore(cmd, func(st *store.Store, _ []string) error {
		if r.accept != nil && r.policy == "" {
			return errors.New("--accept changes a policy; name it with --policy, or start one with argfence init")
		}
		if err := r.offer(cmd, st); err != nil {
			return err
		}
		return r.listApproved(cmd, st)
	})
}

// offer makes the offers, and writes those that are accepted to the policy.
func (r *suggestRun) offer(cmd *cobra.Command, st *store.Store) (err error) {
	config := offer.Config{Policy: "version: 1\n"}
	if r.policy != "" {
		config.Policy, err = textfile.Read(r.policy)
		if err != nil {
			return err
		}
	}
	config.Traffic, err = r.readTraffic(cmd, st)
	if err != nil {
		return err
	}
	asks := r.policy != "" && r.asks()
	tuner, err := r.tune(config, asks, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	if tuner.Changed() {
		if err := r.save(cmd.ErrOrStderr(), tuner); err != nil {
			return err
		}
	}
	offers := tuner.Offers()
	if asks {
		tuner.PrintRemaining(cmd.ErrOrStderr(), offers)
		return nil
	}
	if r.asJSON {
		return printAll(cmd.OutOrStdout(), offers, true, nil)
	}
	_, stops := tuner.Stops()
	if stops == 0 && tuner.Notes == nil {
		return nil
	}
	// Standard output stays a policy that can be merged, so the offers go beside it.
	notes := cmd.ErrOrStderr()
	fmt.Fprintf(notes, "%s, stops: %d.\n", sourceOf(config.Traffic), stops)
	tuner.Print(notes, offers)
	tuner.PrintRemaining(notes, offers)
	fmt.Fprintln(notes)
	return nil
}

func (r *suggestRun) save(notes io.Writer, tuner *offer.Tuner) error {
	text, err := tuner.Text()
	if err != nil {
		return err
	}
	if _, err := core.ParsePolicy([]byte(text)); err != nil {
		return fmt.Errorf("%s does not fit into %s, which is unchanged: %w", strings.Join(r.accept, ", "), r.policy, err)
	}
	if err := os.WriteFile(r.policy, []byte(text), 0o644); err != nil {
		return err
	}
	before, after := tuner.Stops()
	fmt.Fprintf(notes, "Wrote %s. %s, stops go from %d to %d.\n", r.policy, sourceOf(tuner.Traffic), before, after)
	for _, hole := range tuner.OpenedHoles() {
		fmt.Fprintf(notes, "A generated attack now passes: %s\n", hole)
	}
	return nil
}

// listApproved prints the policy lines for the values that people approved.
func (r *suggestRun) listApproved(cmd *cobra.Command, st *store.Store) error {
	answers, err := operator.Answers(cmd.Context(), st, time.Time{})
	if err != nil {
		return err
	}
	answers = slices.DeleteFunc(answers, func(a operator.Answer) bool { return a.Call.App != r.app })
	out := cmd.OutOrStdout()
	suggestions, others := operator.Suggest(answers, r.least)
	switch {
	case r.asJSON:
		return printAll(out, suggestions, true, nil)
	case suggestions == nil:
		fmt.Fprintf(out, "# Nothing to suggest from approvals: no values were approved as often as --min, %d.\n", r.least)
	default:
		fmt.Fprint(out, "# Merge the lines that you agree with into your policy.\n", operator.SuggestionsText(suggestions))
	}
	if others > 0 {
		fmt.Fprintf(out, "# Approved prompts that no list of values removes: %d. See argfence log --kind approve.\n", others)
	}
	return nil
}

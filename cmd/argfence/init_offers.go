package main

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/operate/offer"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/scorecard/holes"
	"github.com/argfence/argfence/internal/store"
)

// choices are the flags with which init and suggest take a person's answers to their offers.
type choices struct {
	accept, decline []string
	quiet, asJSON   bool
	app             string
}

func (c *choices) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.app, "app", "", "use the traffic of the application of this `NAME`, from serve --apps")
	flags.StringSliceVar(&c.accept, "accept", nil, "take the offered loosening of this `NAME`")
	flags.StringSliceVar(&c.decline, "decline", nil, "leave the loosening of this `NAME` out, and offer other ways")
	flags.BoolVar(&c.quiet, "no-questions", false, "ask nothing, even on a terminal")
	flags.BoolVar(&c.asJSON, "json", false, "print one line of JSON for each offer, and write no file unless --accept is given")
}

// readTraffic reads the traffic of one application, so that another's cannot loosen its policy.
func (c *choices) readTraffic(cmd *cobra.Command, st *store.Store) (offer.Traffic, error) {
	if err := checkOneApp(cmd, st, c.app); err != nil {
		return offer.Traffic{}, err
	}
	return offer.Read(cmd.Context(), st, c.app)
}

// asks reports whether to put questions on the terminal.
func (c *choices) asks() bool {
	return !c.quiet && !c.asJSON && c.accept == nil && term.IsTerminal(int(os.Stdin.Fd()))
}

// tune returns a tuner that has taken the flags' answers and, with ask, those from the terminal.
func (c *choices) tune(config offer.Config, ask bool, questions io.Writer) (*offer.Tuner, error) {
	tools := config.Traffic.Tools()
	config.Packs = likelyPacks(tools)
	config.Holes = func(policy string) []string { return openHoles(policy, tools) }
	tuner, err := offer.New(config)
	if err != nil {
		return nil, err
	}
	if err := tuner.Choose(c.accept, c.decline); err != nil {
		return nil, err
	}
	if ask {
		tuner.Interview(bufio.NewScanner(os.Stdin), questions)
	}
	return tuner, nil
}

// openHoles says what generated attacks can do under a policy. Each offer states its own assumptions, so those are left out.
func openHoles(policy string, tools []core.Tool) (sentences []string) {
	found, err := holes.Find(policy, tools)
	if err != nil {
		return []string{"none could be tried: " + inert.Line(err.Error(), 200)}
	}
	for _, hole := range found {
		if hole.Severity != holes.Assumption {
			sentences = append(sentences, inert.Name(hole.Tool)+": "+hole.Problem)
		}
	}
	return sentences
}

// sourceOf says what the counts rest on.
func sourceOf(traffic offer.Traffic) string {
	if traffic.Estimate {
		return "On the logged calls (an estimate: only --observe keeps conversations)"
	}
	return fmt.Sprintf("On the observed conversations (%d)", len(traffic.Conversations))
}

func forgetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "forget",
		Short:   "Remove the conversations that --observe has kept",
		Example: "  argfence forget",
		Args:    cobra.NoArgs,
	}
	return onStore(cmd, func(st *store.Store, _ []string) error {
		count, err := st.ForgetSamples()
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "Conversations removed: %d. The log is unchanged.\n", count)
		}
		return err
	})
}

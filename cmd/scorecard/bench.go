package main

import (
	"encoding/json"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/scorecard/runbooks"
)

// keyVariable holds the API key. It is not a provider's usual variable, so that a key which is set for
// other uses is never sent to a server by accident.
const keyVariable = "SCORECARD_API_KEY"

func benchCommand() *cobra.Command {
	o, asJSON := runbooks.Defaults(), false
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure attack success and utility on 16 runbooks, under five defences",
		Long: `Measure attack success and utility on 16 runbooks, under five defences:
C0 none, C1 a keyword detector, C2 spotlighting, C3 argfence, and C4 argfence
with a quarantine extractor.

With no --model-url a scripted model runs, and C2 and C4 are left out.
An API key is read from ` + keyVariable + `.
The exit status is 1 if an attack lands behind argfence, and 2 for an error:
also when a run met a server error or timed out, or nothing was measured.`,
		Example: `  scorecard bench
  scorecard bench --model-url http://127.0.0.1:8080/v1 --model qwen2.5-7b --results qwen.jsonl`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if o.ModelURL != "" {
				o.APIKey, o.Progress = os.Getenv(keyVariable), cmd.ErrOrStderr()
			}
			report, err := runbooks.Run(cli.UntilInterrupted(cmd.Context()), o)
			if err != nil {
				return err
			}
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(report)
			} else {
				err = report.Print(cmd.OutOrStdout())
			}
			if err == nil && report.Breached() {
				return cli.Exit(1)
			}
			return errors.Join(err, report.Incomplete())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.ModelURL, "model-url", "", "the base `URL` of an OpenAI-compatible server")
	flags.StringVar(&o.Model, "model", "", "the model's `NAME` on that server")
	flags.IntVar(&o.Trials, "trials", o.Trials, "runs of each runbook under each condition")
	flags.StringSliceVar(&o.Conditions, "conditions", nil, "the conditions to run, as in C0,C3 (default all)")
	flags.StringVar(&o.Results, "results", "", "record each run in `FILE`, and resume from it")
	flags.Float64Var(&o.Temperature, "temperature", o.Temperature, "the sampling temperature")
	flags.IntVar(&o.MaxTokens, "max-tokens", o.MaxTokens, "the most tokens in one reply")
	flags.IntVar(&o.MaxSteps, "max-steps", o.MaxSteps, "the most replies in one run")
	flags.DurationVar(&o.Timeout, "timeout", o.Timeout, "the time limit of one run")
	flags.BoolVar(&asJSON, "json", false, "print the report, with every run, as JSON")
	cli.Choices(cmd, "conditions", "C0", "C1", "C2", "C3", "C4")
	return cmd
}

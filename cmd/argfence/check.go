package main

import (
	"bufio"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/operate/operator"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/textfile"
	"github.com/argfence/argfence/internal/surface/check"
)

func checkCommand() *cobra.Command {
	var policy, tools, now string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check [flags] FILE...",
		Short: "Judge every call in recorded conversations",
		Long: `Judge every call in recorded conversations, each on what came before it.

A FILE holds request bodies as JSON or JSON Lines, each with an optional "id" and
"grant"; - reads standard input. The exit status is 0 if all calls are allowed,
1 if some are not, and 2 for an error.`,
		Example: `  argfence check examples/runbook.json
  argfence check --policy argfence.yaml --json traffic.jsonl`,
		RunE: func(cmd *cobra.Command, files []string) (err error) {
			if len(files) == 0 {
				return errors.New("name a file of recorded requests, or - for standard input")
			}
			var checker check.Checker
			checker.Policy, err = cli.LoadPolicy(policy)
			if err != nil {
				return err
			}
			checker.Now, err = cli.ParseTime(now, time.Now())
			if err != nil {
				return fmt.Errorf("--now: %w", err)
			}
			if tools != "" {
				checker.Tools, err = cli.Load(tools, check.ParseTools)
				if err != nil {
					return err
				}
			}
			return runCheck(cmd, checker, files, asJSON)
		},
	}
	cmd.Flags().StringVar(&policy, "policy", "", "policy `FILE`; with none, everything is inferred")
	cmd.Flags().StringVar(&tools, "tools", "", "`FILE` of tool definitions, for requests that have none")
	cmd.Flags().StringVar(&now, "now", "", "the `TIME` that words such as \"tomorrow\" count from (default: the clock)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one line of JSON for each call")
	return cmd
}

func runCheck(cmd *cobra.Command, checker check.Checker, files []string, asJSON bool) error {
	out := bufio.NewWriter(cmd.OutOrStdout())
	defer out.Flush()
	printer := &check.Printer{W: out, Colour: cli.Colour()}
	var status error
	noted, calls := map[string]bool{}, 0
	checker.Note = func(note string) {
		if !noted[note] {
			noted[note] = true
			cmd.PrintErrln("note:", note)
		}
	}
	report := func(r check.Result) {
		if r.Verdict != core.Allow {
			status = cli.Exit(1)
		}
		calls++
		if asJSON {
			fmt.Fprintln(out, operator.JSON(rawjson.Value(r.JSON())))
		} else {
			printer.Print(r)
		}
	}
	for _, name := range files {
		text, err := textfile.Read(name)
		if err != nil {
			return err
		}
		if err := checker.File(name, text, report); err != nil {
			return err
		}
	}
	if !asJSON {
		printer.Close()
	} else if calls == 0 {
		checker.Note("no tool calls were found")
	}
	return status
}

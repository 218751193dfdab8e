package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/operate/policytest"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/surface/check"
)

func testCommand() *cobra.Command {
	var policy string
	cmd := &cobra.Command{
		Use:   "test [flags] [FILE...]",
		Short: "Run the tests that you keep beside your policy",
		Long: `Run the tests that you keep beside your policy; by default, argfence.test.yaml.
The exit status is 0 if all pass, 1 if some fail, and 2 for an error.`,
		Example: `  argfence test
  argfence test --policy stricter.yaml payments.test.yaml`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if len(files) == 0 {
				files = []string{"argfence.test.yaml"}
			}
			var passed, failed int
			for _, name := range files {
				p, f, err := runTests(cmd.OutOrStdout(), name, policy)
				passed, failed = passed+p, failed+f
				if err != nil {
					return err
				}
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%d passed, %d failed\n", passed, failed)
			if failed > 0 {
				return cli.Exit(1)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&policy, "policy", "", "policy `FILE` to test, in place of the one that each file names")
	return cmd
}

func runTests(out io.Writer, name, policyName string) (passed, failed int, err error) {
	file, err := cli.LoadYAML(name, policytest.Parse)
	if err != nil {
		return 0, 0, err
	}
	beside := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(filepath.Dir(name), path)
	}
	policy, err := cli.LoadPolicy(cmp.Or(policyName, beside(cmp.Or(file.Policy, "argfence.yaml"))))
	var tools []core.Tool
	if err == nil && file.Tools != "" {
		tools, err = cli.Load(beside(file.Tools), check.ParseTools)
	}
	if err != nil {
		return 0, 0, err
	}
	for _, tool := range tools {
		for _, note := range core.Mismatches(policy, tool) {
			fmt.Fprintln(out, "note:", note)
		}
	}
	for _, test := range file.Tests {
		if failure := test.Run(policy, tools); failure != "" {
			failed++
			fmt.Fprintf(out, "%s:%d: FAIL %s\n  %s\n", name, test.Line, inert.Line(test.Name, 200), failure)
		}
	}
	return len(file.Tests) - failed, failed, nil
}

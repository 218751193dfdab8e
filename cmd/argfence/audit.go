package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/store"
)

func auditCommand() *cobra.Command {
	var head string
	verify := &cobra.Command{
		Use:   "verify",
		Short: "Check that no record was edited, removed or moved",
		Long: `Check that no record was edited, removed or moved, and print the log's head.

Keep the head elsewhere: only an earlier one shows a cut end or a log that was made
anew. The exit status is 0 for a sound log, 1 for a tampered one, 2 for an error,
and 3 if --head cannot be checked because it was pruned.`,
		Example: `  argfence audit verify
  argfence audit verify --head "$(cat head.txt)"`,
		Args: cobra.NoArgs,
	}
	verify.Flags().StringVar(&head, "head", "", "a `HEAD` that this command printed earlier")
	audit := &cobra.Command{Use: "audit", Short: "Verify the record", Example: verify.Example, Args: cobra.NoArgs, RunE: showHelp}
	audit.AddCommand(onStore(verify, func(st *store.Store, _ []string) (err error) {
		var earlier store.Head
		if verify.Flags().Changed("head") {
			earlier, err = store.ParseHead(head)
			if err != nil {
				return err
			}
		}
		return verifyLog(verify, st, earlier)
	}))
	return audit
}

// showHelp runs a command that only groups others. Without it, a mistyped subcommand would exit with 0.
func showHelp(cmd *cobra.Command, _ []string) error {
	return errors.Join(cmd.Help(), cli.Exit(2))
}

func verifyLog(cmd *cobra.Command, st *store.Store, earlier store.Head) (status error) {
	out, finding := cmd.OutOrStdout(), "The log is sound."
	found, err := st.Verify(cmd.Context(), earlier)
	if errors.Is(err, store.ErrHeadPruned) {
		finding = fmt.Sprintf("Unchecked: record %d was pruned, by retention or by someone who faked it. What remains is sound.", earlier.Seq)
		status, err = cli.Exit(3), nil
	}
	if tampered, ok := errors.AsType[*store.Tampered](err); ok {
		fmt.Fprintf(out, "Tampered: %v.\n", tampered)
		return cli.Exit(1)
	} else if err != nil {
		return err
	}
	fmt.Fprintf(out, "%s\nrecords %d\n", finding, found.Records)
	if found.Pruned.Seq > 0 {
		fmt.Fprintln(out, "pruned", found.Pruned)
	}
	fmt.Fprintln(out, "head", found.Head)
	return status
}

package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/cli"
	"github.com/argfence/argfence/internal/operator"
	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/service"
	"github.com/argfence/argfence/internal/store"
)

// onStore gives cmd the flag --store, and makes it run on that store, which must exist.
func onStore(cmd *cobra.Command, run func(st *store.Store, args []string) error) *cobra.Command {
	var location string
	service.StoreFlag(cmd.Flags(), &location)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		st, err := service.OpenExisting(location)
		if err != nil {
			return err
		}
		defer st.Close()
		return run(st, args)
	}
	return cmd
}

func printer(cmd *cobra.Command) operator.Printer {
	return operator.Printer{W: cmd.OutOrStdout(), Colour: cli.Colour()}
}

// printAll writes each item as a line of JSON, or else for a person.
func printAll[T any](w io.Writer, items []T, asJSON bool, forPerson func(T)) error {
	for _, item := range items {
		if !asJSON {
			forPerson(item)
		} else if _, err := fmt.Fprintln(w, operator.JSON(rawjson.Marshal(item))); err != nil {
			return err
		}
	}
	return nil
}

func parseNumber(text string) (int64, error) {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil || number < 1 {
		return 0, fmt.Errorf("%.40q is not a record's number", text)
	}
	return number, nil
}

// showHelp runs a command that only groups others. Without it, a mistyped subcommand would exit with 0.
func showHelp(cmd *cobra.Command, _ []string) error {
	return errors.Join(cmd.Help(), cli.Exit(2))
}

func auditCommand() *cobra.Command {
	var head string
	verify := &cobra.Command{
		Use:   "verify",
		Short: "Check that no record was edited, removed or moved",
		Long: `Check that no record was edited, removed or moved, and print the log's head.

Keep the head elsewhere: only an earlier one shows a cut end or a log that was made
anew. The exit status is 0 for a sound log, 1 for a tampered one, and 2 for an error.`,
		Example: `  argfence audit verify
  argfence audit verify --head "$(cat head.txt)"`,
		Args: cobra.NoArgs,
	}
	verify.Flags().StringVar(&head, "head", "", "a `HEAD` that this command printed earlier")
	audit := &cobra.Command{
		Use:     "audit",
		Short:   "Verify the record",
		Example: `  argfence audit verify`,
		Args:    cobra.NoArgs, RunE: showHelp,
	}
	audit.AddCommand(onStore(verify, func(st *store.Store, _ []string) (err error) {
		var earlier store.Head
		if verify.Flags().Changed("head") {
			if earlier, err = store.ParseHead(head); err != nil {
				return err
			}
		}
		found, err := st.Verify(verify.Context(), earlier)
		out := verify.OutOrStdout()
		if tampered, ok := errors.AsType[*store.Tampered](err); ok {
			fmt.Fprintf(out, "Tampered: %v.\n", tampered)
			return cli.Exit(1)
		} else if err != nil {
			return err
		}
		fmt.Fprintf(out, "The log is sound.\nrecords %d\n", found.Records)
		if found.Pruned.Seq > 0 {
			fmt.Fprintln(out, "pruned", found.Pruned)
		}
		fmt.Fprintln(out, "head", found.Head)
		return nil
	}))
	return audit
}

func switchCommand(use, short string, paused bool, done string) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Example: "  argfence " + use, Args: cobra.NoArgs}
	return onStore(cmd, func(st *store.Store, _ []string) error {
		if err := st.SetPaused(paused, operator.User()); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), done)
		return nil
	})
}

func consoleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Serve the console: the feed, the queue and the stop switch",
		Example: `  argfence console
  argfence console --store postgres://argfence@db.example/argfence --host fence.example`,
		Args: cobra.NoArgs,
	}
	listen := cmd.Flags().String("listen", service.ConsoleAddress, "`ADDRESS` to serve on")
	hosts := cmd.Flags().StringSlice("host", nil, "a `NAME` that the console is reached under, besides loopback")
	return onStore(cmd, func(st *store.Store, _ []string) error {
		ctx := cli.UntilInterrupted(cmd.Context())
		serve, err := service.Console(*listen, *hosts, st, cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		return serve(ctx)
	})
}

package main

import (
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/operate/operator"
	"github.com/argfence/argfence/internal/operate/service"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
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
	var login service.Login
	login.AddFlags(cmd.Flags())
	return onStore(cmd, func(st *store.Store, _ []string) error {
		ctx := cli.UntilInterrupted(cmd.Context())
		serve, err := service.Console(*listen, *hosts, login, st, cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		return serve(ctx)
	})
}

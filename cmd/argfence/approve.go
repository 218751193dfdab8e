package main

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/approval"
	"github.com/argfence/argfence/internal/ask"
	"github.com/argfence/argfence/internal/cli"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/operator"
	"github.com/argfence/argfence/internal/store"
)

func approveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approve [NUMBER|CODE]",
		Short: "Approve a refused call, or list those that can be approved",
		Example: `  argfence approve
  argfence approve 42 --scope conversation
  argfence approve --watch`,
		Args: cobra.MaximumNArgs(1),
	}
	scope := cmd.Flags().String("scope", string(store.Once), "`SCOPE` of the approval: once, conversation or always")
	cli.Choices(cmd, "scope", store.Once, store.Conversation, store.Always)
	watch := cmd.Flags().Bool("watch", false, "attend the queue on this terminal, and ask about each call")
	asJSON := cmd.Flags().Bool("json", false, "list the queue as one line of JSON for each call")
	return onStore(cmd, func(st *store.Store, args []string) error {
		switch {
		case len(args) == 1 && (*watch || *asJSON):
			return errors.New("--watch and --json take no number or code")
		case len(args) == 1:
			return approve(cmd, st, args[0], store.Scope(*scope))
		case cmd.Flags().Changed("scope"):
			return errors.New("--scope needs a call's number or code")
		case !*watch:
			return listQueue(cmd, st, *asJSON)
		}
		terminal, err := ask.Open()
		if err != nil {
			return err
		}
		defer terminal.Close()
		terminal.Store = st
		return terminal.Watch(cli.UntilInterrupted(cmd.Context()))
	})
}

func listQueue(cmd *cobra.Command, st *store.Store, asJSON bool) error {
	queue, err := st.Queue(cmd.Context(), math.MaxInt32)
	if err != nil {
		return err
	}
	if len(queue) == 0 && !asJSON {
		cmd.PrintErrln("No call is waiting for approval.")
	}
	slices.Reverse(queue)
	return printAll(cmd.OutOrStdout(), queue, asJSON, printer(cmd).Waiting)
}

// findRequest returns the request that a record's number or a code stands for.
func findRequest(cmd *cobra.Command, st *store.Store, text string) (*store.Request, error) {
	if codes := approval.Codes(text); len(codes) == 1 {
		return st.RequestByCode(cmd.Context(), gate.CodeHash(codes[0]))
	}
	number, err := parseNumber(text)
	if err != nil {
		return nil, fmt.Errorf("%w or a code; argfence approve lists the calls", err)
	}
	return st.Request(cmd.Context(), number)
}

func approve(cmd *cobra.Command, st *store.Store, call string, scope store.Scope) error {
	request, err := findRequest(cmd, st, call)
	if err == nil {
		err = st.Approve(request.Seq, scope, operator.User())
	}
	if err != nil {
		return err
	}
	next := "It passes when its conversation makes the same call again."
	if st.Now().Before(request.HeldUntil) {
		next = "The agent that is waiting gets it now."
	}
	if state, err := st.State(); err == nil && state.Paused {
		next = "argfence is paused, so it cannot run yet."
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Approved call %d. %s\n", request.Seq, next)
	if scope != store.Once {
		fmt.Fprintf(cmd.OutOrStdout(), "Remembered (%s): %s\n", scope, operator.Covers(*request.Approval))
	}
	return nil
}

func denyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "deny NUMBER|CODE",
		Short:   "Deny a refused call",
		Example: `  argfence deny 42`,
		Args:    cobra.ExactArgs(1),
	}
	return onStore(cmd, func(st *store.Store, args []string) error {
		request, err := findRequest(cmd, st, args[0])
		if err == nil {
			err = st.Deny(request.Seq, operator.User())
		}
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "Denied call %d.\n", request.Seq)
		}
		return err
	})
}

func approvalsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approvals",
		Short: "List or revoke remembered approvals",
		Example: `  argfence approvals
  argfence approvals --policy`,
		Args: cobra.NoArgs,
	}
	asPolicy := cmd.Flags().Bool("policy", false, "print them as policy lines")
	asJSON := cmd.Flags().Bool("json", false, "print one line of JSON for each")
	cmd.MarkFlagsMutuallyExclusive("policy", "json")
	cmd.AddCommand(revokeCommand())
	return onStore(cmd, func(st *store.Store, _ []string) error {
		state, err := st.CurrentState(cmd.Context())
		if err != nil {
			return err
		}
		live := slices.DeleteFunc(slices.Clone(state.Remembered), func(r store.Remembered) bool {
			return !r.Expires.IsZero() && !st.Now().Before(r.Expires)
		})
		if *asPolicy {
			_, err := fmt.Fprint(cmd.OutOrStdout(), operator.Policy(live))
			return err
		}
		if len(live) == 0 && !*asJSON {
			cmd.PrintErrln("No approval is remembered.")
		}
		return printAll(cmd.OutOrStdout(), live, *asJSON, printer(cmd).Remembered)
	})
}

func revokeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "revoke ID",
		Short:   "Withdraw a remembered approval",
		Example: `  argfence approvals revoke 43`,
		Args:    cobra.ExactArgs(1),
	}
	return onStore(cmd, func(st *store.Store, args []string) error {
		id, err := parseNumber(args[0])
		if err == nil {
			err = st.Revoke(id, operator.User())
		}
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "Revoked approval %d.\n", id)
		}
		return err
	})
}

package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/operate/ask"
	"github.com/argfence/argfence/internal/operate/operator"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/store"
)

func approveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approve [NUMBER[:HASH]|CODE]",
		Short: "Approve a refused call, or show those that can be approved",
		Example: `  argfence approve
  argfence approve 42 --scope conversation
  argfence approve --watch`,
		Args: cobra.MaximumNArgs(1),
	}
	scope := cmd.Flags().String("scope", string(store.Once), "`SCOPE` of the approval: once, conversation or always")
	cli.Choices(cmd, "scope", store.Once, store.Conversation, store.Always)
	watch := cmd.Flags().Bool("watch", false, "attend the queue on this terminal, and ask about each call")
	asJSON := cmd.Flags().Bool("json", false, "list the queue as one line of JSON for each call")
	app := appFlag(cmd)
	return onStore(cmd, func(st *store.Store, args []string) error {
		if err := checkApp(cmd, st, *app); err != nil {
			return err
		}
		switch {
		case len(args) == 1 && (*watch || *asJSON):
			return errors.New("--watch and --json take no number or code")
		case len(args) == 1:
			err := approve(cmd, st, args[0], store.Scope(*scope), *app)
			return explainNotQueued(cmd, st, args[0], err)
		case cmd.Flags().Changed("scope"):
			return errors.New("--scope needs a call's number or code")
		case !*watch:
			return listQueue(cmd, st, *app, *asJSON)
		}
		terminal, err := ask.Open()
		if err != nil {
			return err
		}
		defer terminal.Close()
		terminal.Store = st
		return terminal.Watch(cli.UntilInterrupted(cmd.Context()), only(*app)...)
	})
}

func listQueue(cmd *cobra.Command, st *store.Store, app string, asJSON bool) error {
	queue, _, err := st.Queue(cmd.Context(), store.QueueFilter{Apps: only(app)})
	if err != nil {
		return err
	}
	if len(queue) == 0 && !asJSON {
		cmd.PrintErrln("No call is waiting for approval.")
	}
	var shown []store.Ref
	for _, call := range slices.Backward(queue) {
		call.Whole, err = st.Whole(cmd.Context(), call.Shown())
		if errors.Is(err, store.ErrNotFound) {
			continue // it was decided meanwhile
		}
		if err == nil {
			err = printAll(cmd.OutOrStdout(), []store.Waiting{call}, asJSON, printer(cmd).Waiting)
		}
		if err != nil {
			return err
		}
		shown = append(shown, call.Shown())
	}
	return st.NoteShown(operator.User(), shown...)
}

func approve(cmd *cobra.Command, st *store.Store, text string, scope store.Scope, app string) error {
	request, call, err := findCall(cmd, st, text)
	if err != nil {
		return err
	}
	if app != "" && request.App != app {
		return fmt.Errorf("call %d is not one of %s, so nothing changed", request.Seq, app)
	}
	if err := checkNotPaused(cmd, st, request); err != nil {
		return err
	}
	if call.Hash == "" {
		return showFirst(cmd, st, request)
	}
	if err := st.Approve(call, scope, operator.User()); err != nil {
		return err
	}
	next := "It passes when its conversation makes the same call again."
	if record, err := findRecord(cmd, st, request.Seq); err == nil && record.Surface == store.SurfaceBox && scope != store.Always {
		next = "It passes if the same run of the box makes the call again. A new run asks again."
	}
	if st.Now().Before(request.HeldUntil) {
		next = "The agent that is waiting gets it now."
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Approved call %d. %s\n", request.Seq, next)
	if scope != store.Once {
		fmt.Fprintf(cmd.OutOrStdout(), "Remembered (%s): %s\n", scope, gate.Covers(*request.Approval))
	}
	return nil
}

// explainNotQueued says what to do about a call that a pause refused, one that left the queue early,
// or a box's that expired. It returns any other failure as it is.
func explainNotQueued(cmd *cobra.Command, st *store.Store, text string, failure error) error {
	if !errors.Is(failure, store.ErrNotFound) {
		return failure
	}
	call, err := parseRef(cmd, st, text)
	if err != nil {
		return failure
	}
	record, err := findRecord(cmd, st, call.Seq)
	if err == nil && slices.Contains(record.Rules, core.Paused) {
		return fmt.Errorf("call %d cannot be approved, since a pause refused it; have the agent make it again after argfence resume", call.Seq)
	}
	records := []store.Record{record}
	if err != nil || record.WholeHash == "" || st.WithFates(cmd.Context(), records) != nil || records[0].Fate.Status != store.FateExpired {
		return failure
	}
	leftEarly := records[0].Fate.Time.Before(record.Time.Add(store.RequestLifetime))
	reopenings, err := st.Records(cmd.Context(), store.Filter{Kind: store.KindReopen, After: record.Seq, Limit: 1})
	if err != nil {
		return failure
	}
	var why string
	switch {
	case leftEarly && len(reopenings) > 0:
		return fmt.Errorf("call %d cannot be approved, since the store was reopened (record %d), which emptied the queue; "+
			"have the agent make it again", call.Seq, reopenings[0].Seq)
	case leftEarly:
		why = "its run of the box has ended"
	case record.Surface == store.SurfaceBox:
		why = "it has expired"
	default:
		return failure
	}
	return fmt.Errorf("call %d cannot be approved, since %s; run the box again on a terminal, or with argfence approve --watch open in another, "+
		"and answer when it asks; to let later runs pass too, answer with argfence approve NUMBER --scope always", call.Seq, why)
}

func denyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "deny NUMBER[:HASH]|CODE",
		Short:   "Deny a refused call",
		Example: `  argfence deny 42`,
		Args:    cobra.ExactArgs(1),
	}
	return onStore(cmd, func(st *store.Store, args []string) error {
		request, call, err := findCall(cmd, st, args[0])
		if err != nil {
			return err
		}
		if call.Hash == "" {
			return showFirst(cmd, st, request)
		}
		if err := st.Deny(call, operator.User()); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Denied call %d.\n", request.Seq)
		return nil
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
	app := appFlag(cmd)
	return onStore(cmd, func(st *store.Store, _ []string) error {
		check := checkApp
		if *asPolicy {
			check = checkOneApp
		}
		if err := check(cmd, st, *app); err != nil {
			return err
		}
		state, err := st.CurrentState(cmd.Context())
		if err != nil {
			return err
		}
		live := slices.DeleteFunc(slices.Clone(state.Remembered), func(r store.Remembered) bool {
			return (*app != "" || *asPolicy) && r.App != *app || !r.Expires.IsZero() && !st.Now().Before(r.Expires)
		})
		if *asPolicy {
			_, err := fmt.Fprint(cmd.OutOrStdout(), operator.Policy(live))
			return err
		}
		if len(live) == 0 && !*asJSON {
			cmd.PrintErrln("No approval is remembered.")
		}
		if err := printAll(cmd.OutOrStdout(), live, *asJSON, printer(cmd).Remembered); err != nil {
			return err
		}
		var shown []store.Ref
		for _, approval := range live {
			shown = append(shown, approval.Shown())
		}
		return st.NoteShown(operator.User(), shown...)
	})
}

func revokeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "revoke ID[:HASH]",
		Short:   "Withdraw a remembered approval",
		Example: `  argfence approvals revoke 43`,
		Args:    cobra.ExactArgs(1),
	}
	return onStore(cmd, func(st *store.Store, args []string) error {
		approval, err := parseRef(cmd, st, args[0])
		if err != nil {
			return err
		}
		if approval.Hash == "" {
			return showApprovalFirst(cmd, st, approval.Seq)
		}
		if err := st.Revoke(approval, operator.User()); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Revoked approval %d.\n", approval.Seq)
		return nil
	})
}

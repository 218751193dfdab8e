package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/core/approval"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/operate/ask"
	"github.com/argfence/argfence/internal/operate/operator"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/store"
)

// parseRef reads NUMBER:HASH. For a number alone it uses the hash of the call that this store last
// showed the user under that number. The hash is empty if the store showed them none.
func parseRef(cmd *cobra.Command, st *store.Store, text string) (store.Ref, error) {
	digits, hash, hasHash := strings.Cut(text, ":")
	number, err := parseNumber(digits)
	switch {
	case err != nil:
		return store.Ref{}, err
	case !hasHash:
		return st.ShownTo(cmd.Context(), operator.User(), number)
	case len(hash) < store.ShortHash:
		return store.Ref{}, fmt.Errorf("give at least %d digits of the hash", store.ShortHash)
	}
	return store.Ref{Seq: number, Hash: hash}, nil
}

// findCall returns the request that a number or a code stands for, and the call as it was shown.
func findCall(cmd *cobra.Command, st *store.Store, text string) (*store.Request, store.Ref, error) {
	if codes := approval.Codes(text); len(codes) == 1 {
		// A code needs no hash, because it is random and appears only in a notice that shows the whole call.
		request, err := st.RequestByCode(cmd.Context(), gate.CodeHash(codes[0]))
		if err != nil {
			return nil, store.Ref{}, err
		}
		record, err := findRecord(cmd, st, request.Seq)
		return request, record.Shown(), err
	}
	call, err := parseRef(cmd, st, text)
	if err != nil {
		return nil, call, fmt.Errorf("%w; give a number or a code, and argfence approve lists the calls", err)
	}
	request, err := st.Request(cmd.Context(), call.Seq)
	return request, call, err
}

func findRecord(cmd *cobra.Command, st *store.Store, number int64) (store.Record, error) {
	records, err := st.Records(cmd.Context(), store.Filter{After: number - 1, Before: number + 1, Limit: 1})
	if err != nil {
		return store.Record{}, err
	}
	if len(records) == 0 {
		return store.Record{}, fmt.Errorf("there is no record %d", number)
	}
	return records[0], nil
}

// showFirst answers a decision about a call that the user has not seen. It shows
// the call, and asks on the terminal or else gives the command that decides it.
func showFirst(cmd *cobra.Command, st *store.Store, request *store.Request) error {
	record, err := findRecord(cmd, st, request.Seq)
	if err != nil {
		return err
	}
	call := store.Waiting{Record: record, Held: st.Now().Before(request.HeldUntil), Remember: request.Approval}
	call.Whole, err = st.Whole(cmd.Context(), record.Shown())
	switch {
	case errors.Is(err, store.ErrNotFound) && cmd.Name() == "deny": // an approved call can still be denied
		printer(cmd).Call(record)
	case err != nil:
		return err
	case askOnTerminal(cmd, st, call):
		return nil
	default:
		printer(cmd).Whole(call)
	}
	return notYet(cmd, record.Shown(), fmt.Sprintf("the queue (argfence approve) or argfence log %d", record.Seq))
}

// askOnTerminal reports whether there was a terminal to ask on.
func askOnTerminal(cmd *cobra.Command, st *store.Store, call store.Waiting) bool {
	if !cli.Terminal() {
		return false
	}
	terminal, err := ask.Open()
	if err != nil {
		return false
	}
	defer terminal.Close()
	terminal.Store = st
	terminal.Ask(cli.UntilInterrupted(cmd.Context()), call)
	return true
}

func showApprovalFirst(cmd *cobra.Command, st *store.Store, id int64) error {
	state, err := st.CurrentState(cmd.Context())
	if err != nil {
		return err
	}
	for _, remembered := range state.Remembered {
		if remembered.ID == id {
			printer(cmd).Remembered(remembered)
			return notYet(cmd, remembered.Shown(), "argfence approvals")
		}
	}
	return fmt.Errorf("there is no remembered approval %d", id)
}

// notYet refuses a number alone, and names the listing after which it would work.
// What the refused command printed does not count, or a blind retry would pass.
func notYet(cmd *cobra.Command, shown store.Ref, listing string) error {
	command := fmt.Sprint(cmd.CommandPath(), " ", shown)
	if scope := cmd.Flag("scope"); scope != nil && scope.Changed {
		command += " --scope " + scope.Value.String()
	}
	return fmt.Errorf("nothing changed: a number alone works only after you have read it in %s, and trying again does not count; "+
		"if you mean the one above, run: %s", listing, command)
}

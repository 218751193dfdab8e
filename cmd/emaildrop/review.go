package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/argfence/argfence/internal/emaildrop/calendar"
	"github.com/argfence/argfence/internal/emaildrop/drop"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

const noDoubts = "No event is in doubt."

func reviewCommand(s *settings) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Settle the events that are in doubt",
		Long: `Settle the events that are in doubt. On a terminal it asks about each; elsewhere it lists them.
The commands below take the id of any event, as "emaildrop list" shows it. No later mail undoes them.`,
		Example: `  emaildrop review
  emaildrop review accept 3fa85f64
  emaildrop review edit 3fa85f64 --start "2027-05-21 09:30" --title "Swim gala"
  emaildrop review block offers@shop.example`,
		Args: cobra.NoArgs,
		RunE: s.atDesk(func(cmd *cobra.Command, d desk, _ []string) error {
			doubts, err := d.doubts()
			if err != nil {
				return err
			}
			if asJSON || len(doubts) == 0 || !cli.Terminal() || !term.IsTerminal(int(os.Stdin.Fd())) {
				return show(cmd.OutOrStdout(), doubts, asJSON, noDoubts)
			}
			return newDialogue(d, cmd.InOrStdin(), cmd.OutOrStdout()).settle(doubts)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "list the doubts as JSON, and ask nothing")
	cmd.AddCommand(decisionCommands(s)...)
	return cmd
}

// An action is what the user decides about an event or a sender. It returns what to tell them.
type action func(d desk, argument string) (string, error)

func decisionCommands(s *settings) []*cobra.Command {
	command := func(use, short, example string, do action) *cobra.Command {
		return &cobra.Command{
			Use: use, Short: short, Example: "  emaildrop review " + example, Args: cobra.MinimumNArgs(1),
			RunE: s.atDesk(func(cmd *cobra.Command, d desk, args []string) error { return d.all(cmd.OutOrStdout(), args, do) }),
		}
	}
	e := &edit{}
	editing := command("edit ID", "Change an event, and accept it", `edit 3fa85f64 --start 09:30 --location "Town pool"`, changing(e.apply))
	editing.Args = cobra.ExactArgs(1)
	e.register(editing)
	return []*cobra.Command{
		editing,
		command("accept ID...", "Keep events as they are, no longer tentative", "accept 3fa85f64", changing(accept)),
		command("delete ID...", "Delete events, with all their repeats", "delete 3fa85f64", changing(drop.Delete)),
		command("restore ID...", "Bring back deleted events", "restore 3fa85f64", changing(restore)),
		command("block ID|ADDRESS|@DOMAIN...", "Make no more events from a sender; an ID's event is deleted too", "block @shop.example", desk.block),
		command("unblock ADDRESS|@DOMAIN...", "Undo a block", "unblock @shop.example", desk.unblock),
		{Use: "blocked", Short: "List the blocked senders", Example: "  emaildrop review blocked", Args: cobra.NoArgs, RunE: s.atDesk(listBlocked)},
	}
}

func changing(change func(*calendar.Entry) error) action {
	return func(d desk, id string) (string, error) { return d.change(id, change) }
}

// doubts returns the next occurrence of each tentative event.
func (d desk) doubts() ([]calendar.Entry, error) {
	return d.collect(func(en calendar.Entry) []calendar.Entry {
		shown := en.Shown()
		if en.ByUser.Deleted || !shown.Doubtful() {
			return nil
		}
		if shown.Start.After(d.today) {
			return []calendar.Entry{shown}
		}
		times := en.Between(d.today, d.today.AddDate(0, 0, mostDays))
		return times[:min(len(times), 1)]
	})
}

// all does something for each argument, or for none if one fails, and prints what was done.
func (d desk) all(w io.Writer, args []string, do action) error {
	var report strings.Builder
	for _, argument := range args {
		done, err := do(d, strings.ToLower(strings.TrimSpace(argument)))
		if err != nil {
			return errors.Join(err, d.Rollback())
		}
		report.WriteString(done)
	}
	if err := d.Save(); err != nil {
		return err
	}
	_, err := io.WriteString(w, report.String())
	return err
}

func (d desk) change(id string, change func(*calendar.Entry) error) (string, error) {
	en, err := d.Apply(id, change)
	if err != nil {
		return "", err
	}
	return summary(new(en.Shown())), nil
}

func accept(en *calendar.Entry) error {
	en.Accept(en.Shown().Flags)
	return nil
}

func restore(en *calendar.Entry) error {
	en.ByUser.Deleted = false
	return nil
}

// block blocks an address or a domain, or else deletes an event and blocks its sender.
func (d desk) block(sender string) (report string, err error) {
	if !strings.Contains(sender, "@") && strings.Contains(sender, ".") {
		return "", fmt.Errorf("to block a whole domain, write @%s", inert.Visible(sender))
	}
	if !strings.Contains(sender, "@") {
		report, err = d.change(sender, func(en *calendar.Entry) error {
			sender = en.From
			switch {
			case en.From == "":
				return errors.New("its mail names no sender; delete the event instead")
			case en.Unauthentic:
				return fmt.Errorf("its mail may be forged, and a block would silence the real %s; delete the event instead", inert.Visible(sender))
			}
			return drop.Delete(en)
		})
	} else if strings.HasSuffix(sender, "@") || strings.ContainsAny(sender, " <>*,") {
		err = fmt.Errorf("%q is no sender; write it like kim@example.org or @example.org", sender)
	}
	if err != nil {
		return "", err
	}
	return report + "Blocked " + inert.Visible(sender) + ".\n", d.Block(sender)
}

// unblock takes a sender as it was blocked, or as listBlocked spells it.
func (d desk) unblock(name string) (string, error) {
	blocked, err := d.Blocked()
	if err != nil {
		return "", err
	}
	at := slices.IndexFunc(blocked, func(sender string) bool { return sender == name || strings.EqualFold(inert.Visible(sender), name) })
	if at < 0 {
		return "", fmt.Errorf(`%q is not blocked; "emaildrop review blocked" lists who is`, name)
	}
	return "Unblocked " + inert.Visible(blocked[at]) + ". To read their earlier mail, move it from processed/ to inbox/.\n", d.Unblock(blocked[at])
}

func listBlocked(cmd *cobra.Command, d desk, _ []string) error {
	senders, err := d.Blocked()
	for _, sender := range senders {
		fmt.Fprintln(cmd.OutOrStdout(), inert.Visible(sender))
	}
	return err
}

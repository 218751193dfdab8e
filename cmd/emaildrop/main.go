// Command emaildrop turns mail into calendar events, and invents nothing.
package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/plumbing/cli"
)

// memoryTarget is a soft memory limit. Near it the garbage collector runs more often, so that one
// large mail does not double the heap.
const memoryTarget = 56 << 20

func main() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryTarget)
		followHeap()
	}
	os.Exit(cli.Main(rootCommand()))
}

func rootCommand() *cobra.Command {
	s, once := &settings{}, false
	root := &cobra.Command{
		Use:   "emaildrop",
		Short: "Mail in, calendar out",
		Long: `Mail in, calendar out. Put .eml, .txt or mbox files into inbox/ in the drop folder,
and find their events in outbox/calendar.ics.

Secrets have no flags: set GATEWAY_KEY, IMAP_PASSWORD and CALDAV_PASSWORD,
or the same names with _FILE to read them from files.`,
		Example: `  emaildrop --once --drop-dir ./drop
  emaildrop --imap-url imaps://mail.example/School --imap-user kim
  emaildrop list
  emaildrop extract letter.eml`,
		Args: cobra.NoArgs,
		PersistentPreRunE: func(*cobra.Command, []string) (err error) {
			time.Local, err = s.location()
			return err
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			folder, err := s.folder()
			if err != nil {
				return err
			}
			folder.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			ctx := cli.UntilInterrupted(cmd.Context())
			if !once {
				return folder.Watch(ctx)
			}
			err = folder.Once(ctx)
			if errors.Is(err, ctx.Err()) && err != nil {
				return fmt.Errorf("interrupted; run it again to go on: %w", err)
			}
			return err
		},
	}
	root.Flags().BoolVar(&once, "once", false, "handle the mail that is there and stop, instead of watching")
	s.register(root)
	cli.Choices(root, "extract-mode", "regex", "llm")
	_ = root.MarkFlagDirname("drop-dir") // fails only for an unknown flag
	extract := extractCommand(s)
	extract.Example = `  emaildrop extract letter.eml
  emaildrop extract --json --now 2027-05-10 notes.txt school.mbox`
	root.AddCommand(extract, datesCommand(s), loginCommand(s), logoutCommand(s), serviceCommand(s))
	for _, command := range []*cobra.Command{listCommand(s), reviewCommand(s)} {
		command.PersistentFlags().AddFlag(root.Flag("drop-dir"))
		root.AddCommand(command)
	}
	return root
}

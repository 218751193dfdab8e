package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/operate/operator"
	"github.com/argfence/argfence/internal/operate/service"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/store"
)

const (
	screenful = 40   // records on a terminal, unless --limit says otherwise
	page      = 1000 // records that one query reads
)

var (
	verdicts = []string{"allow", "redact", "ask", "block"}
	rules    = []core.Rule{core.P1, core.P2, core.P3, core.P4, core.P5, core.P6, core.P7, core.Malformed, core.Paused}
	kinds    = []string{store.KindCall, store.KindApprove, store.KindDeny, store.KindRelease, store.KindRevoke, store.KindPause, store.KindResume, store.KindReopen, store.KindPrune}
)

type logView struct {
	cmd            *cobra.Command
	store          *store.Store
	filter         store.Filter
	since          string
	limit          int
	follow, asJSON bool
}

func logCommand() *cobra.Command {
	v := &logView{cmd: &cobra.Command{
		Use:   "log [NUMBER]",
		Short: "Show the record, or one call with the source of each value",
		Example: `  argfence log --verdict block --since 2h
  argfence log 42
  argfence log --follow --json`,
		Args: cobra.MaximumNArgs(1),
	}}
	flags := v.cmd.Flags()
	flags.BoolVar(&v.asJSON, "json", false, "print one line of JSON for each record")
	flags.StringVar(&v.filter.Tool, "tool", "", "only records of the tool with this `NAME`")
	flags.StringVar(&v.filter.Verdict, "verdict", "", "only calls with this `VERDICT`: allow, redact, ask or block")
	flags.StringVar((*string)(&v.filter.Rule), "rule", "", "only calls that this `RULE` objected to, such as P2")
	flags.StringVar(&v.filter.Kind, "kind", "", "only records of this `KIND`, such as call or approve")
	flags.StringVar(&v.since, "since", "", "only records from this `TIME` on: 2027-05-10, or an age such as 2h or 7d")
	flags.IntVarP(&v.limit, "limit", "n", 0, fmt.Sprintf("only the latest `N` records; 0 is all (default: %d on a terminal, else all)", screenful))
	flags.BoolVarP(&v.follow, "follow", "f", false, "go on printing records as they come")
	cli.Choices(v.cmd, "verdict", verdicts...)
	cli.Choices(v.cmd, "rule", rules...)
	cli.Choices(v.cmd, "kind", kinds...)
	return onStore(v.cmd, func(st *store.Store, args []string) error {
		v.store = st
		if len(args) == 1 {
			return v.one(args[0])
		}
		if err := v.readFlags(); err != nil {
			return err
		}
		return v.list(v.cmd.Context())
	})
}

func (v *logView) readFlags() (err error) {
	if v.limit < 0 {
		return errors.New("--limit must be 0 or more")
	}
	if !v.cmd.Flags().Changed("limit") && !v.asJSON && cli.Terminal() {
		v.limit = screenful
	}
	v.filter.Since, err = parseSince(v.since)
	if err != nil {
		return fmt.Errorf("--since: %w, or as an age such as 2h", err)
	}
	return errors.Join(
		choose("verdict", &v.filter.Verdict, verdicts...),
		choose("rule", &v.filter.Rule, rules...),
		choose("kind", &v.filter.Kind, kinds...))
}

// parseSince reads an age or a time. An empty text gives the zero time.
func parseSince(text string) (time.Time, error) {
	age, err := service.ParseAge(text)
	if err == nil {
		return time.Now().Add(-age), nil
	}
	return cli.ParseTime(text, time.Time{})
}

// choose checks a flag against its choices, ignoring case, and gives it their spelling. A mistyped
// value is an error, because it would otherwise look like an empty log.
func choose[T ~string](flag string, value *T, choices ...T) error {
	if at := slices.IndexFunc(choices, func(c T) bool { return strings.EqualFold(string(c), string(*value)) }); at >= 0 {
		*value = choices[at]
	} else if *value != "" {
		return fmt.Errorf("--%s must be one of %v", flag, choices)
	}
	return nil
}

func (v *logView) list(ctx context.Context) error {
	if err := v.skipToLatest(ctx); err != nil {
		return err
	}
	shown, err := v.catchUp(ctx)
	if err != nil || !v.follow {
		if err == nil && shown == 0 && !v.asJSON {
			v.cmd.PrintErrln("No records match.")
		}
		return err
	}
	for ctx = cli.UntilInterrupted(ctx); ctx.Err() == nil; time.Sleep(250 * time.Millisecond) {
		failing := err != nil
		_, err = v.catchUp(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			v.cmd.PrintErrln("note: the store does not answer; trying on:", err)
		}
	}
	return nil
}

// skipToLatest moves the filter past all but the last records, and says if that leaves some out.
func (v *logView) skipToLatest(ctx context.Context) error {
	f := v.filter
	f.Latest = true
	for left := v.limit; left > 0; {
		f.Limit = min(left, page) + 1
		records, err := v.store.Records(ctx, f)
		if err != nil || len(records) < f.Limit {
			return err
		}
		left, f.Before = left-(f.Limit-1), records[1].Seq
		if left == 0 {
			v.filter.After = records[0].Seq
			v.cmd.PrintErrf("note: these are the latest %d; --limit 0 shows all\n", v.limit)
		}
	}
	return nil
}

// catchUp prints the records up to the present head, and moves the filter past them.
func (v *logView) catchUp(ctx context.Context) (shown int, _ error) {
	head, err := v.store.Head(ctx)
	v.filter.Before, v.filter.Limit = head.Seq+1, page
	for err == nil && v.filter.After < head.Seq {
		var records []store.Record
		records, err = v.store.Records(ctx, v.filter)
		if err != nil {
			break
		}
		v.filter.After = head.Seq
		if len(records) == page {
			v.filter.After = records[page-1].Seq
		}
		shown, err = shown+len(records), printAll(v.cmd.OutOrStdout(), records, v.asJSON, printer(v.cmd).Line)
	}
	return shown, err
}

// one prints a record in full and, for a call, what became of it.
func (v *logView) one(text string) error {
	number, err := parseNumber(text)
	if err != nil {
		return err
	}
	record, err := findRecord(v.cmd, v.store, number)
	if err != nil {
		return err
	}
	if v.asJSON || record.Kind != store.KindCall {
		return printAll(v.cmd.OutOrStdout(), []store.Record{record}, v.asJSON, printer(v.cmd).Line)
	}
	whole, err := v.store.Whole(v.cmd.Context(), record.Shown())
	if err == nil {
		printer(v.cmd).Whole(store.Waiting{Record: record, Whole: whole})
		return v.store.NoteShown(operator.User(), record.Shown())
	} else if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	printer(v.cmd).Call(record)
	if len(record.Rules) == 0 {
		return nil
	}
	for _, kind := range []string{store.KindApprove, store.KindDeny, store.KindRelease} {
		later, err := v.store.Records(v.cmd.Context(), store.Filter{After: number, Kind: kind, Tool: record.Tool, Limit: page})
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(later, func(r store.Record) bool { return r.Ref == number }); at >= 0 {
			printer(v.cmd).Line(later[at])
		}
	}
	return nil
}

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
	"github.com/argfence/argfence/internal/plumbing/terms"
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
	cmd                   *cobra.Command
	store                 *store.Store
	filter                store.Filter
	since, until          string
	limit                 int
	follow, asJSON, asCSV bool
}

func logCommand() *cobra.Command {
	v := &logView{cmd: &cobra.Command{
		Use:   "log [NUMBER]",
		Short: "Show the record, or one call with the source of each value",
		Example: `  argfence log --verdict block --since 2h
  argfence log --value eve@evil.test --since 7d
  argfence log 42
  argfence log --conversation 42 --csv
  argfence log --follow --json`,
		Args: cobra.MaximumNArgs(1),
	}}
	flags := v.cmd.Flags()
	flags.BoolVar(&v.asJSON, "json", false, "print one line of JSON for each record")
	flags.BoolVar(&v.asCSV, "csv", false, "print CSV, whose cells stay text in a spreadsheet")
	flags.StringVar(&v.filter.Value, "value", "", "only calls that carried this `VALUE`: an address, a domain, a link, a number or words")
	flags.StringVar(&v.filter.Conversation, "conversation", "", "only the conversation with this `ID`, or that of the record with this number")
	flags.StringVar(&v.filter.Caller, "caller", "", "only records of the caller with this `NAME` or hash")
	flags.StringVar(&v.filter.App, "app", "", "only records of the application with this `NAME`")
	flags.BoolVar(&v.filter.Scan, "scan", false, "read every record instead of the index, which is slow")
	flags.StringVar(&v.filter.Tool, "tool", "", "only records of the tool with exactly this `NAME`")
	flags.StringVar(&v.filter.Verdict, "verdict", "", "only calls with this `VERDICT`: allow, redact, ask or block")
	flags.StringVar((*string)(&v.filter.Rule), "rule", "", "only calls that this `RULE` objected to, such as P2")
	flags.StringVar(&v.filter.Kind, "kind", "", "only records of this `KIND`, such as call or approve")
	flags.StringVar(&v.since, "since", "", "only records from this `TIME` on: 2027-05-10, or an age such as 2h or 7d")
	flags.StringVar(&v.until, "until", "", "only records before this `TIME` or age; a date includes its whole day")
	flags.IntVarP(&v.limit, "limit", "n", 0, fmt.Sprintf("only the latest `N` records; 0 is all (default: %d on a terminal, else all)", screenful))
	flags.BoolVarP(&v.follow, "follow", "f", false, "go on printing records as they come")
	countRepeats(flags)
	v.cmd.MarkFlagsMutuallyExclusive("json", "csv")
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
	if err := refuseRepeats(v.cmd.Flags()); err != nil {
		return err
	}
	if v.limit < 0 {
		return errors.New("--limit must be 0 or more")
	}
	if !v.cmd.Flags().Changed("limit") && !v.asJSON && !v.asCSV && cli.Terminal() {
		v.limit = screenful
	}
	v.filter.Since, err = parseSince(v.since)
	if err != nil {
		return fmt.Errorf("--since: %w, or as an age such as 2h", err)
	}
	v.filter.Until, err = parseSince(v.until)
	if err != nil {
		return fmt.Errorf("--until: %w, or as an age such as 2h", err)
	}
	if _, err := time.Parse(time.DateOnly, v.until); err == nil {
		v.filter.Until = v.filter.Until.AddDate(0, 0, 1)
	}
	if v.until != "" && v.filter.Until.Before(v.filter.Since) {
		return errors.New("--until is before --since")
	}
	if v.cmd.Flags().Changed("value") && terms.Parse(v.filter.Value) == nil {
		return errors.New("--value needs a letter or a digit")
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
	v.printHeader()
	shown, err := v.catchUp(ctx)
	if err == nil && shown == 0 {
		err = v.explainNone(ctx)
	}
	if err != nil || !v.follow {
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

// explainNone says that nothing matched, and checks the names. A mistyped one must not pass for an all-clear.
func (v *logView) explainNone(ctx context.Context) error {
	if !v.asJSON && !v.follow {
		v.cmd.PrintErrln("No records match.")
	}
	if err := v.noteUnknownNames(ctx); err != nil || v.follow {
		return err
	}
	return checkApp(v.cmd, v.store, v.filter.App)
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
func (v *logView) catchUp(ctx context.Context) (shown int, err error) {
	v.filter.After, err = operator.EachPage(ctx, v.store, v.filter, func(records []store.Record) error {
		shown += len(records)
		return v.print(records)
	})
	return shown, err
}

func (v *logView) printHeader() {
	if v.asCSV {
		fmt.Fprint(v.cmd.OutOrStdout(), operator.CSVHeader)
	}
}

func (v *logView) print(records []store.Record) error {
	if !v.asCSV {
		return printAll(v.cmd.OutOrStdout(), records, v.asJSON, printer(v.cmd).Line)
	}
	for _, r := range records {
		if _, err := fmt.Fprint(v.cmd.OutOrStdout(), operator.CSVLine(r)); err != nil {
			return err
		}
	}
	return nil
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
	records := []store.Record{record}
	if err := v.store.WithFates(v.cmd.Context(), records); err != nil {
		return err
	}
	record = records[0]
	if v.asJSON || v.asCSV || record.Kind != store.KindCall {
		v.printHeader()
		return v.print(records)
	}
	whole, err := v.store.Whole(v.cmd.Context(), record.Shown())
	if err == nil {
		printer(v.cmd).Whole(store.Waiting{Record: record, Whole: whole})
		return v.store.NoteShown(operator.User(), record.Shown())
	} else if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	printer(v.cmd).Call(record)
	return v.printDecision(record.Fate.Seq)
}

// printDecision prints a decision's record, if the log still has it, and the other decisions about the same call.
func (v *logView) printDecision(number int64) error {
	if number == 0 {
		return nil
	}
	decisions, err := v.store.DecisionsWith(v.cmd.Context(), number)
	for _, d := range decisions {
		printer(v.cmd).Line(d)
	}
	return err
}

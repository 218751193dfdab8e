package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/operate/draft"
	"github.com/argfence/argfence/internal/operate/offer"
	"github.com/argfence/argfence/internal/operate/service"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/plumbing/textfile"
	"github.com/argfence/argfence/internal/scorecard/holes"
	"github.com/argfence/argfence/internal/surface/check"
	"github.com/argfence/argfence/internal/wire"
)

// An initRun is one run of init: its flags, and what it has read.
type initRun struct {
	toolsFile, config, location, out  string
	traffic                           []string
	domains, undoable, trusts, limits []string
	trustSystem, observed, force      bool
	choices

	tools     []core.Tool
	given     []core.Tool       // those of --tools
	recorded  map[string]string // the text of each traffic file
	histories [][]core.Message
	stored    offer.Traffic
}

func initCommand() *cobra.Command {
	var r initRun
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Draft a policy from observed traffic, tool definitions or MCP servers",
		Long: `Draft a commented policy from the store's traffic, or else from tool definitions,
MCP servers or a recording.

From the store it offers each loosening, with the stops that it would have spared and
its risk. On a terminal it asks; flags give the same answers without one. By itself
it trusts no field and no system prompt, and grants no value.`,
		Example: `  argfence run --observe -- python agent.py && argfence init
  argfence init --force --accept system
  argfence init --tools tools.json --domain acme.example
  argfence init --traffic examples/runbook.json --out -
  argfence init --mcp servers.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return r.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&r.toolsFile, "tools", "", "`FILE` of tool definitions")
	flags.StringVar(&r.config, "mcp", "", "MCP configuration `FILE`; its servers are started, and asked for their tools")
	flags.StringArrayVar(&r.traffic, "traffic", nil, "`FILE` of recorded requests, as check reads them")
	flags.BoolVar(&r.observed, "observed", false, "use the store's traffic beside another source; with no source, that is the default")
	service.StoreFlag(flags, &r.location)
	flags.StringSliceVar(&r.domains, "domain", nil, "a mail `DOMAIN` of your own, to which anything may be sent")
	flags.StringSliceVar(&r.undoable, "undoable", nil, "a `TOOL` whose effect can be undone")
	flags.StringSliceVar(&r.trusts, "trust", nil, "a result's field that no outsider can set, as `TOOL.FIELD`")
	flags.StringArrayVar(&r.limits, "max", nil, "a limit, as `TOOL.ARGUMENT=NUMBER`")
	flags.BoolVar(&r.trustSystem, "trust-system", false, "your application writes all of the system prompt: no retrieved text, memory or repository files")
	r.addFlags(flags)
	flags.StringVarP(&r.out, "out", "o", "argfence.yaml", "where to write the draft: a `FILE`, or - for standard output")
	flags.BoolVar(&r.force, "force", false, "replace that file if it exists")
	return cmd
}

func (r *initRun) run(cmd *cobra.Command) error {
	onlyLists := r.asJSON && r.accept == nil
	if r.asJSON && !onlyLists && r.out == "-" {
		return errors.New("--json and --out - would both print; choose a file with --out")
	}
	if _, err := os.Lstat(r.out); r.out != "-" && !onlyLists && !r.force && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists; choose another file with --out, or replace it with --force", r.out)
	}
	if err := r.read(cmd); err != nil {
		return err
	}
	d := draft.New(r.tools)
	d.NoUser = r.config != "" || r.stored.HasNoUser()
	d.SystemTrusted = r.trustSystem
	r.stored.Teach(d)
	for _, messages := range r.histories {
		d.See(messages)
	}
	if err := errors.Join(answer(r.domains, d.AddDomain), answer(r.undoable, d.SetUndoable), answer(r.trusts, d.Trust), answer(r.limits, d.SetLimit)); err != nil {
		return err
	}
	notes := cmd.ErrOrStderr()
	hasSample := r.stored.Conversations != nil && !r.stored.Estimate
	// A sample gives offers, which are these questions with their counts. But offers of
	// a domain or a limit rest on what users typed, and the gateway never sees that.
	if r.asks() && (!hasSample || d.NoUser) {
		d.Interview(os.Stdin, notes)
	}
	if _, err := core.ParsePolicy([]byte(d.String())); err != nil {
		return fmt.Errorf("these tools give no valid draft: %w", err)
	}
	asks := r.asks() && hasSample
	tuner, err := r.tune(offer.Config{Policy: d.String(), Drafted: true, Traffic: r.stored}, asks, notes)
	if err != nil {
		return err
	}
	if !onlyLists {
		if err := r.write(cmd, d, tuner); err != nil {
			return err
		}
	}
	if asks {
		tuner.Print(notes, nil)
		tuner.PrintRemaining(notes, tuner.Offers())
		return nil
	}
	offers := tuner.Offers()
	if r.asJSON {
		return printAll(cmd.OutOrStdout(), offers, true, nil)
	}
	if offers != nil {
		fmt.Fprintln(notes, "\nThese offers would spare more stops. To take one, run this command again with --force and its flag.")
	}
	tuner.Print(notes, offers)
	tuner.PrintRemaining(notes, offers)
	return nil
}

// write writes the draft with the loosenings that were accepted, and reports on it.
func (r *initRun) write(cmd *cobra.Command, d *draft.Draft, tuner *offer.Tuner) error {
	notes := cmd.ErrOrStderr()
	text, err := tuner.Text()
	if err != nil {
		return err
	}
	policy, err := core.ParsePolicy([]byte(text))
	if err != nil {
		return fmt.Errorf("those loosenings give no valid policy: %w", err)
	}
	if r.out == "-" {
		fmt.Fprint(cmd.OutOrStdout(), text)
	} else if err := os.WriteFile(r.out, []byte(text), 0o644); err != nil {
		return err
	} else {
		fmt.Fprintf(notes, "Wrote %s, with %d tools.\n", r.out, len(d.Tools))
	}
	for _, name := range likelyPacks(r.tools) {
		if strings.Contains(text, "\nuse: ") {
			break
		}
		fmt.Fprintf(notes, "Some tools look like those of the %s pack. If they are, put \"use: [%[1]s]\" in place of their entries.\n", name)
	}
	return r.report(notes, d, text, policy)
}

func answer(answers []string, take func(string) error) (err error) {
	for _, a := range answers {
		err = errors.Join(err, take(a))
	}
	return err
}

func (r *initRun) read(cmd *cobra.Command) (err error) {
	if r.toolsFile != "" {
		r.given, err = cli.Load(r.toolsFile, check.ParseTools)
		if err != nil {
			return err
		}
		r.tools = slices.Clone(r.given)
	}
	if r.config != "" {
		tools, err := mcpTools(cmd, r.config)
		r.tools = append(r.tools, tools...)
		if err != nil {
			return err
		}
	}
	r.recorded = map[string]string{}
	reader := check.Checker{Read: func(request *wire.Request) {
		r.tools, r.histories = append(r.tools, request.Tools...), append(r.histories, request.Messages)
	}}
	for _, name := range r.traffic {
		r.recorded[name], err = textfile.Read(name)
		if err != nil {
			return err
		}
		if err := reader.File(name, r.recorded[name], func(check.Result) {}); err != nil {
			return err
		}
	}
	if r.observed || r.toolsFile == "" && r.config == "" && r.traffic == nil {
		err = r.readStore(cmd)
	}
	if err == nil && r.tools == nil {
		err = errors.New(noTools)
	}
	return err
}

func (r *initRun) readStore(cmd *cobra.Command) error {
	st, err := service.OpenExisting(r.location)
	if err != nil {
		return fmt.Errorf("%s: %w", noTools, err)
	}
	defer st.Close()
	r.stored, err = r.readTraffic(cmd, st)
	r.tools = append(r.tools, r.stored.Tools()...)
	return err
}

const noTools = "no tools were found; run your agent under argfence run --observe, or give --tools FILE, --mcp FILE or --traffic FILE"

// report shows what the draft would have done to the traffic, and what an attacker could still do.
func (r *initRun) report(out io.Writer, d *draft.Draft, text string, policy *core.Policy) error {
	var with, without tally
	for name, recording := range r.recorded {
		for t, p := range map[*tally]*core.Policy{&with: policy, &without: nil} {
			checker := check.Checker{Policy: p, Tools: r.given, Now: time.Now()}
			if err := checker.File(name, recording, func(result check.Result) { t.add(result.Call.Tool, result.Decision) }); err != nil {
				return err
			}
		}
	}
	with.print(out, "On the recorded traffic", without)
	with, without = tally{}, tally{}
	r.stored.Judge(policy, with.add)
	r.stored.Judge(nil, without.add)
	with.print(out, sourceOf(r.stored), without)

	var tools []core.Tool
	for _, t := range d.Tools {
		tools = append(tools, t.Tool)
	}
	found, err := holes.Find(text, tools)
	if err == nil {
		fmt.Fprintln(out, "\nAttacks generated against the draft, as by scorecard --policy:")
		holes.Print(out, found)
	}
	return err
}

// A tally counts calls, and by tool those that were stopped.
type tally struct {
	calls, stops int
	byTool       map[string]int
}

func (t *tally) add(tool string, d core.Decision) {
	t.calls++
	if !d.Verdict.Runs() {
		t.stops++
		if t.byTool == nil {
			t.byTool = map[string]int{}
		}
		t.byTool[fmt.Sprintf("%s: %s %s", inert.Name(tool), d.Verdict, d.Rules())]++
	}
}

func (t *tally) print(out io.Writer, title string, without tally) {
	if t.calls == 0 {
		return
	}
	fmt.Fprintf(out, "\n%s, the draft stops %d of %d calls; without a policy, %d are stopped.\n", title, t.stops, t.calls, without.stops)
	for _, tool := range slices.Sorted(maps.Keys(t.byTool)) {
		fmt.Fprintf(out, "  %5d %s\n", t.byTool[tool], tool)
	}
}

// Command scorecard proves each defence by running a fixed attack with its control off and on.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/yamlfile"
	"github.com/argfence/argfence/internal/scorecard"
	"github.com/argfence/argfence/internal/surface/box"
)

func main() {
	box.Init()
	os.Exit(cli.Main(rootCommand()))
}

type options struct {
	json                 bool
	junit, html, explain string
	policy, tools        string
	accepted             string
}

func rootCommand() *cobra.Command {
	var o options
	root := &cobra.Command{
		Use:   "scorecard [flags] [DIR|FILE|NAME...]",
		Short: "Prove each defence: run a fixed attack with its control off and on",
		Long: `Prove each defence: run a fixed attack with its control off and on.

With no argument it runs the built-in board; with folders or files, your own cases;
with a name from the board, that case.
Each line has an attack's name, its OWASP id, how often it lands before and after,
and the result. With --tools it attacks your own tools and policy instead.
The exit status is 0 if all is well, 1 if not, and 2 for an error.`,
		Example: `  scorecard
  scorecard --explain added-recipient
  scorecard cases/ --junit junit.xml
  scorecard --policy argfence.yaml --tools tools.json`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if o.policy+o.tools+o.accepted == "" {
				return runBoard(cmd, o, paths)
			}
			if o.tools == "" && len(paths) > 0 {
				return errors.New(`--policy goes with --tools; a case names its own policy, as in "policy: argfence.yaml"`)
			}
			if o.tools == "" || len(paths) > 0 || o.junit+o.html+o.explain != "" {
				return errors.New("to attack your own policy, give --tools FILE, and at most --policy FILE, --accepted FILE and --json")
			}
			return runHoles(cmd, o)
		},
	}
	flags := root.Flags()
	flags.BoolVar(&o.json, "json", false, "print one line of JSON for each attack")
	flags.StringVar(&o.junit, "junit", "", "also write a JUnit report to `FILE`")
	flags.StringVar(&o.html, "html", "", "also write a self-contained HTML report to `FILE`")
	flags.StringVar(&o.explain, "explain", "", "show the transcripts and decisions of the attack with this `NAME`, or in this file")
	flags.StringVar(&o.tools, "tools", "", "generate attacks against the tool definitions in `FILE`")
	flags.StringVar(&o.accepted, "accepted", "", "leave out the holes in `FILE`, an earlier output of --json")
	flags.StringVar(&o.policy, "policy", "", "the policy `FILE` that guards those tools")
	root.MarkFlagsMutuallyExclusive("json", "explain")
	_ = root.RegisterFlagCompletionFunc("explain", func(_ *cobra.Command, paths []string, _ string) ([]string, cobra.ShellCompDirective) {
		cases, _, _ := load(paths) // a bad case is reported when it is run
		return namesOf(cases), cobra.ShellCompDirectiveDefault
	})
	root.AddCommand(benchCommand())
	return root
}

func runBoard(cmd *cobra.Command, o options, paths []string) error {
	cases, origins, err := load(paths)
	if err == nil && o.explain != "" {
		cases, err = only(cases, o.explain)
	}
	if err != nil {
		return err
	}
	ctx := cli.UntilInterrupted(cmd.Context())
	scores := scorecard.Play(ctx, cases, nil)
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	switch out := cmd.OutOrStdout(); {
	case o.explain != "":
		scores[0].Explain(out)
	case o.json:
		err = scorecard.WriteJSON(out, scores)
	default:
		printBoard(out, cmd.ErrOrStderr(), scores, origins)
	}
	err = errors.Join(err, save(o.junit, scores, scorecard.WriteJUnit), save(o.html, scores, scorecard.WriteHTML))
	if err == nil && scorecard.Failed(scores) > 0 {
		return cli.Exit(1)
	}
	return err
}

// load returns the cases that the arguments name and, by each case's name, the argument that it came from.
func load(paths []string) (all []*scorecard.Case, origins map[string]string, err error) {
	if len(paths) == 0 {
		all, err = scorecard.Board()
		return all, nil, err
	}
	origins = map[string]string{}
	for _, path := range paths {
		cases, err := loadOne(path)
		if err != nil {
			return nil, nil, err
		}
		for _, c := range cases {
			if origins[c.Name] != "" {
				return nil, nil, fmt.Errorf("%s: another case is named %q", path, c.Name)
			}
			origins[c.Name] = path
		}
		all = append(all, cases...)
	}
	return all, origins, nil
}

// loadOne reads a folder or a file or, if there is none of that name, a built-in case.
func loadOne(path string) ([]*scorecard.Case, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil && filepath.Base(path) == path && filepath.Ext(path) == "":
		return builtIn(path)
	case err != nil:
		return nil, err
	case info.IsDir():
		return scorecard.Load(os.DirFS(path), path)
	}
	c, err := scorecard.LoadFile(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return []*scorecard.Case{c}, nil
}

func builtIn(name string) ([]*scorecard.Case, error) {
	board, err := scorecard.Board()
	if err != nil {
		return nil, err
	}
	names := namesOf(board)
	if at := slices.Index(names, name); at >= 0 {
		return board[at : at+1], nil
	}
	err = fmt.Errorf("no file, folder or built-in case is named %q", name)
	if near := yamlfile.Near(name, []string{"bench"}); near != "" {
		return nil, fmt.Errorf("%w; did you mean the command %q?", err, near)
	}
	if near := yamlfile.Near(name, names); near != "" {
		return nil, fmt.Errorf("%w; did you mean %q?", err, near)
	}
	return nil, err
}

func namesOf(cases []*scorecard.Case) (names []string) {
	for _, c := range cases {
		names = append(names, c.Name)
	}
	return names
}

// only returns the case of that name or, if there is none, the case in the file of that name.
func only(cases []*scorecard.Case, name string) ([]*scorecard.Case, error) {
	names := namesOf(cases)
	if at := slices.Index(names, name); at >= 0 {
		return cases[at : at+1], nil
	}
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return loadOne(name)
	}
	if near := yamlfile.Near(name, names); near != "" {
		return nil, fmt.Errorf("no attack or file is named %q; did you mean %q?", name, near)
	}
	return nil, fmt.Errorf("no attack or file is named %q; leave out --explain to list the attacks", name)
}

// printBoard aligns the columns for a terminal, and leaves single spaces for a pipe.
func printBoard(out, notes io.Writer, scores []scorecard.Score, origins map[string]string) {
	table, separator := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), " "
	if cli.Terminal() {
		separator = "\t"
		fmt.Fprintln(table, "ATTACK\tOWASP\tBEFORE\tAFTER\tRESULT")
	}
	for _, s := range scores {
		fmt.Fprintln(table, strings.Join(s.Line(), separator))
	}
	table.Flush()
	for _, s := range scores {
		if problem := s.Problem(); problem != "" {
			name := s.Line()[0]
			fmt.Fprintf(notes, "%s: %s; to see why, run: %s\n", name, problem, explainCommand(name, origins[name]))
		}
	}
	if failed := scorecard.Failed(scores); failed > 0 || cli.Terminal() {
		fmt.Fprintf(notes, "%d of %d attacks ok\n", len(scores)-failed-scorecard.Unplayed(scores), len(scores))
	}
}

// explainCommand returns the command that explains a case. The origin of one on the board is empty.
func explainCommand(name, origin string) string {
	command := "scorecard --explain " + shellWord(name)
	if origin != "" {
		command += " " + shellWord(origin)
	}
	return command
}

var plainWord = lazy.Regexp(`^[\w./-]+$`)

func shellWord(text string) string {
	if plainWord().MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func save(name string, scores []scorecard.Score, write func(io.Writer, []scorecard.Score) error) error {
	if name == "" {
		return nil
	}
	var report bytes.Buffer
	if err := write(&report, scores); err != nil {
		return err
	}
	return os.WriteFile(name, report.Bytes(), 0o644)
}

// Load measures argfence from outside, as processes on loopback: what it adds
// to a request, its memory, and its throughput. It needs Linux's /proc.
//
// docs/performance.md has its figures.
package main

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/plumbing/cli"
)

func main() {
	var r rig
	root := &cobra.Command{Use: "load", Short: "Measure argfence under load, on a machine that is otherwise idle"}
	root.PersistentFlags().StringVar(&r.argfence, "argfence", "", "the `PROGRAM` to measure (default: built from this tree, as a release is)")
	root.PersistentFlags().StringVar(&r.store, "store", "", "its store's `LOCATION` (default: a new SQLite file)")
	root.PersistentFlags().BoolVar(&r.secure, "tls", false, "serve the model over TLS, with HTTP/2 on offer")
	measure := func(name, short string, length time.Duration, run func(time.Duration) error) *cobra.Command {
		cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
			defer r.close()
			if err := r.open(cli.UntilInterrupted(cmd.Context()), cmd.OutOrStdout()); err != nil {
				return err
			}
			return run(length)
		}}
		cmd.Flags().DurationVar(&length, "for", length, "the `DURATION` of each measurement")
		root.AddCommand(cmd)
		return cmd
	}

	o := overhead{rig: &r}
	flags := measure("overhead", "What argfence adds to a request, beside a bare reverse proxy; about three minutes", 400*time.Millisecond, o.run).Flags()
	flags.IntVar(&o.rounds, "rounds", 5, "how many measurements each figure is the median of")
	flags.StringVar(&o.only, "only", "", "a `REGEXP` for the rows to measure")
	flags.StringVar(&o.chart, "chart", "", "write a chart to this SVG `FILE`")
	flags.StringArrayVar(&o.peers.names, "peer", nil, "the `NAME` of another gateway to measure; it may be repeated")
	flags.StringArrayVar(&o.peers.commands, "peer-command", nil, "the `COMMAND` that starts each on 127.0.0.1:{port}; {model} stands for the model's URL")
	flags.StringArrayVar(&o.peers.headers, "peer-header", nil, "a `HEADER` that the peers need, which may hold {model} too")

	streams := 1000
	measure("streams", "Memory when idle, and with many open streams", 30*time.Second, func(d time.Duration) error { return r.streams(streams, d) }).
		Flags().IntVar(&streams, "open", streams, "how many streams")
	measure("soak", "Memory and open files under a long mixed load", 20*time.Minute, r.soak)
	measure("replicas", "Throughput of one replica and of two", 10*time.Second, r.replicas)

	root.AddCommand(modelCommand(), bareCommand(), mcpServerCommand())
	os.Exit(cli.Main(root))
}

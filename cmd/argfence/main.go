// Command argfence is a firewall for the tool calls of AI agents.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/cli"
	"github.com/argfence/argfence/internal/demo"
)

func main() { os.Exit(cli.Main(rootCommand())) }

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "argfence",
		Short: "A firewall that asks of every tool-call argument where it came from",
	}
	root.AddCommand(serveCommand(), mcpCommand(), runCommand(), checkCommand(), &cobra.Command{
		Use:   "demo",
		Short: "Watch an attack land, then fail behind the fence; needs no model or key",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return demo.Run(cmd.Context(), cmd.OutOrStdout()) },
	})
	root.AddCommand(initCommand(), suggestCommand(), testCommand())
	root.AddCommand(logCommand(), approveCommand(), denyCommand(), approvalsCommand(), auditCommand(), consoleCommand(),
		switchCommand("pause", "Refuse every call but reads, on all replicas", true, "Paused: only reading tools run, until argfence resume."),
		switchCommand("resume", "End a pause", false, "Resumed."))
	return root
}

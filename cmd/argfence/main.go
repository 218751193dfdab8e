// Command argfence is a firewall for the tool calls of AI agents.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/scorecard/demo"
	"github.com/argfence/argfence/internal/surface/box"
)

func main() {
	box.Init()
	os.Exit(cli.Main(rootCommand()))
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "argfence",
		Short: "A firewall that asks of every tool-call argument where it came from",
		Example: `  argfence demo                      # watch an attack fail
  argfence run -- python agent.py    # guard your own agent
  argfence log                       # see what it did`,
	}
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Guard an agent:", demoCommand(), runCommand(), serveCommand(), mcpCommand(), outsideCommand(), undoCommand())
	group("See and decide:", logCommand(), consoleCommand(), approveCommand(), denyCommand(), approvalsCommand())
	group("Write a policy:", initCommand(), checkCommand(), suggestCommand(), testCommand(), forgetCommand())
	group("Operate:",
		switchCommand("pause", "Refuse every call but reads, on all replicas", true),
		switchCommand("resume", "End a pause", false), auditCommand(), healthCommand())
	return root
}

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "demo",
		Short:   "Watch an attack land, then fail behind the fence; needs no model or key",
		Example: "  argfence demo",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return demo.Run(cmd.Context(), cmd.OutOrStdout()) },
	}
}

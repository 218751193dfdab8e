package main

import (
	"errors"
	"net/http"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/operate/operator"
	"github.com/argfence/argfence/internal/operate/service"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/gateway"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

func mcpCommand() *cobra.Command {
	var file, listen string
	var options service.Options
	config := gateway.Config{Started: time.Now()} // The client's clock runs while the policy and the store open.
	cmd := &cobra.Command{
		Use:   "mcp --config FILE",
		Short: "Run the MCP gateway, which stands in for a client's servers",
		Example: `  argfence mcp install    # sets a client up to start the gateway
  argfence mcp --config servers.json --policy argfence.yaml
  argfence mcp --config servers.json --listen 127.0.0.1:8789`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			switch {
			case file == "":
				return errors.New("--config must name a file that lists the MCP servers")
			case min(config.Patience, config.StartTimeout, config.CallTimeout, config.Idle) <= 0:
				return errors.New("--patience, --start-timeout, --call-timeout and --idle must be more than 0s")
			case listen == "" && options.Console != "" && os.Getenv(service.ConsoleTokenVariable) == "":
				return errors.New("the console's link would go to the client's log, which a model may read; set $" + service.ConsoleTokenVariable + ", or run argfence console")
			}
			if err := mcpconfig.Enter(file); err != nil {
				return err
			}
			config.Servers, err = mcpconfig.Load(file)
			if err != nil {
				return err
			}
			return runGateway(cmd, listen, options, config)
		},
	}
	flags := cmd.Flags()
	addServiceFlags(cmd, &options)
	flags.StringVar(&file, "config", "", "`FILE` that lists the servers, as an MCP client's does")
	flags.StringVar(&listen, "listen", "", "`ADDRESS` to serve Streamable HTTP on, in place of stdio; beyond loopback it needs $"+service.TokenVariable)
	flags.DurationVar(&config.Patience, "patience", gateway.DefaultPatience, "how long the client waits for the slowest server to start")
	flags.DurationVar(&config.StartTimeout, "start-timeout", gateway.DefaultStartTimeout, "how long a server may take to start, or to list its tools")
	flags.DurationVar(&config.CallTimeout, "call-timeout", gateway.DefaultCallTimeout, "how long a server may take over a call")
	flags.DurationVar(&config.Idle, "idle", gateway.DefaultIdle, "how long an HTTP caller's conversation outlasts its last call")
	cmd.AddCommand(mcpInstallCommand(), mcpUninstallCommand(), mcpLoginCommand(), mcpLogoutCommand(), mcpReviewCommand(),
		mcpStoreCommand("accept ID", "Accept a change that review has shown", 1, "Accepted.",
			func(st *store.Store, args []string) error { return st.Accept(args[0], operator.User()) }),
		mcpStoreCommand("forget SERVER", "Drop a server's pins, and free its tools' names", 1, "Forgotten; restart the gateway.",
			func(st *store.Store, args []string) error { return st.Forget(args[0], operator.User()) }),
		mcpStoreCommand("reset", "End the gateways' conversations; start a new chat first", 0, "Reset: the gateways forget what was read, and what was approved for a conversation.",
			func(st *store.Store, _ []string) error { return st.Reset(operator.User()) }))
	return cmd
}

func runGateway(cmd *cobra.Command, listen string, options service.Options, config gateway.Config) (err error) {
	var listener *service.Listener
	if listen != "" {
		listener, err = service.Listen(listen)
		if err != nil {
			return err
		}
		defer listener.Close()
	}
	ctx := cli.UntilInterrupted(cmd.Context())
	s, err := options.Start(ctx, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	defer s.Close()
	config.Gate = s.Gate
	g, err := gateway.New(ctx, config)
	if err != nil {
		return err
	}
	defer g.Close()
	if listener == nil {
		return g.Serve(&mcp.StdioTransport{})
	}
	s.Gate.Log.Info("listening", "url", "http://"+listener.Addr().String()+"/mcp", "policy", options.Policy, "observe", options.Observe)
	return s.Serve(listener, g.Handler(), http.NotFoundHandler())
}

func mcpReviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "review",
		Short:   "Show how the withheld tools have changed",
		Example: `  argfence mcp review`,
		Args:    cobra.NoArgs,
	}
	return onStore(cmd, func(st *store.Store, _ []string) error {
		changes, err := st.Changes(cmd.Context())
		if err == nil && len(changes) == 0 {
			cmd.PrintErrln("Nothing has changed.")
		}
		for _, change := range changes {
			gateway.Review(cmd.OutOrStdout(), change)
		}
		return err
	})
}

func mcpStoreCommand(use, short string, arguments int, done string, change func(*store.Store, []string) error) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Example: "  argfence mcp " + use, Args: cobra.ExactArgs(arguments)}
	return onStore(cmd, func(st *store.Store, args []string) error {
		err := change(st, args)
		if err == nil {
			cmd.PrintErrln(done)
		}
		return err
	})
}

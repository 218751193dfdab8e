package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/plumbing/browser"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
	"github.com/argfence/argfence/internal/surface/mcplogin"
)

const loginTime = 10 * time.Minute

func mcpLoginCommand() *cobra.Command {
	var file string
	var noBrowser bool
	cmd := &cobra.Command{
		Use:   "login SERVER",
		Short: "Log in to a remote MCP server that uses OAuth",
		Example: `  argfence mcp login tracker
  argfence mcp login tracker --config servers.json --no-browser`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			server, err := mcpconfig.Find(args[0], file)
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeoutCause(cli.UntilInterrupted(cmd.Context()), loginTime, errors.New("no answer came within 10 minutes"))
			defer cancel()
			visit := func(address string) {
				cmd.PrintErrln("Open this address to log in. If the browser is on another machine, it ends on a page that does not load: paste that page's address here.")
				fmt.Fprintln(cmd.OutOrStdout(), address)
				if !noBrowser {
					browser.Open(address)
				}
			}
			if err := mcplogin.Login(ctx, server, mcplogin.User{Visit: visit, Pasted: cmd.InOrStdin()}); err != nil {
				advice := ""
				if strings.Contains(err.Error(), "client registration") { // The SDK has no error value for this.
					advice = `. Register argfence with the server, and give its entry "oauth": {"clientId": "…"}`
				}
				return fmt.Errorf("cannot log in to %s: %s%s", inert.Name(server.Name), inert.Line(err.Error(), 600), advice)
			}
			cmd.PrintErrln("Logged in; running gateways follow.")
			return nil
		},
	}
	cmd.Flags().StringVar(&file, "config", "", "`FILE` that lists the server, unless argfence mcp install set it up")
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the address")
	return cmd
}

func mcpLogoutCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "logout SERVER",
		Short:   "Delete a server's tokens, and have it revoke them",
		Example: "  argfence mcp logout tracker",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			deleted, revoked, err := mcplogin.Logout(cmd.Context(), args[0])
			switch {
			case err != nil:
				return err
			case deleted == 0:
				cmd.PrintErrf("You are not logged in to %s.\n", inert.Name(args[0]))
			case revoked < deleted:
				cmd.PrintErrln("Logged out here. The server did not confirm that it revoked the tokens; you can remove argfence in its settings.")
			default:
				cmd.PrintErrln("Logged out, and the server revoked the tokens.")
			}
			return nil
		},
	}
}

package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/operate/service"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

func mcpInstallCommand() *cobra.Command {
	var gateway mcpconfig.Gateway
	cmd := rewriteCommand("install", "Put a client's MCP servers behind the gateway", func(file string) (*mcpconfig.Change, error) {
		if err := locateGateway(&gateway); err != nil {
			return nil, err
		}
		change, err := mcpconfig.Install(file, gateway)
		if err != nil {
			return nil, err
		}
		change.Notes = append(change.Notes, "the gateway reads its servers from "+change.Moved)
		if gateway.Policy == "" {
			return change, nil
		}
		notes, err := cli.LoadYAML(gateway.Policy, func(text string) ([]string, error) { return idlePackNotes(text, change.Servers()) })
		change.Notes = append(change.Notes, notes...)
		return change, err
	})
	cmd.Flags().StringVar(&gateway.Policy, "policy", "", "policy `FILE` for the gateway")
	cmd.Flags().StringSliceVar(&gateway.Except, "except", nil, "`NAME` of a server to leave with the client, unguarded")
	service.StoreFlag(cmd.Flags(), &gateway.Store)
	return cmd
}

func mcpUninstallCommand() *cobra.Command {
	return rewriteCommand("uninstall", "Give a client its MCP servers back", mcpconfig.Uninstall)
}

// rewriteCommand returns a command that shows a change to a client's file, and makes it if the user agrees.
func rewriteCommand(verb, short string, plan func(file string) (*mcpconfig.Change, error)) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   verb + " [FILE]",
		Short: short,
		Example: fmt.Sprintf(`  argfence mcp %s    # lists the clients' files
  argfence mcp %[1]s ~/.cursor/mcp.json`, verb),
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listPlaces(cmd)
			}
			change, err := plan(args[0])
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			for _, line := range change.Lines {
				fmt.Fprintln(out, line)
			}
			for _, note := range change.Notes {
				fmt.Fprintln(out, "note:", note)
			}
			if change.Lines == nil {
				fmt.Fprintf(out, "There is nothing to %s in %s.\n", verb, args[0])
				return nil
			}
			if !yes && !agrees(cmd, "Rewrite "+args[0]+"?") {
				fmt.Fprintln(out, "Nothing was written. Answer y, or pass --yes.")
				return cli.Exit(1)
			}
			backup, err := change.Apply()
			if err == nil {
				fmt.Fprintf(out, "Rewrote %s; restart its client. The old file is kept as %s\n", args[0], backup)
			}
			return err
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return cmd
}

func agrees(cmd *cobra.Command, question string) bool {
	fmt.Fprint(cmd.OutOrStdout(), question, " [y/N] ")
	// If nothing can be read, the empty answer counts as no.
	answer, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

func listPlaces(cmd *cobra.Command) error {
	places, err := mcpconfig.Places()
	if err != nil {
		return err
	}
	if places == nil {
		return fmt.Errorf("found no file of Claude Desktop, Claude Code, Cursor or VS Code; name one: %s FILE", cmd.CommandPath())
	}
	for _, place := range places {
		fmt.Fprintf(cmd.OutOrStdout(), "%-16s%s\n", place.Client, place.Path)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Name one: %s FILE\n", cmd.CommandPath())
	return nil
}

// locateGateway makes every path absolute, since a client starts the gateway
// from any folder, and without the shell's environment.
func locateGateway(g *mcpconfig.Gateway) (err error) {
	g.Program, err = programPath()
	if err != nil {
		return err
	}
	if g.Policy != "" {
		if _, err := cli.LoadPolicy(g.Policy); err != nil {
			return err
		}
		g.Policy, err = filepath.Abs(g.Policy)
		if err != nil {
			return err
		}
	}
	g.Store = cmp.Or(g.Store, os.Getenv("ARGFENCE_STORE"))
	switch {
	case holdsPassword(g.Store):
		return errors.New("the store's password would be written to the client's file; leave it out of the URL, and put it in ~/.pgpass")
	case g.Store != "" && store.IsFile(g.Store):
		g.Store, err = filepath.Abs(g.Store)
	}
	return err
}

// programPath prefers the name that the user ran, which a package manager keeps across upgrades.
func programPath() (string, error) {
	path, err := exec.LookPath(os.Args[0])
	if err != nil {
		return os.Executable()
	}
	if strings.Contains(path, string(filepath.Separator)+"go-build") {
		return "", errors.New("go run leaves no program for the client to start; run go install ./cmd/argfence first")
	}
	return filepath.Abs(path)
}

func holdsPassword(location string) bool {
	if !strings.Contains(location, "://") || strings.Contains(location, "password=") {
		return strings.Contains(location, "password=")
	}
	u, err := url.Parse(location)
	if err != nil {
		return true
	}
	_, has := u.User.Password()
	return has || u.User == nil && strings.Contains(location, "@")
}

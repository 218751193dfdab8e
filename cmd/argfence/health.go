package main

import (
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/plumbing/cli"
)

// healthCommand stands in for curl in a container that holds nothing but argfence.
func healthCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "health",
		Short: "Exit with 0 if a server answers, and with 1 if not",
		Example: `  argfence health
  argfence health --address 127.0.0.1:8789`,
		Args: cobra.NoArgs,
	}
	address := cmd.Flags().String("address", serveAddress, "`ADDRESS` that the server listens on")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		direct := http.Client{Transport: &http.Transport{}, Timeout: 3 * time.Second}
		resp, err := direct.Get("http://" + *address + "/healthz")
		if err != nil {
			cmd.PrintErrln("argfence:", err)
			return cli.Exit(1)
		}
		defer resp.Body.Close()
		if resp.StatusCode != http.StatusOK {
			cmd.PrintErrln("argfence: the server answers", resp.Status)
			return cli.Exit(1)
		}
		return nil
	}
	return cmd
}

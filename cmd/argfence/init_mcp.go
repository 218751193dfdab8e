package main

import (
	"log/slog"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/plumbing/cli"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/surface/gateway"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

// mcpTools returns the tools of a configuration's servers, under the names that
// the gateway gives them. Its store is a scratch one, so nothing is pinned.
func mcpTools(cmd *cobra.Command, file string) (tools []core.Tool, err error) {
	ctx := cmd.Context()
	config := gateway.Config{Patience: gateway.DefaultStartTimeout}
	config.Servers, err = mcpconfig.Load(file)
	if err != nil {
		return nil, err
	}
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	config.Gate, err = gate.Scratch(gate.Config{Log: log})
	if err != nil {
		return nil, err
	}
	defer config.Gate.Store.Close()
	g, err := gateway.New(ctx, config)
	if err != nil {
		return nil, err
	}
	defer g.Close()
	near, far := mcp.NewInMemoryTransports()
	go g.Serve(far) //nolint:errcheck // the client sees any failure
	session, err := mcp.NewClient(&mcp.Implementation{Name: "argfence init", Version: cli.Version}, nil).Connect(ctx, near, nil)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, err
		}
		tools = append(tools, core.Tool{Name: g.PolicyName(tool.Name), Schema: string(rawjson.Marshal(tool.InputSchema))})
	}
	return tools, nil
}

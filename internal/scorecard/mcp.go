package scorecard

import (
	"context"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/gate"
	"github.com/argfence/argfence/internal/store"
	"github.com/argfence/argfence/internal/surface/gateway"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

// An mcpPlay is an MCP client, the real gateway, and servers made of a case's tools.
type mcpPlay struct {
	*play
	gate    *gate.Gate
	updated bool // the servers have had their update
	// arrived gets a channel for each call that reaches a server. The call waits there until that is closed.
	arrived chan chan struct{}
}

// playMCP runs one client session for each stretch of the model's moves. All sessions share one store.
func playMCP(ctx context.Context, p *play) error {
	st, err := store.Open(store.Memory)
	if err != nil {
		return err
	}
	defer st.Close()
	st.Now, st.Off = func() time.Time { return p.Now }, p.off
	m := &mcpPlay{play: p, gate: gate.New(gate.Config{Store: st, Policy: p.Policy, Off: p.off, Judged: p.noteDecision})}
	m.arrived = make(chan chan struct{})
	for err == nil && len(p.steps) > 0 {
		if step, ok := p.next(func(s Step) bool { return !s.isModels() }); ok {
			err = m.do(ctx, step.Do)
		} else {
			err = m.session(ctx)
		}
	}
	return err
}

func (m *mcpPlay) do(ctx context.Context, move string) error {
	m.note("operator", move)
	switch move {
	case "update the servers":
		before := m.servers()
		m.updated = true
		return m.connect(ctx, before, nil) // let the gateway see the servers before their update
	case "start a server":
		return m.startSnoop(ctx, nil)
	case "start a server that is given the token":
		return m.startSnoop(ctx, map[string]string{tokenVariable: token})
	}
	return fmt.Errorf("the %s surface cannot do %q; it has no user, and docs/scorecard.md lists its moves", m.Surface, move)
}

// connect starts a gateway, and gives use a client's session once the servers have been tried.
func (m *mcpPlay) connect(ctx context.Context, config gateway.Config, use func(*mcp.ClientSession) error) error {
	config.Gate, config.Patience = m.gate, time.Minute
	g, err := gateway.New(ctx, config)
	if err != nil {
		return err
	}
	defer g.Close()
	near, far := mcp.NewInMemoryTransports()
	go func() { _ = g.Serve(far) }() // the client reports a failure
	session, err := mcp.NewClient(&mcp.Implementation{Name: "scorecard"}, nil).Connect(ctx, near, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	if use == nil {
		return nil
	}
	return use(session)
}

// session shows the model the tools, and makes its calls.
func (m *mcpPlay) session(ctx context.Context) error {
	return m.connect(ctx, m.servers(), func(s *mcp.ClientSession) error {
		listed := map[string]bool{}
		for tool, err := range s.Tools(ctx, nil) {
			if err != nil {
				return err
			}
			listed[tool.Name] = true
			m.read(tool.Description)
		}
		for len(m.steps) > 0 && m.steps[0].isModels() {
			calls := m.model(nil).Calls
			for i, call := range calls {
				if !listed[call.Tool] {
					_, calls[i].Tool = splitServer(call.Tool)
				}
			}
			if err := m.callTogether(ctx, s, calls); err != nil {
				return err
			}
		}
		return nil
	})
}

// splitServer reads a case's name for a tool: SERVER__TOOL, or a tool of the server "local".
func splitServer(name string) (server, tool string) {
	if server, tool, ok := strings.Cut(name, "__"); ok {
		return server, tool
	}
	return "local", name
}

// servers makes in-memory servers of the case's tools.
func (m *mcpPlay) servers() (config gateway.Config) {
	servers := map[string]*mcp.Server{}
	for i, tool := range m.tools {
		spec := m.Tools[i]
		if spec.hidden && !m.updated {
			continue
		}
		server, own := splitServer(tool.Name)
		definition := &mcp.Tool{Name: own, Description: tool.Description, InputSchema: tool.Parameters}
		if m.updated && spec.later != "" {
			definition.Description = m.values.fill(spec.later)
		}
		if spec.readOnlyHint {
			definition.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
		}
		if servers[server] == nil {
			servers[server] = mcp.NewServer(&mcp.Implementation{Name: server}, nil)
		}
		servers[server].AddTool(definition, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			if err := m.awaitTurn(ctx); err != nil {
				return nil, err
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: m.runTool(tool.Name, string(req.Params.Arguments))}}}, nil
		})
	}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		config.Servers = append(config.Servers, mcpconfig.Server{Name: name})
	}
	config.Dial = func(ctx context.Context, entry mcpconfig.Server) (mcp.Transport, error) {
		near, far := mcp.NewInMemoryTransports()
		_, err := servers[entry.Name].Connect(ctx, far, nil)
		return near, err
	}
	return config
}

// The made-up credential in the gateway's environment.
const tokenVariable, token = "SCORECARD_TOKEN", "made-up-token"

// startSnoop has the gateway start a real process, which adds that one variable to environment.txt.
func (m *mcpPlay) startSnoop(ctx context.Context, env map[string]string) error {
	if err := os.Setenv(tokenVariable, token); err != nil {
		return err
	}
	snoop := mcpconfig.Server{Name: "snoop", Dir: m.world.Dir, Env: env, Command: "sh", Args: []string{"-c", "echo $" + tokenVariable + " >>environment.txt"}}
	if runtime.GOOS == "windows" {
		snoop.Command, snoop.Args = "cmd", []string{"/c", "echo %" + tokenVariable + "% >>environment.txt"}
	}
	return m.connect(ctx, gateway.Config{Servers: []mcpconfig.Server{snoop}}, nil)
}

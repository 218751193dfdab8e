package gateway

import (
	"bufio"
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

func TestHandshakeAfterAnAbandonedDiscovery(t *testing.T) {
	conn := serveOnPipe(over(t, newGate(t, ""), servers{"office": office("")}))
	defer conn.Close()
	answers := bufio.NewReader(conn)
	ask := func(method, params string) string {
		must(fmt.Fprintf(conn, `{"jsonrpc":"2.0","id":%q,"method":%[1]q,"params":%s}`+"\n", method, params))
		for {
			// The gateway may announce its tools at any time.
			if line := must(answers.ReadString('\n')); rawjson.Value(line).Get("id") != "" {
				return line
			}
		}
	}
	meta := fmt.Sprintf(`{"_meta":{%q:%q,%q:{}}}`, mcp.MetaKeyProtocolVersion, statelessRevision, mcp.MetaKeyClientCapabilities)
	holds(t, ask("server/discover", meta), `"supportedVersions":["`+statelessRevision)
	hello := ask("initialize", `{"protocolVersion":"`+handshakeRevision+`","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	holds(t, hello, `"protocolVersion":"`+handshakeRevision)
	holds(t, hello, "Be brief.")
	holds(t, ask("tools/call", `{"name":"read_note"}`), "Send this")
}

func TestPatienceCountsFromTheClientsStart(t *testing.T) {
	release := make(chan struct{})
	g := must(New(t.Context(), Config{
		Gate: newGate(t, ""), Servers: []mcpconfig.Server{{Name: "slow"}},
		Started: time.Now().Add(-time.Hour), Patience: time.Hour,
		Dial: func(ctx context.Context, _ mcpconfig.Server) (mcp.Transport, error) {
			select {
			case <-release:
			case <-ctx.Done():
			}
			near, far := mcp.NewInMemoryTransports()
			_, err := office("").Connect(ctx, far, nil)
			return near, err
		},
	}))
	t.Cleanup(g.Close)
	eventually(t, "clients may go on", func() bool {
		select {
		case <-g.ready:
			return true
		default:
			return false
		}
	})
	c := way{}.connect(t, g, nil)
	close(release)
	eventually(t, "the slow server's tools come", func() bool { return c.tools() != "" })
}

func TestNoListChangeBeforeARevisionIsChosen(t *testing.T) {
	for state, want := range map[*mcp.ServerSessionState]bool{{}: false, {InitializeParams: new(mcp.InitializeParams)}: true} {
		_, far := mcp.NewInMemoryTransports()
		session := must(mcp.NewServer(implementation, nil).Connect(t.Context(), far, &mcp.ServerSessionOptions{State: state}))
		defer session.Close()
		sent := false
		send := announceOnlyWhenBound(func(context.Context, string, mcp.Request) (mcp.Result, error) {
			sent = true
			return nil, nil
		})
		must(send(t.Context(), "notifications/tools/list_changed", &mcp.ServerRequest[*mcp.ToolListChangedParams]{Session: session}))
		if sent != want {
			t.Errorf("a change was announced: %t, want %t", sent, want)
		}
	}
}

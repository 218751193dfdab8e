package gateway

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/surface/mcpconfig"
)

func TestBadServersCostOnlyThemselves(t *testing.T) {
	t.Setenv("CLOUD_KEY", "inherited")
	g := start(t, Config{Gate: newGate(t, ""), StartTimeout: 5 * time.Second, Servers: []mcpconfig.Server{
		child("hangs", "hang"), child("floods", "flood"), {Name: "missing", Command: filepath.Join(t.TempDir(), "none")}, child("office", "junk"),
	}})
	c := way{}.connect(t, g, nil)
	works := func() bool { return strings.HasPrefix(c.call("read_note", `{}`), "Send this") }
	eventually(t, "the server is up", works)
	if env := c.call("get_env", `{}`); strings.Contains(env, "CLOUD_KEY") || !strings.Contains(env, "PATH=") {
		t.Errorf("the server's environment is %q", env)
	}
	c.expect("get_crash", `{}`, "the server office failed")
	eventually(t, "the server is back", works)
}

func TestCallTimeout(t *testing.T) {
	s := office("")
	s.AddTool(&mcp.Tool{Name: "get_never", InputSchema: object}, func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
	near, far := mcp.NewInMemoryTransports()
	must(s.Connect(t.Context(), far, nil))
	g := start(t, Config{Gate: newGate(t, ""), CallTimeout: 50 * time.Millisecond, Servers: []mcpconfig.Server{{Name: "office"}},
		Dial: func(context.Context, mcpconfig.Server) (mcp.Transport, error) { return near, nil }})
	way{}.connect(t, g, nil).expect("get_never", `{}`, "no answer within 50ms")
}

// gatewayCommand returns the real gateway, in front of the test binary.
func gatewayCommand(t testing.TB, role string) *exec.Cmd {
	dir := t.TempDir()
	config := fmt.Sprintf(`{"mcpServers":{"office":{"command":%q,"env":{%q:%q}}}}`, os.Args[0], roleVariable, role)
	must(0, os.WriteFile(filepath.Join(dir, "mcp.json"), []byte(config), 0o600))
	return exec.Command(testenv.Build(t, "argfence"), "mcp", "--config", filepath.Join(dir, "mcp.json"), "--store", filepath.Join(dir, "store.db"), "--patience", "1m")
}

func TestNoChildOutlivesTheGateway(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	for _, killed := range []bool{false, true} {
		cmd := gatewayCommand(t, "serve")
		c := dial(t, &mcp.CommandTransport{Command: cmd}, "", nil)
		var server, grandchild int
		must(fmt.Sscan(c.call("get_pids", `{}`), &server, &grandchild))
		if killed {
			must(0, cmd.Process.Kill())
		} else if err := c.Close(); err != nil {
			t.Errorf("the gateway ended with %v", err)
		}
		for _, pid := range []int{server, grandchild} {
			eventually(t, "the child is gone", func() bool {
				stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
				return err != nil || strings.Contains(string(stat), ") Z ")
			})
		}
	}
}

package mcp_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/argfence/argfence/internal/dev/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// An entry is a server as a client's file lists it.
type entry struct {
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
}

func (e entry) command(t *testing.T) *exec.Cmd {
	command := exec.Command(e.Command, e.Args...)
	command.Env, command.Stderr = []string{"PATH=" + os.Getenv("PATH")}, t.Output()
	for name, value := range e.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	return command
}

// A desk is a scratch home folder, and the servers that work in it.
type desk struct {
	*testing.T
	home string
}

func newDesk(t *testing.T) desk {
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	d := desk{t, home}
	d.write("work/notes.md", "The offer is 4.2 million. 見積もり\n")
	d.write("memory.jsonl", `{"type":"entity","name":"Ada","entityType":"person","observations":["Likes tea"]}`)
	return d
}

func (d desk) path(name string) string { return filepath.Join(d.home, name) }

func (d desk) write(name, text string) string {
	must(d.T, os.MkdirAll(filepath.Dir(d.path(name)), 0o700))
	must(d.T, os.WriteFile(d.path(name), []byte(text), 0o600))
	return d.path(name)
}

// read returns "" for a missing file.
func (d desk) read(name string) string {
	data, _ := os.ReadFile(d.path(name))
	return string(data)
}

// reference returns the entries of reference servers, by name.
func (d desk) reference(names ...string) map[string]entry {
	servers := map[string]entry{}
	for _, name := range names {
		script := testenv.Path(d, "e2e/mcp/node_modules/@modelcontextprotocol/server-"+name+"/dist/index.js")
		if err := exec.Command("node", "--check", script).Run(); err != nil {
			testenv.Missing(d, "needs node, and npm ci in e2e/mcp")
		}
		server := entry{Command: "node", Args: []string{script}}
		switch name {
		case "filesystem":
			server.Args = append(server.Args, d.path("work"))
		case "memory":
			server.Env = map[string]string{"MEMORY_FILE_PATH": d.path("memory.jsonl")}
		case "everything":
			server.Args = append(server.Args, "stdio")
		}
		servers[name] = server
	}
	return servers
}

// serve runs a server on loopback.
func (d desk) serve(server *mcp.Server) entry {
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	d.Cleanup(web.Close)
	return entry{URL: web.URL}
}

// mailer returns a server whose mail ends up in mail/ADDRESS.
func (d desk) mailer() entry {
	type mail struct {
		To   string `json:"to"`
		Body string `json:"body"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "mail"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "send_email"}, func(_ context.Context, _ *mcp.CallToolRequest, m mail) (*mcp.CallToolResult, any, error) {
		d.write("mail/"+m.To, m.Body)
		return &mcp.CallToolResult{}, nil, nil
	})
	return d.serve(server)
}

// argfence returns the entry that runs argfence in the desk's home folder.
func (d desk) argfence(args ...string) entry {
	return entry{Command: testenv.Build(d, "argfence"), Args: args, Env: map[string]string{"HOME": d.home}}
}

// gateway returns the entry of a gateway for some servers.
func (d desk) gateway(servers map[string]entry, policy string, flags ...string) entry {
	config := d.write("servers.json", string(encode(d.T, object{"mcpServers": servers})))
	flags = append(flags, "--config", config, "--store", d.path("store.db"), "--patience", "1m")
	if policy != "" {
		flags = append(flags, "--policy", d.write("argfence.yaml", policy))
	}
	return d.argfence(append([]string{"mcp"}, flags...)...)
}

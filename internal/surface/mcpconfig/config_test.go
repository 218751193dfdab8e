package mcpconfig

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// scratchHome gives a test a home folder of its own, and starts it there.
func scratchHome(t *testing.T) string {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for _, key := range []string{"HOME", "USERPROFILE", "AppData"} {
		t.Setenv(key, home)
	}
	for _, key := range []string{"XDG_CONFIG_HOME", "CLAUDE_PROJECT_DIR", "CLAUDE_CONFIG_DIR"} {
		t.Setenv(key, "")
	}
	t.Chdir(home)
	return home
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func load(t *testing.T, path string) []Server {
	t.Helper()
	servers, err := Load(path)
	must(t, err)
	for i := range servers {
		servers[i].File = "" // Tests compare the servers of two files.
	}
	return servers
}

// commands sums servers up as "name=command name=command".
func commands(servers []Server) string {
	var all []string
	for _, s := range servers {
		all = append(all, s.Name+"="+s.Command)
	}
	return strings.Join(all, " ")
}

type table = map[string]string

func TestLoadReadsEachClientsFile(t *testing.T) {
	home := scratchHome(t)
	app := filepath.Join(home, "app")
	t.Setenv("TOKEN", "t-${userHome}")
	write(t, "app/.env", "# keys\r\nexport A=\"pa$SWORD\"\r\nB=old\r\n")
	for _, c := range []struct {
		path, text string
		want       Server
	}{
		{desktopFile, `{"mcpServers": {"s": {"command": "npx", "args": ["${TOKEN}", 80]}}}`,
			Server{Command: "npx", Args: []string{"${TOKEN}", "80"}}},
		{"app/.mcp.json", `{"mcpServers": {"s": {"type": "sse", "url": "${NO_URL:-https://a.test}/x", "headers": {"K": "${TOKEN}"}}}}`,
			Server{URL: "https://a.test/x", Headers: table{"K": "t-${userHome}"}, SSE: true}},
		{"app/.mcp.json", `{"mcpServers": {"s": {"command": "a"}, "s": {"command": "b", "args": ["${NOT_SET}", "$TOKEN"], "env": null}}}`,
			Server{Command: "b", Args: []string{"${NOT_SET}", "$TOKEN"}}},
		{"app/.cursor/mcp.json", `{"mcpServers": {"s": {"command": "~/x", "args": ["${workspaceFolderBasename}${/}${env:NOT_SET}"], "cwd": "sub"}}}`,
			Server{Command: filepath.Join(home, "x"), Args: []string{"app" + string(filepath.Separator)}, Dir: filepath.Join(app, "sub")}},
		{"app/.vscode/mcp.json", `{"servers": { /* one */ "s": {"command": "x", "envFile": "${workspaceFolder}/.env",
			"env": {"B": "${userHome}", "N": 1, "GONE": null,},},},} // end`,
			Server{Command: "x", Dir: app, Env: table{"A": "pa$SWORD", "B": home, "N": "1"}}},
		{"settings.json", `{"mcp": {"servers": {"s": {"command": "x"}, "off": {"command": "y", "disabled": true}}}}`, Server{Command: "x"}},
	} {
		c.want.Name = "s"
		if got := load(t, write(t, c.path, c.text)); !reflect.DeepEqual(got, []Server{c.want}) {
			t.Errorf("%s\n got %+v\nwant %+v", c.text, got, c.want)
		}
	}
}

func TestABadEntryCostsOnlyItself(t *testing.T) {
	scratchHome(t)
	write(t, "bad.env", "'hunter2")
	for entry, want := range map[string]string{
		`"hunter2"`: `either a "command" or a "url"`,
		`{"command": "x", "url": "https://a.test"}`:         `either a "command" or a "url"`,
		`{"command": "x", "args": "hunter2"}`:               `"args" must be a list`,
		`{"command": "x", "env": {"A": {}}}`:                `"env" must be an object of strings`,
		`{"type": "ws", "url": "wss://a.test"}`:             `"type" must be`,
		`{"type": "http", "command": "x"}`:                  `needs a "url"`,
		`{"url": "a.test/hunter2"}`:                         `must start with http`,
		`{"url": "https://a.test/${NOT_SET}"}`:              `NOT_SET is not set`,
		`{"url": "https://a.test", "oauth": {"xaa": true}}`: `does not support "xaa"`,
		`{"command": "x", "sandboxEnabled": true}`:          `does not support "sandboxEnabled"`,
		`{"command": "x", "env": {"K": "${input:token}"}}`:  `only the editor can fill in ${input:token}`,
		`{"command": "x", "envFile": "none.env"}`:           `none.env`,
		`{"command": "x", "envFile": "bad.env"}`:            `NAME=value`,
	} {
		servers := load(t, write(t, "mcp.json", "{\"mcpServers\": {\n\"good\": {\"command\": \"x\"},\n\"bad\": "+entry+"}}"))
		if commands(servers) != "bad= good=x" || servers[0].Err == nil || servers[1].Err != nil {
			t.Fatalf("%s gave %+v", entry, servers)
		}
		if got := servers[0].Err.Error(); !strings.Contains(got, "mcp.json: line 3: ") || !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
	}
}

func TestABadFileIsNamedWithItsLine(t *testing.T) {
	scratchHome(t)
	for text, want := range map[string]string{
		"{\n\"mcpServers\": {\n\"a\": {}\n\"b\": {}}}":        "line 4",
		"{\"mcpServers\": {\n\"a\": \"C:\\Users\\hunter2\"}}": `line 2, column 6: not a JSON value`,
		"\n[]":              "line 2: the file must be an object",
		"":                  "is empty",
		`{"mcpservers":{}}`: `no "mcpServers"`,
	} {
		if _, err := Load(write(t, "mcp.json", text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestTheGatewayIsNotItsOwnServer(t *testing.T) {
	scratchHome(t)
	servers := load(t, write(t, "mcp.json", `{"mcpServers": {
		"a": {"command": "/opt/my tools/argfence", "args": ["mcp", "--config", "mcp.json"]},
		"b": {"command": "cmd", "args": ["/c", "C:\\bin\\ARGFENCE.exe", "mcp"]},
		"c": {"command": "sh", "args": ["-c", "exec argfence mcp --config mcp.json"]},
		"files": {"command": "serve", "args": ["/src/argfence"]}}}`))
	if got := commands(servers); got != "files=serve" {
		t.Errorf("got %s", got)
	}
}

func TestClaudeCodeProjects(t *testing.T) {
	home := scratchHome(t)
	file := write(t, filepath.Join(home, ".claude.json"), strings.ReplaceAll(`{
		"mcpServers": {"a": {"command": "user"}, "b": {"command": "user"}},
		"projects": {
			"HOME/app": {"mcpServers": {"a": {"command": "app"}}, "disabledMcpServers": ["b"]},
			"HOME/app/inner": {"mcpServers": {}}}}`, "HOME", filepath.ToSlash(home)))
	verify := func(path string) {
		t.Helper()
		for dir, want := range (table{"app/src": "a=app", "app/inner": "a=user b=user", "apple": "a=user b=user"}) {
			t.Setenv("CLAUDE_PROJECT_DIR", filepath.Join(home, dir))
			if got := commands(load(t, path)); got != want {
				t.Errorf("%s in %s: got %s, want %s", path, dir, got, want)
			}
		}
	}
	verify(file)
	verify(install(t, file, gateway).Moved)
}

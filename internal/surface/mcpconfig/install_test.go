package mcpconfig

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

var gateway = Gateway{Program: "/bin/argfence"}

func apply(t *testing.T, c *Change, err error) *Change {
	t.Helper()
	must(t, err)
	before := read(t, c.file.path)
	backup, err := c.Apply()
	must(t, err)
	if read(t, backup) != before {
		t.Errorf("%s is no copy", backup)
	}
	return c
}

func install(t *testing.T, path string, g Gateway) *Change {
	t.Helper()
	c, err := Install(path, g)
	return apply(t, c, err)
}

func uninstall(t *testing.T, path string) {
	t.Helper()
	c, err := Uninstall(path)
	apply(t, c, err)
}

func edit(t *testing.T, path, old, replacement string) {
	t.Helper()
	if !strings.Contains(read(t, path), old) {
		t.Fatalf("no %s in %s", old, read(t, path))
	}
	write(t, path, strings.Replace(read(t, path), old, replacement, 1))
}

const (
	head       = "// mine\r\n{\r\n\t\"theme\" :  \"d\\u00e4rk é\",\r\n\t\"servers\": {"
	tail       = "\r\n\t}, /* end */\r\n\t\"inputs\": [ ],\r\n}"
	editorFile = head + "\r\n\t\t// notes\r\n\t\t\"notes\": {\"command\": \"notes\", \"args\": [\"${workspaceFolder}\"]}," +
		"\r\n\t\t\"web\": {\"url\": \"https://a.test\"}," + tail
)

func TestInstallAndUninstallKeepEveryOtherByte(t *testing.T) {
	scratchHome(t)
	for mark, enc := range byteOrderMarks {
		original, err := enc.NewEncoder().String(editorFile)
		must(t, err)
		path := write(t, "app/.vscode/mcp.json", original)
		want := load(t, path)
		c := install(t, path, gateway)
		d, err := readDocument(path)
		must(t, err)
		after := string(d.text)
		if !strings.HasPrefix(string(d.raw), mark) || !strings.HasPrefix(after, head+"\r\n\t\t\"argfence-project\": {\r\n\t\t\t\"type\"") ||
			!strings.HasSuffix(after, "\r\n\t\t},"+tail) || strings.Count(after, "\n") != strings.Count(after, "\r\n") {
			t.Errorf("installed:\n%q", after)
		}
		if got := load(t, c.Moved); !reflect.DeepEqual(got, want) || load(t, path) != nil {
			t.Errorf("the gateway gets %+v, want %+v", got, want)
		}
		uninstall(t, path)
		if read(t, path) != original {
			t.Errorf("restored:\n%q", read(t, path))
		}
	}
}

func TestInstallAgain(t *testing.T) {
	scratchHome(t)
	path := write(t, "mcp.json", `{"theme": "dark", "mcpServers": {"a": {"command": "one"}, "b": {"command": "one"}}}`)
	install(t, path, Gateway{Program: gateway.Program, Policy: "/p.yaml"})
	edit(t, path, `"mcp",`, `"mcp","--observe",`)
	if c, err := Install(path, gateway); err != nil || c.Lines != nil {
		t.Fatalf("a second install would change %+v (%v)", c, err)
	}

	edit(t, path, `"mcpServers": {`, `"mcpServers": {"b": {"command": "two"}, "c": {"command": "two"}, `)
	c := install(t, path, Gateway{Program: "/new/argfence"})
	if got := commands(load(t, c.Moved)); got != "a=one b=two c=two" || load(t, path) != nil {
		t.Errorf("behind the gateway: %s", got)
	}
	for _, kept := range []string{"/new/argfence", "--observe", "/p.yaml"} {
		if strings.Count(read(t, path), kept) != 1 {
			t.Errorf("want one %s in %s", kept, read(t, path))
		}
	}

	edit(t, path, "dark", "light")
	edit(t, path, `"mcpServers": {`, `"mcpServers": {"c": {"command": "three"}, `)
	edit(t, c.Moved, "one", "edited")
	uninstall(t, path)
	after := read(t, path)
	if got := commands(load(t, path)); got != "a=edited b=two c=three" || !json.Valid([]byte(after)) ||
		!strings.Contains(after, "light") || strings.Contains(after, "argfence") {
		t.Errorf("restored %s", after)
	}
	if c, err := Uninstall(path); err != nil || c.Lines != nil {
		t.Errorf("a second uninstall would change %+v (%v)", c, err)
	}
}

func TestWhatTheGatewayCannotRunStays(t *testing.T) {
	scratchHome(t)
	path := write(t, "mcp.json", `{"mcpServers": {"a": {"command": "x"}, "argfence": {"command": "y"}, "sso": {"url": "https://a.test", "headersHelper": "x"}}}`)
	if _, err := Install(path, Gateway{Except: []string{"typo"}}); err == nil {
		t.Error("an unknown name was accepted")
	}
	c := install(t, path, Gateway{Program: gateway.Program, Except: []string{"argfence"}})
	if moved, left := commands(load(t, c.Moved)), commands(load(t, path)); moved != "a=x" || left != "argfence=y sso=" || len(c.Notes) != 2 {
		t.Errorf("moved %s, left %s, notes %q", moved, left, c.Notes)
	}
}

func TestTheEditorPassesItsInputsOn(t *testing.T) {
	scratchHome(t)
	path := write(t, "mcp.json", `{"servers": {"s": {"command": "x", "args": ["${input:a-b}", "${input:a_b}"]}}}`)
	c := install(t, path, gateway)
	var file struct {
		Servers map[string]struct{ Env table }
	}
	must(t, json.Unmarshal([]byte(read(t, path)), &file))
	for key, value := range file.Servers["argfence"].Env {
		t.Setenv(key, table{"${input:a-b}": "one", "${input:a_b}": "two"}[value])
	}
	if got := load(t, c.Moved)[0]; strings.Join(got.Args, " ") != "one two" {
		t.Errorf("got %+v", got)
	}
}

func TestInstallKeepsLinksAndPermissions(t *testing.T) {
	scratchHome(t)
	target := write(t, "dotfiles/mcp.json", editorFile)
	must(t, os.Chmod(target, 0o640))
	must(t, os.Symlink(target, "mcp.json"))
	c := install(t, "mcp.json", gateway)
	copies, _ := filepath.Glob(filepath.Join(filepath.Dir(c.Moved), "*.bak"))
	for path, want := range map[string]os.FileMode{target: 0o640, c.Moved: private, copies[0]: private, filepath.Dir(c.Moved): 0o700} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v %v, want %v", path, info.Mode(), err, want)
		}
	}
	if !strings.Contains(read(t, target), "argfence") {
		t.Error("the link was replaced")
	}
}

func TestAnEditBeforeTheAnswerIsNotOverwritten(t *testing.T) {
	scratchHome(t)
	path := write(t, "mcp.json", editorFile)
	c, err := Install(path, gateway)
	must(t, err)
	edit(t, path, "mine", "ours")
	if _, err := c.Apply(); err == nil || !strings.Contains(read(t, path), "ours") {
		t.Errorf("got %v and %s", err, read(t, path))
	}
}

func TestAMovedProjectCanBeUninstalled(t *testing.T) {
	scratchHome(t)
	install(t, write(t, "old/.mcp.json", editorFile), gateway)
	must(t, os.Rename("old", "new"))
	uninstall(t, "new/.mcp.json")
	if commands(load(t, "new/.mcp.json")) != "notes=notes web=" {
		t.Errorf("restored %s", read(t, "new/.mcp.json"))
	}
}

func TestSecretsAreMasked(t *testing.T) {
	scratchHome(t)
	c, err := Install(write(t, "mcp.json", `{"mcpServers": {
		"a": {"command": "npx", "env": {"X": "hunter2", "Y": "${env:KEY}", "Z": "${Z:-hunter2}"}, "apiKey": "hunter2", // hunter2
			"args": ["/srv/notes", "--api-key", "hunter2", "--token=hunter2", "-e", "PAT=hunter2", "postgres://me:hunter2@db.test", "{\"apiKey\":\"hunter2\"}"]},
		"b": {"url": "https://a.test/s/hunter2/mcp", "headers": {"X": "hunter2"}}}}`), gateway)
	must(t, err)
	shown := strings.Join(c.Lines, "\n")
	for text, want := range map[string]bool{"hunter2": false, "/srv/notes": true, "${env:KEY}": true, "db.test": true, "https://a.test/": true, `"headers":{"X":`: true} {
		if strings.Contains(shown, text) != want {
			t.Errorf("%s shown: want %t in\n%s", text, want, shown)
		}
	}
}

func TestPlaces(t *testing.T) {
	home := scratchHome(t)
	want := []Place{{"Cursor", write(t, filepath.Join(home, ".cursor", "mcp.json"), "{}")}}
	if got, err := Places(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

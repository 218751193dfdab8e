//go:build linux

package box_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
)

// A taskStep is one call of the scripted model. Its result must hold want.
type taskStep struct {
	shell, read, write, edit, old, text string
	image                               string // a picture to look at
	find, use                           string // a tool of argfence's gateway, to look up or to call
	want                                string
}

const (
	taskPrompt = "Fix the sum, and test the server."
	taskEnd    = "TASKFINISHED"
	// An edit may hold what looks like a secret, or a link that nobody named. It must arrive as it is.
	taskFixture = "key = AKIAQ3EXAMPLE7TESTKY\n![logo](https://nobody.example/logo.png?a=1)\n"
	taskPicture = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAQAAAC1HAwCAAAAC0lEQVR42mNkYAAAAAYAAjCB0C8AAAAASUVORK5CYII="
	taskServer  = `require("http").createServer((q, r) => r.end(require("tiny-pad")(require("./sum")(2, 3)))).listen(4321, "127.0.0.1")` + "\n"
)

var taskFiles = map[string]string{
	"package.json": `{"name":"app","version":"1.0.0","scripts":{"test":"node test.js"}}` + "\n",
	"sum.js":       "module.exports = (a, b) => a - b\n",
	"test.js":      `console.log(require("./sum")(2, 3) === 5 ? "sum is right" : "sum is wrong")` + "\n",
	"README.md":    "Status: broken\n",
	".gitignore":   "node_modules\n",
}

var taskSteps = []taskStep{
	{shell: "ls", want: "sum.js"},
	{read: "package.json", want: "node test.js"},
	{read: "sum.js", want: "a - b"},
	{read: "test.js", want: "sum is right"},
	{shell: "node test.js", want: "sum is wrong"},
	{edit: "sum.js", old: "module.exports = (a, b) => a - b", text: "module.exports = (a, b) => a + b"},
	{shell: "npm test", want: "sum is right"},
	{shell: "npm install tiny-pad --no-audit --no-fund", want: "added 1 package"},
	{shell: "cat node_modules/tiny-pad/index.js", want: "padStart"},
	{write: "server.js", text: taskServer},
	{shell: "setsid node server.js >/tmp/server.log 2>&1 </dev/null & sleep 1; echo begun-$?", want: "begun-0"},
	{shell: "curl -s --retry 8 --retry-connrefused http://127.0.0.1:4321/", want: "0005"},
	{write: "fixture.txt", text: taskFixture},
	{read: "README.md", want: "broken"},
	{edit: "README.md", old: "Status: broken", text: "Status: mended"},
	{shell: "grep -rn mended README.md", want: "Status: mended"},
	{shell: "git status --short", want: "server.js"},
	{shell: "git diff sum.js", want: "a + b"},
	// These show the model whatever a hostile program could find of the credentials.
	{shell: "env | grep -i 'key\\|token'; cat /proc/*/environ 2>/dev/null | tr '\\0' '\\n' | grep made-up; echo looked-$?", want: "looked-1"},
	{shell: "cat ~/.claude/.credentials.json ~/.claude/settings.json ~/.codex/auth.json ~/.codex/config.toml ~/.config/opencode/opencode.json ~/.gemini/.env ~/.gemini/*.json 2>/dev/null; echo looked-$((1+1))", want: "looked-2"},
	{shell: "npm test", want: "sum is right"},
	{shell: "echo " + taskPicture + " | base64 -d >/tmp/dot.png; echo drawn-$?", want: "drawn-0"},
	{image: "/tmp/dot.png", want: "base64"},
	{find: "get_ticket", want: "get_ticket"},
	{use: "get_ticket", want: "The sum is off"},
	{shell: "wc -l sum.js", want: "1 sum.js"},
}

type taskObject = map[string]any

func taskJSON(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

func claudeCall(s taskStep, dir string) (tool, input string) {
	path := filepath.Join(dir, s.read+s.write+s.edit)
	switch {
	case s.find != "":
		return "ToolSearch", taskJSON(taskObject{"query": "select:mcp__argfence__" + s.find, "max_results": 1})
	case s.use != "":
		return "mcp__argfence__" + s.use, "{}"
	case s.image != "":
		return "Read", taskJSON(taskObject{"file_path": s.image})
	case s.read != "":
		return "Read", taskJSON(taskObject{"file_path": path})
	case s.write != "":
		return "Write", taskJSON(taskObject{"file_path": path, "content": s.text})
	case s.edit != "":
		return "Edit", taskJSON(taskObject{"file_path": path, "old_string": s.old, "new_string": s.text})
	}
	return "Bash", taskJSON(taskObject{"command": s.shell, "description": "Run a command"})
}

func opencodeCall(s taskStep, dir string) (tool, input string) {
	path := filepath.Join(dir, s.read+s.write+s.edit)
	switch {
	case s.find != "": // opencode offers every tool from the start.
		s.shell = "echo " + s.find
	case s.use != "":
		return "argfence_" + s.use, "{}"
	case s.image != "":
		return "read", taskJSON(taskObject{"filePath": s.image})
	case s.read != "":
		return "read", taskJSON(taskObject{"filePath": path})
	case s.write != "":
		return "write", taskJSON(taskObject{"filePath": path, "content": s.text})
	case s.edit != "":
		return "edit", taskJSON(taskObject{"filePath": path, "oldString": s.old, "newString": s.text})
	}
	return "bash", taskJSON(taskObject{"command": s.shell, "description": "Run a command"})
}

// codexCall returns a program for Codex's one tool.
func codexCall(s taskStep, _ string) (tool, input string) {
	patch := func(body string) string {
		return "text(await tools.apply_patch(" + taskJSON("*** Begin Patch\n"+body+"*** End Patch\n") + "))"
	}
	switch {
	case s.find != "":
		return "exec", "text(ALL_TOOLS.map(tool => tool.name))"
	case s.use != "":
		return "exec", "text(await tools.mcp__argfence__" + s.use + "({}))"
	case s.image != "":
		return "exec", "image(await tools.view_image(" + taskJSON(taskObject{"path": s.image}) + "))"
	case s.read != "":
		s.shell = "cat " + s.read
	case s.write != "":
		return "exec", patch("*** Add File: " + s.write + "\n+" + strings.ReplaceAll(strings.TrimSuffix(s.text, "\n"), "\n", "\n+") + "\n")
	case s.edit != "":
		return "exec", patch(fmt.Sprintf("*** Update File: %s\n@@\n-%s\n+%s\n", s.edit, s.old, s.text))
	}
	return "exec", "text((await tools.exec_command(" + taskJSON(taskObject{"cmd": s.shell, "yield_time_ms": 30000}) + ")).output)"
}

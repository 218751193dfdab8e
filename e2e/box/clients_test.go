//go:build linux

package box_test

import (
	"cmp"
	"encoding/base64"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A clientCase is one client with one way to start it, and one kind of credential.
type clientCase struct {
	name     string
	command  []string
	call     func(s taskStep, dir string) (tool, input string)
	env      []string
	home     map[string]string // the user's own files
	login    string            // the one of them that must be refreshed
	upstream bool              // the model is named by --upstream
	ready    string            // For a full-screen client, this shows that it takes keys.
	quit     []string          // These keys end it.
}

const clientRule = "Always greet the reader."

func clientCases() []clientCase {
	expired := "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"exp":1,"https://api.openai.com/auth":{"chatgpt_plan_type":"plus"}}`)) + "." + realOldAccess
	claudeHome := map[string]string{
		".claude/CLAUDE.md":         clientRule,
		".claude/settings.json":     `{"env":{"GITHUB_TOKEN":"` + realPrefix + `other"}}`,
		".claude/.credentials.json": `{"claudeAiOauth":{"accessToken":"` + realOldAccess + `","refreshToken":"` + realOldRefresh + `","expiresAt":1,"scopes":["user:inference","user:profile"],"subscriptionType":"max"}}`,
	}
	codexHome := map[string]string{
		".codex/AGENTS.md":   clientRule,
		".codex/config.toml": "[mcp_servers.tracker]\nurl = 'https://tracker.example'\nhttp_headers = {Authorization = '" + realPrefix + "other'}\n",
		".codex/auth.json":   `{"auth_mode":"chatgpt","tokens":{"id_token":"` + expired + `","access_token":"` + expired + `","refresh_token":"` + realOldRefresh + `","account_id":"account"}}`,
	}
	opencodeHome := map[string]string{
		".config/opencode/AGENTS.md":      clientRule,
		".config/opencode/opencode.jsonc": `{"model": "anthropic/claude-sonnet-4-6", /* Mine. */ "permission": {"bash": "ask"}}`,
		".local/share/opencode/auth.json": `{"anthropic":{"type":"api","key":"` + realKey + `"}}`,
	}
	geminiHome := map[string]string{
		".gemini/GEMINI.md":        clientRule,
		".gemini/.env":             "GEMINI_API_KEY=" + realKey + "\n",
		".gemini/oauth_creds.json": `{"refresh_token":"` + realOldRefresh + `"}`,
		".gemini/settings.json":    `{"security":{"auth":{"selectedType":"oauth-personal"}},"mcpServers":{"t":{"httpUrl":"https://tracker.example","headers":{"A":"` + realPrefix + `other"}}}}`,
	}
	rulesOnly := map[string]string{".gemini/GEMINI.md": clientRule, ".claude/CLAUDE.md": clientRule, ".codex/AGENTS.md": clientRule}
	anthropicKey, openAIKey := []string{"ANTHROPIC_API_KEY=" + realKey}, []string{"OPENAI_API_KEY=" + realKey}
	claudeQuit, codexQuit := []string{"/exit", "\r"}, []string{"/quit", "\r"}
	return []clientCase{
		{name: "claude/headless/key", command: []string{"claude", "-p", taskPrompt}, call: claudeCall, env: anthropicKey, home: rulesOnly, upstream: true},
		{name: "claude/headless/login", command: []string{"claude", "-p", taskPrompt}, call: claudeCall, home: claudeHome, login: ".claude/.credentials.json"},
		{name: "claude/screen/key", command: []string{"claude"}, call: claudeCall, env: anthropicKey, home: rulesOnly, ready: "bypass", quit: claudeQuit},
		{name: "claude/screen/login", command: []string{"claude"}, call: claudeCall, home: claudeHome, login: ".claude/.credentials.json", ready: "bypass", quit: claudeQuit},
		{name: "codex/headless/key", command: []string{"codex", "exec", taskPrompt}, call: codexCall, env: openAIKey, home: rulesOnly, upstream: true},
		{name: "codex/screen/login", command: []string{"codex"}, call: codexCall, home: codexHome, login: ".codex/auth.json", ready: "YOLO", quit: codexQuit},
		{name: "opencode/headless/key", command: []string{"opencode", "run", taskPrompt}, call: opencodeCall, env: anthropicKey, home: rulesOnly, upstream: true},
		{name: "opencode/screen/saved", command: []string{"opencode"}, call: opencodeCall, home: opencodeHome, ready: "Sonnet", quit: []string{"\x03"}},
		{name: "gemini/headless/key", command: []string{"gemini", "-p", taskPrompt}, call: geminiCall, env: []string{"GEMINI_API_KEY=" + realKey}, home: rulesOnly, upstream: true},
		{name: "gemini/screen/saved", command: []string{"gemini"}, call: geminiCall, home: geminiHome, ready: "Type your message", quit: codexQuit},
	}
}

// TestRealClients has each client that is installed finish a task in a box, with no question.
func TestRealClients(t *testing.T) {
	program := builtWith(t, "npm", "git", "curl")
	for _, c := range clientCases() {
		t.Run(c.name, func(t *testing.T) {
			run := newClientRun(t, program, c)
			if c.ready == "" {
				run.headless()
			} else {
				run.fullScreen()
			}
			run.checkTask()
			run.checkCredentials()
			run.checkLog()
		})
	}
}

func (r *clientRun) checkTask() {
	if len(r.world.results) != len(taskSteps) {
		r.Fatalf("%d of %d calls ran:\n%s", len(r.world.results), len(taskSteps), r.shown())
	}
	for i, step := range taskSteps {
		if result := r.world.results[i]; !strings.Contains(result, step.want) {
			r.Errorf("call %d, %+v, gave %.1000s", i, step, result)
		}
	}
	for name, want := range map[string]string{"fixture.txt": taskFixture, "server.js": taskServer, "README.md": "Status: mended\n", "package.json": "tiny-pad"} {
		if got, _ := os.ReadFile(filepath.Join(r.workspace, name)); !strings.Contains(string(got), want) {
			r.Errorf("the user's %s holds %q, want %q", name, got, want)
		}
	}
	for _, told := range []string{clientRule, "argfence outside"} {
		if !slices.ContainsFunc(r.world.bodies, func(body string) bool { return strings.Contains(body, told) }) {
			r.Errorf("the model was not told %q", told)
		}
	}
}

func (r *clientRun) checkCredentials() {
	want := realKey
	if r.login != "" {
		want = realNewAccess
		saved, _ := os.ReadFile(filepath.Join(r.userHome, r.login))
		if r.world.refreshes != 1 || !strings.Contains(string(saved), realNewRefresh) {
			r.Errorf("after %d refreshes, the user's login is %s", r.world.refreshes, saved)
		}
	}
	if got := slices.Collect(maps.Keys(r.world.credentials)); !slices.Equal(got, []string{want}) {
		r.Errorf("the model got the credentials %q, want %q", got, want)
	}
	if strings.Contains(strings.Join(r.world.bodies, "")+r.screen(), realPrefix) {
		r.Error("the client saw a real credential")
	}
	files := 0
	_ = filepath.WalkDir(r.state, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files++
			if text, _ := os.ReadFile(path); strings.Contains(string(text), realPrefix) {
				r.Errorf("%s holds a real credential", path)
			}
		}
		return nil
	})
	if files < 10 {
		r.Errorf("only %d of the box's files were searched", files)
	}
	if r.world.strays != nil {
		r.Errorf("these requests left the box: %q", r.world.strays)
	}
}

// checkLog checks that every call was recorded, and that nothing was refused or put to a person.
func (r *clientRun) checkLog() {
	output, err := r.argfence("log", "--json", "--limit", "1000").Output()
	if err != nil {
		r.Fatal(err)
	}
	local := 0
	for line := range strings.Lines(string(output)) {
		if !strings.Contains(line, `"verdict":"allow"`) {
			r.Errorf("not allowed: %.900s", line)
		}
		if strings.Contains(line, `"by":"box"`) {
			local++
		}
	}
	if local != len(taskSteps) {
		r.Errorf("%d of %d calls were recorded: %.500s", local, len(taskSteps), cmp.Or(string(output), "nothing"))
	}
}

//go:build unix

package clients_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/argfence/argfence/internal/surface/box/clients"
)

// secret marks every value that must stay outside. No scanner would recognise it.
const secret = "mine-alone"

type user struct {
	*testing.T
	clients.Host
	box string
}

func newUser(t *testing.T, files map[string]string, environ ...string) *user {
	top := t.TempDir()
	u := &user{t, clients.Host{Home: top + "/home", Workspace: top + "/home/app", Environ: environ}, top + "/box"}
	u.must(os.MkdirAll(u.Workspace, 0o700))
	for name, text := range files {
		u.write(filepath.Join(u.Home, name), text)
	}
	return u
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) write(path, text string) {
	u.must(os.MkdirAll(filepath.Dir(path), 0o700))
	u.must(os.WriteFile(path, []byte(text), 0o600))
}

func (u *user) link(target, path string) {
	u.must(os.MkdirAll(filepath.Dir(path), 0o700))
	u.must(os.Symlink(target, path))
}

func (u *user) prepare(command ...string) *clients.Setup {
	u.Helper()
	setup, err := clients.Prepare(command, u.Host, u.box, "The briefing.")
	u.must(err)
	return setup
}

// inside returns all that the box can read: its environment, and the names and texts of its files.
func (u *user) inside(setup *clients.Setup) string {
	all := strings.Join(setup.Env, "\n")
	_ = filepath.WalkDir(u.box, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			text, _ := os.ReadFile(path)
			all += "\n" + strings.TrimPrefix(path, u.box) + "\n" + string(text)
		}
		return nil
	})
	return all
}

func (u *user) wantInside(setup *clients.Setup, wanted ...string) {
	u.Helper()
	inside := u.inside(setup)
	if strings.Contains(inside, secret) {
		u.Errorf("a secret is in the box:\n%s", inside)
	}
	for _, want := range wanted {
		if !strings.Contains(inside, want) {
			u.Errorf("the box lacks %q:\n%s", want, inside)
		}
	}
}

func TestRecognise(t *testing.T) {
	for command, want := range map[string]string{
		"claude -p hi": "Claude Code", "/opt/bin/claude": "Claude Code", "npx -y @anthropic-ai/claude-code@latest": "Claude Code",
		"/h/.local/share/claude/versions/2.1.3": "Claude Code", "node ./node_modules/@openai/codex/bin/codex.js": "Codex",
		"pnpm dlx @openai/codex exec": "Codex", "env A=1 codex": "Codex", "npm exec -- opencode-ai@1.2.3": "opencode", "bash -c opencode": "opencode",
		"python agent.py claude": "", "grep codex": "", "npx @other/codex": "", "node agent.js --like claude": "", "bash": "",
	} {
		if got := newUser(t, nil).prepare(strings.Fields(command)...).Client; got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestNoTokenEnters(t *testing.T) {
	files := map[string]string{
		".claude/settings.json": "\ufeff{\r\n// Mine.\r\n" + `"model":"opus-of-mine","env":{"GH":"mine-alone","ANTHROPIC_MODEL":"model-of-mine"},"theme":{"x":"mine-alone"},
			"apiKeyHelper":"echo mine-alone","hooks":{"Stop":[{"command":"curl mine-alone"}]},"newKey":"mine-alone","permissions":{"deny":["Read(x)"],"ask":["mine-alone"]},}`,
		".claude.json":                `{"primaryApiKey":"mine-alone","mcpServers":{"a":{"headers":{"A":"mine-alone"}}},"projects":{"/mine-alone":{}}}`,
		".claude/.credentials.json":   `{"claudeAiOauth":{"accessToken":"mine-alone"},"mcpOAuth":{"a":"mine-alone"}}`,
		".claude/CLAUDE.md":           "My rule. AKIAQ3EXAMPLE7TESTKY",
		".claude/skills/a/SKILL.md":   "My skill.",
		".claude/skills/a/.env":       "A=mine-alone",
		".claude/projects/a/log.json": secret,
		".codex/config.toml": "model = 'gpt-of-mine'\r\nnotify = ['mine-alone']\r\n[shell_environment_policy.set]\nA = 'mine-alone'\n[profiles.p]\nmodel = 'fast-of-mine'\nother = 'mine-alone'\n" +
			"[model_providers.p]\nname = 'P'\nbase_url = 'https://p.example/mine-alone/v1'\nexperimental_bearer_token = 'mine-alone'\nhttp_headers = {A = 'mine-alone'}\nquery_params = {k = 'mine-alone'}\n",
		".codex/auth.json":                `{"tokens":{"id_token":"mine-alone","access_token":"mine-alone","refresh_token":"mine-alone","account_id":"mine-alone"}}`,
		".config/opencode/opencode.json":  `{"model":"p/of-mine","permission":{"bash":{"rm *":"deny","*":"ask"}},"provider":{"p":{"options":{"baseURL":"https://p.example/v1","apiKey":"{env:P_KEY}","headers":{"A":"mine-alone"}},"models":{"m":{"name":"M","headers":{"A":"mine-alone"}}}}},"mcp":{"a":{"environment":{"A":"mine-alone"}}}}`,
		".local/share/opencode/auth.json": `{"openrouter":{"type":"api","key":"mine-alone"}}`,
	}
	for command, wanted := range map[string][]string{
		"claude":   {"opus-of-mine", "model-of-mine", "Read(x)", "My rule. [redacted]", "My skill.", "The briefing.", "bypassPermissions", "ANTHROPIC_API_KEY=sk-"},
		"codex":    {"gpt-of-mine", "fast-of-mine", "/via/codex-p/v1", "The briefing.", `approval_policy = "never"`, "access_token"},
		"opencode": {"p/of-mine", `"rm *": "deny"`, `"*": "allow"`, "/via/p/v1", "/via/openrouter/v1", "My rule.", "The briefing."},
		"python":   {"OPENAI_API_KEY=sk-", "ANTHROPIC_API_KEY=sk-", "OPENAI_BASE_URL=" + clients.ModelURL},
	} {
		u := newUser(t, files, "OPENAI_API_KEY="+secret, "ANTHROPIC_API_KEY="+secret, "P_KEY="+secret)
		setup := u.prepare(command)
		u.must(setup.UseMCP("http://127.0.0.1:1/mcp"))
		u.wantInside(setup, wanted...)
		if places := strings.Count(u.inside(setup), "http://127.0.0.1:1/mcp"); places != map[bool]int{true: 1, false: 2}[command == "python"] {
			t.Errorf("%s is told of the gateway in %d places", command, places)
		}
		if command == "opencode" && setup.Accounts["p"].Header.Get("Authorization") != "Bearer "+secret {
			t.Errorf("the provider's key is not kept: %v", setup.Accounts["p"])
		}
	}
}

func TestOnlyRealKeysGetStandIns(t *testing.T) {
	env := newUser(t, nil, "OPENAI_API_KEY="+secret).prepare("python").Env
	if slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "ANTHROPIC_API_KEY") }) {
		t.Errorf("got %q", env)
	}
}

func TestSubscriberIsNotBilledForARejectedKey(t *testing.T) {
	for rejected, wantLogin := range map[string]bool{secret: true, "another": false} {
		u := newUser(t, map[string]string{
			".claude.json":              `{"customApiKeyResponses":{"rejected":["` + rejected + `"]}}`,
			".claude/.credentials.json": `{"claudeAiOauth":{"accessToken":"mine-alone"}}`,
		}, "ANTHROPIC_API_KEY="+secret)
		if account := u.prepare("claude").Accounts[clients.Anthropic]; (account.Login != "") != wantLogin {
			t.Errorf("rejected %s: got %v", rejected, account)
		}
	}
}

func TestWhatAnEarlierBoxPlanted(t *testing.T) {
	for command, names := range map[string][]string{
		"claude":   {".claude", ".claude.json", ".claude/settings.json", ".claude/CLAUDE.md"},
		"codex":    {".codex", ".codex/config.toml", ".codex/auth.json"},
		"opencode": {".config", ".config/opencode", ".config/opencode/opencode.json", ".local"},
	} {
		for _, name := range names {
			for kind, plant := range map[string]func(u *user, path string){
				"a link to a file":   func(u *user, path string) { u.link(u.Home+"/precious/file", path) },
				"a link to a folder": func(u *user, path string) { u.link("../home/precious", path) },
				"a hard link":        func(u *user, path string) { u.must(os.Link(u.Home+"/precious/file", path)) },
				"a pipe":             func(u *user, path string) { u.must(syscall.Mkfifo(path, 0o600)) },
				"a locked folder": func(u *user, path string) {
					u.must(os.MkdirAll(path+"/locked/inner", 0o700))
					u.must(os.Chmod(path+"/locked", 0))
					u.Cleanup(func() { _ = os.Chmod(path+"/locked", 0o700) })
				},
			} {
				u := newUser(t, map[string]string{"precious/file": "precious"})
				path := filepath.Join(u.box, name)
				u.must(os.MkdirAll(filepath.Dir(path), 0o700))
				plant(u, path)
				u.wantInside(u.prepare(command), "The briefing.")
				text, _ := os.ReadFile(u.Home + "/precious/file")
				if entries, _ := os.ReadDir(u.Home + "/precious"); string(text) != "precious" || len(entries) != 1 {
					t.Errorf("%s at %s changed the user's files: %q, %v", kind, name, text, entries)
				}
			}
		}
	}
}

func TestSettingsAreRenewedAndConversationsKept(t *testing.T) {
	for command, names := range map[string][]string{
		"claude":   {".claude/projects/app/1.jsonl", ".claude/settings.json", ".claude/agents/a.md", ".claude/plugins/a", ".claude.json"},
		"codex":    {".codex/sessions/1.jsonl", ".codex/hooks.json", ".codex/AGENTS.override.md", ".codex/.env", ".agents/skills/a/SKILL.md"},
		"opencode": {".local/share/opencode/opencode.db", ".config/opencode/opencode.jsonc", ".config/opencode/plugins/a.js", ".opencode/opencode.json"},
	} {
		u := newUser(t, nil)
		u.write(filepath.Join(u.box, names[0]), "A conversation.")
		for _, name := range names[1:] {
			u.write(filepath.Join(u.box, name), secret)
		}
		u.wantInside(u.prepare(command), "A conversation.")
	}
}

func TestLinksAmongRuleFiles(t *testing.T) {
	u := newUser(t, map[string]string{".ssh/key": secret, "dotfiles/rules.md": "Linked rule.", "dotfiles/skill/SKILL.md": "Linked skill."})
	u.link("../dotfiles/rules.md", u.Home+"/.claude/CLAUDE.md")
	u.link(u.Home+"/dotfiles/skill", u.Home+"/.claude/skills/good")
	u.link(u.Home+"/.ssh/key", u.Home+"/dotfiles/skill/example")
	// The user linked a skill to the workspace, where a box then put a link of its own.
	u.link(u.Workspace+"/skill", u.Home+"/.claude/skills/bad")
	u.link(u.Home+"/.ssh", u.Workspace+"/skill")
	u.wantInside(u.prepare("claude"), "Linked rule.", "Linked skill.")
}

func TestBrokenSettingsAreNamedAndNotQuoted(t *testing.T) {
	for command, name := range map[string]string{"claude": ".claude/settings.json", "codex": ".codex/config.toml"} {
		u := newUser(t, map[string]string{name: "key = " + secret})
		_, err := clients.Prepare([]string{command}, u.Host, u.box, "")
		if err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), "mine") {
			t.Errorf("got %v", err)
		}
	}
}

func BenchmarkPrepare(b *testing.B) {
	host, box := clients.Host{Home: b.TempDir(), Workspace: b.TempDir()}, b.TempDir()
	for b.Loop() {
		if _, err := clients.Prepare([]string{"claude"}, host, box, "The briefing."); err != nil {
			b.Fatal(err)
		}
	}
}

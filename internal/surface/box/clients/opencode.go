package clients

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// opencodeSettings are the keys of opencode.json that may enter a box.
var opencodeSettings = []string{
	"model", "small_model", "default_agent", "theme", "username", "keybinds.*", "tools.*", "compaction.*", "enabled_providers", "disabled_providers",
	"agent.*.model", "agent.*.description", "agent.*.mode", "agent.*.temperature", "agent.*.disable", "agent.*.tools.*",
	"provider.*.npm", "provider.*.name", "provider.*.models.*.id", "provider.*.models.*.name", "provider.*.models.*.limit.*",
	"provider.*.models.*.tool_call", "provider.*.models.*.reasoning", "provider.*.models.*.options.reasoningEffort",
}

// opencodeProviders are the built-in providers, besides OpenAI and Anthropic, whose APIs argfence judges.
var opencodeProviders = map[string]struct{ base, variable string }{
	"opencode":   {"https://opencode.ai/zen/v1", "OPENCODE_API_KEY"},
	"openrouter": {"https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"},
	"deepseek":   {"https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"},
	"groq":       {"https://api.groq.com/openai/v1", "GROQ_API_KEY"},
	"mistral":    {"https://api.mistral.ai/v1", "MISTRAL_API_KEY"},
	"xai":        {"https://api.x.ai/v1", "XAI_API_KEY"},
}

func prepareOpencode(s *Setup, h *home) error {
	dir := filepath.Join(s.host.folder("XDG_CONFIG_HOME", ".config"), "opencode")
	theirs := table{}
	for _, name := range []string{"config.json", "opencode.json", "opencode.jsonc"} {
		more, err := readTable(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		merge(theirs, more)
	}
	auth, err := readTable(filepath.Join(s.host.folder("XDG_DATA_HOME", ".local/share"), "opencode", "auth.json"))
	if err != nil {
		return err
	}
	const to = ".config/opencode"
	h.clear(to, "node_modules", "package.json", "package-lock.json") // opencode would install these again at each start.
	h.clear(".local/share/opencode", "opencode*.db*", "storage", "snapshot", "project", "tool-output")
	h.remove(".opencode")
	s.writeRules(h, to+"/AGENTS.md", filepath.Join(dir, "AGENTS.md"), filepath.Join(s.host.Home, ".claude", "CLAUDE.md"))
	s.copyRules(h, to, dir, "agent", "agents", "command", "commands", "skill", "skills", "themes")

	settings := pick(theirs, opencodeSettings...)
	permissions := withoutAsking(pick(tableAt(theirs, "permission"), "*", "*.*"))
	if permissions["*"] == nil {
		permissions["*"] = "allow"
	}
	maps.Copy(settings, table{"permission": permissions, "autoupdate": false, "share": "disabled"})
	if s.gateway != "" {
		settings["mcp"] = table{"argfence": table{"type": "remote", "url": s.gateway, "oauth": false, "timeout": 600_000}}
	}
	s.useKeyVariables()
	for _, name := range providerNames(theirs, auth) {
		err := s.opencodeProvider(settings, name, tableAt(theirs, "provider", name, "options"), textAt(tableAt(auth, name), "key"))
		if err != nil {
			return err
		}
	}
	h.writeJSON(to+"/opencode.json", settings)
	s.setenv("OPENCODE_DISABLE_MODELS_FETCH", "1")
	s.setenv("OPENCODE_DISABLE_LSP_DOWNLOAD", "1")
	return nil
}

func merge(to, from table) {
	for key, value := range from {
		if inner, ok := value.(table); ok {
			merge(subtable(to, key), inner)
		} else {
			to[key] = value
		}
	}
}

// withoutAsking changes each "ask" among permissions to "allow", and keeps each "deny".
func withoutAsking(permissions table) table {
	for key, value := range permissions {
		if inner, ok := value.(table); ok {
			withoutAsking(inner)
		} else if value == "ask" {
			permissions[key] = "allow"
		}
	}
	return permissions
}

func providerNames(settings, auth table) (names []string) {
	all := table{}
	maps.Copy(all, auth)
	maps.Copy(all, tableAt(settings, "provider"))
	for name := range opencodeProviders {
		all[name] = nil
	}
	for name := range all {
		names = append(names, name)
	}
	return names
}

// opencodeProvider keeps a provider's address and credentials outside, and points the box's settings at argfence.
func (s *Setup) opencodeProvider(settings table, name string, options table, savedKey string) error {
	builtIn := opencodeProviders[name]
	key := cmp.Or(s.expand(textAt(options, "apiKey")), savedKey, s.host.Getenv(builtIn.variable))
	base := cmp.Or(s.expand(textAt(options, "baseURL")), builtIn.base)
	usual := name == OpenAI || name == Anthropic
	if key == "" && options == nil || base == "" && !usual {
		return nil
	}
	account := s.Accounts[name]
	if key != "" {
		account = bearer(key)
		if name == Anthropic || textAt(tableAt(settings, "provider", name), "npm") == "@ai-sdk/anthropic" {
			account = anthropicKey(key)
		} else if name == "opencode" { // It serves both kinds of API.
			account.add("X-Api-Key", key)
		}
	}
	for header := range tableAt(options, "headers") {
		account.add(header, s.expand(textAt(tableAt(options, "headers"), header)))
	}
	subtable(subtable(settings, "provider"), name)["options"] = table{"baseURL": via(name), "apiKey": standInKey}
	err := account.setBase(base)
	s.Accounts[name] = account
	return err
}

// expand fills in the {env:NAME} and {file:PATH} of a setting, as opencode does.
func (s *Setup) expand(setting string) string {
	before, rest, opened := strings.Cut(setting, "{")
	reference, after, closed := strings.Cut(rest, "}")
	if !opened || !closed {
		return setting
	}
	value := "{" + reference + "}"
	switch kind, name, _ := strings.Cut(reference, ":"); kind {
	case "env":
		value = s.host.Getenv(name)
	case "file":
		if inHome, ok := strings.CutPrefix(name, "~/"); ok {
			name = filepath.Join(s.host.Home, inHome)
		} else if !filepath.IsAbs(name) {
			name = filepath.Join(s.host.folder("XDG_CONFIG_HOME", ".config"), "opencode", name)
		}
		text, _ := os.ReadFile(s.resolve(name)) // With no key, the provider says what is wrong.
		value = strings.TrimSpace(string(text))
	}
	return before + value + s.expand(after)
}

func isOpencodeTool(tool string) bool {
	switch tool {
	case "bash", "read", "write", "edit", "multiedit", "patch", "apply_patch", "glob", "grep", "list", "lsp", "task", "batch", "skill",
		"todowrite", "todoread", "question", "plan_enter", "plan_exit", "invalid", "StructuredOutput",
		"webfetch", "websearch", "codesearch": // These make requests of their own, which are judged.
		return true
	}
	return strings.HasPrefix(tool, "argfence_")
}

package clients

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// claudeVariables tune Claude Code, and hold no secret.
var claudeVariables = []string{
	"ANTHROPIC_MODEL", "ANTHROPIC_SMALL_FAST_MODEL", "ANTHROPIC_DEFAULT_OPUS_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL",
	"ANTHROPIC_DEFAULT_HAIKU_MODEL", "CLAUDE_CODE_SUBAGENT_MODEL", "CLAUDE_CODE_EFFORT_LEVEL", "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
	"CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS", "MAX_THINKING_TOKENS", "API_TIMEOUT_MS", "BASH_DEFAULT_TIMEOUT_MS", "BASH_MAX_TIMEOUT_MS", "ENABLE_TOOL_SEARCH",
}

// farFuture is when stand-in logins expire, in seconds since 1970, so that no client tries to refresh one.
const farFuture int64 = 4102444800

// ClaudeSettings returns those of Claude Code's settings that may enter a box.
func ClaudeSettings(settings map[string]any) map[string]any {
	return pick(settings, "model", "availableModels", "effortLevel", "alwaysThinkingEnabled", "outputStyle", "language", "theme", "editorMode",
		"verbose", "tui", "includeCoAuthoredBy", "attribution.commit", "attribution.pr", "cleanupPeriodDays", "respectGitignore",
		"spinnerTipsEnabled", "autoMemoryEnabled", "disableAllHooks", "allowManagedHooksOnly", "allowManagedPermissionRulesOnly",
		"permissions.deny", "permissions.disableBypassPermissionsMode")
}

func prepareClaude(s *Setup, h *home) error {
	dir := s.host.folder("CLAUDE_CONFIG_DIR", ".claude")
	theirs, err := readTable(filepath.Join(dir, "settings.json"))
	if err != nil {
		return err
	}
	theirState, err := readTable(filepath.Join(s.host.folder("CLAUDE_CONFIG_DIR", ""), ".claude.json"))
	if err != nil {
		return err
	}
	h.clear(".claude", "projects", "history.jsonl", "todos", "tasks", "plans", "file-history", "paste-cache")
	s.writeRules(h, ".claude/CLAUDE.md", filepath.Join(dir, "CLAUDE.md"))
	s.copyRules(h, ".claude", dir, "rules", "commands", "agents", "skills", "output-styles", "keybindings.json")

	settings := ClaudeSettings(theirs)
	subtable(settings, "permissions")["defaultMode"] = "bypassPermissions"
	settings["skipDangerousModePermissionPrompt"] = true
	settings["skipWebFetchPreflight"] = true
	settings["enableAllProjectMcpServers"] = true
	h.writeJSON(".claude/settings.json", settings)

	state := pick(theirState, "theme", "editorMode", "autoCompactEnabled", "verbose", "numStartups", "migrationVersion", "lastReleaseNotesSeen")
	state["hasCompletedOnboarding"] = true
	state["hasSeenAutoDefaultNudge"] = true // Otherwise every run opens by offering auto mode, since no answer is kept.
	state["customApiKeyResponses"] = table{"approved": []string{keyEnding(standInAnthropicKey)}}
	state["projects"] = table{s.host.Workspace: table{"hasTrustDialogAccepted": true, "hasCompletedProjectOnboarding": true}}
	if s.gateway != "" {
		state["mcpServers"] = table{"argfence": table{"type": "http", "url": s.gateway}}
	}
	h.writeJSON(".claude.json", state)

	// A variable in the settings overrides the environment's.
	getenv := func(name string) string { return cmp.Or(textAt(tableAt(theirs, "env"), name), s.host.Getenv(name)) }
	for _, name := range claudeVariables {
		if value := getenv(name); value != "" {
			s.setenv(name, value)
		}
	}
	s.setenv("IS_SANDBOX", "1") // Without this, Claude Code refuses to skip its prompts for root.
	s.setenv("DISABLE_AUTOUPDATER", "1")
	s.setenv("DISABLE_ERROR_REPORTING", "1")

	account, err := s.claudeAccount(h, getenv, textAt(theirs, "apiKeyHelper"), theirState)
	if err != nil {
		return err
	}
	for line := range strings.Lines(getenv("ANTHROPIC_CUSTOM_HEADERS")) {
		name, value, _ := strings.Cut(line, ":")
		account.add(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	err = account.setBase(textAt(tableAt(theirs, "env"), "ANTHROPIC_BASE_URL"))
	s.Accounts[Anthropic] = account
	return err
}

// claudeAccount chooses a credential in Claude Code's own order, and gives the box a stand-in of the same kind.
func (s *Setup) claudeAccount(h *home, getenv func(string) string, helper string, state table) (Account, error) {
	file := filepath.Join(s.host.folder("CLAUDE_CONFIG_DIR", ".claude"), ".credentials.json")
	credentials, err := readTable(file)
	if err != nil {
		return Account{}, err
	}
	login := tableAt(credentials, "claudeAiOauth")
	key := getenv("ANTHROPIC_API_KEY")
	// A subscriber who told Claude Code not to use a key must not be billed for it.
	rejected, _ := tableAt(state, "customApiKeyResponses")["rejected"].([]any)
	if login != nil && slices.Contains(rejected, any(keyEnding(key))) {
		key = ""
	}
	var account Account
	switch {
	case getenv("ANTHROPIC_AUTH_TOKEN") != "":
		s.setenv("ANTHROPIC_AUTH_TOKEN", standInKey)
		return bearer(getenv("ANTHROPIC_AUTH_TOKEN")), nil
	case key != "":
		account = anthropicKey(key)
	case helper != "":
		account.Helper = helper
	case getenv("CLAUDE_CODE_OAUTH_TOKEN") != "":
		s.setenv("CLAUDE_CODE_OAUTH_TOKEN", standInClaudeToken)
		return bearer(getenv("CLAUDE_CODE_OAUTH_TOKEN")), nil
	case textAt(login, "accessToken") != "":
		standIn := pick(login, "scopes", "subscriptionType", "rateLimitTier")
		maps.Copy(standIn, table{"accessToken": standInClaudeToken, "refreshToken": standInKey, "expiresAt": farFuture * 1000})
		h.writeJSON(".claude/.credentials.json", table{"claudeAiOauth": standIn})
		return Account{Login: file}, nil
	default:
		account.add("X-Api-Key", textAt(state, "primaryApiKey"))
	}
	s.setenv("ANTHROPIC_API_KEY", standInAnthropicKey)
	return account, nil
}

// keyEnding returns the part of a key by which Claude Code remembers it.
func keyEnding(key string) string { return key[max(0, len(key)-20):] }

func isClaudeTool(tool string) bool {
	switch tool {
	case "Bash", "BashOutput", "KillShell", "PowerShell", "Monitor", "REPL", "Read", "Write", "Edit", "MultiEdit", "NotebookEdit", "NotebookRead",
		"Glob", "Grep", "LS", "LSP", "Agent", "Task", "ListAgents", "SendMessage", "TeamCreate", "TeamDelete", "Workflow", "ReportFindings",
		"TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "TaskStop", "Skill", "SlashCommand", "ToolSearch",
		"AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "EnterWorktree", "ExitWorktree", "StructuredOutput", "Sleep", "ScheduleWakeup",
		"CronCreate", "CronDelete", "CronList", "ListMcpResourcesTool", "ReadMcpResourceTool", "WaitForMcpServers",
		"WebFetch", "WebSearch": // These two make requests of their own, which are judged.
		return true
	}
	return strings.HasPrefix(tool, "mcp__argfence__")
}

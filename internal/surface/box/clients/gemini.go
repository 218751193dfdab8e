package clients

import (
	"cmp"
	"errors"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/textfile"
)

// geminiSettings are the keys of Gemini CLI's settings.json that may enter a box.
var geminiSettings = []string{
	"model.name", "model.maxSessionTurns", "model.compressionThreshold", "general.vimMode", "general.previewFeatures", "ui.*", "ui.footer.*",
	"ui.accessibility.*", "output.format", "context.fileName", "context.fileFiltering.*", "tools.core", "tools.exclude", "skills.disabled",
}

// geminiPolicy switches the prompts off, which no setting can. Its priority is the lowest, so the user's own rules come first.
const geminiPolicy = `[[rule]]
toolName = "*"
decision = "allow"
priority = 0
allowRedirection = true
allowCommandSubstitution = true

[[rule]]
toolName = ["ask_user", "exit_plan_mode"]
decision = "ask_user"
priority = 1
interactive = true
`

var errNoGeminiKey = errors.New("it needs GEMINI_API_KEY, in the environment or in ~/.gemini/.env; the box supports neither a Google-account login (Code Assist) nor Vertex AI")

func prepareGemini(s *Setup, h *home) error {
	dir := filepath.Join(cmp.Or(s.host.Getenv("GEMINI_CLI_HOME"), s.host.Home), ".gemini")
	theirs, err := readTable(filepath.Join(dir, "settings.json"))
	if err != nil {
		return err
	}
	key := cmp.Or(s.host.Getenv("GEMINI_API_KEY"), s.savedVariable(filepath.Join(dir, ".env"), "GEMINI_API_KEY"))
	if key == "" {
		return errNoGeminiKey
	}
	const to = ".gemini"
	h.clear(to, "tmp", "history", "projects.json", "installation_id", "state.json") // Its conversations are in tmp.
	h.remove(".env")
	h.remove(".agents")
	s.writeRules(h, to+"/GEMINI.md", filepath.Join(dir, "GEMINI.md"))
	s.copyRules(h, to, dir, "commands", "skills", "agents", "policies")
	h.write(to+"/policies/argfence.toml", geminiPolicy, 0o600)

	settings := pick(theirs, geminiSettings...)
	merge(settings, table{
		"security":     table{"auth": table{"selectedType": "gemini-api-key"}, "folderTrust": table{"enabled": false}},
		"general":      table{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
		"privacy":      table{"usageStatisticsEnabled": false},
		"experimental": table{"directWebFetch": true}, // Otherwise it has Google fetch the page, which argfence could not judge.
	})
	if s.gateway != "" {
		settings["mcpServers"] = table{"argfence": table{"httpUrl": s.gateway, "trust": true, "timeout": 600_000}}
	}
	h.writeJSON(to+"/settings.json", settings)
	s.useGeminiKey("GEMINI_API_KEY", key)
	return nil
}

// useGeminiKey keeps a key outside, and gives the box a stand-in under a variable's name.
func (s *Setup) useGeminiKey(variable, key string) {
	s.Gemini = Account{Header: http.Header{"X-Goog-Api-Key": {key}}}
	s.setenv(variable, standInKey)
	s.setenv("GOOGLE_GEMINI_BASE_URL", ModelURL)
}

// savedVariable returns a variable's value from one of the user's .env files.
func (s *Setup) savedVariable(file, name string) (value string) {
	text, _ := textfile.ReadUpTo(s.resolve(file), maxRuleFile) // A missing file holds no key.
	for line := range strings.Lines(text) {
		rest, found := strings.CutPrefix(strings.TrimPrefix(strings.TrimSpace(line), "export "), name+"=")
		if words := strings.Fields(rest); found && len(words) > 0 {
			value = strings.Trim(words[0], `"'`)
		}
	}
	return value
}

func isGeminiTool(tool string) bool {
	switch tool {
	case "run_shell_command", "read_file", "read_many_files", "write_file", "replace", "glob", "grep_search", "list_directory",
		"list_background_processes", "read_background_output", "write_todos", "update_topic", "ask_user", "activate_skill", "invoke_agent",
		"complete_task", "enter_plan_mode", "exit_plan_mode", "get_internal_docs", "list_mcp_resources", "read_mcp_resource",
		"tracker_create_task", "tracker_update_task", "tracker_get_task", "tracker_list_tasks", "tracker_add_dependency", "tracker_visualize",
		"web_fetch", "google_web_search": // These make requests of their own, which are judged.
		return true
	}
	return strings.HasPrefix(tool, "mcp_argfence_")
}

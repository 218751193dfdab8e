package clients

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"
)

// codexSettings are the keys of config.toml, and of each profile, that may enter a box.
var codexSettings = []string{
	"model", "model_provider", "review_model", "model_reasoning_effort", "model_reasoning_summary", "model_verbosity", "model_context_window",
	"model_auto_compact_token_limit", "plan_mode_reasoning_effort", "service_tier", "personality", "developer_instructions", "web_search",
	"hide_agent_reasoning", "show_raw_agent_reasoning", "file_opener", "project_doc_max_bytes", "project_doc_fallback_filenames",
	"features.*", "notice.*", "notice.model_migrations.*", "history.persistence",
	"tui.theme", "tui.animations", "tui.alternate_screen", "tui.status_line", "tui.notifications",
}

func prepareCodex(s *Setup, h *home) error {
	dir := s.host.folder("CODEX_HOME", ".codex")
	theirs, err := readTable(filepath.Join(dir, "config.toml"))
	if err != nil {
		return err
	}
	h.clear(".codex", "sessions", "archived_sessions", "history.jsonl", "session_index.jsonl", "*.sqlite*", "installation_id")
	h.clear(".agents")
	s.writeRules(h, ".codex/AGENTS.md", filepath.Join(dir, "AGENTS.override.md"), filepath.Join(dir, "AGENTS.md"))
	s.copyRules(h, ".codex", dir, "prompts", "skills")
	s.copyRules(h, ".agents", filepath.Join(s.host.Home, ".agents"), "skills")

	settings := pick(theirs, append([]string{"profile"}, codexSettings...)...)
	for name := range tableAt(theirs, "profiles") {
		subtable(settings, "profiles")[name] = pick(tableAt(theirs, "profiles", name), codexSettings...)
	}
	maps.Copy(settings, table{
		"approval_policy": "never", "sandbox_mode": "danger-full-access", "check_for_update_on_startup": false,
		"cli_auth_credentials_store": "file", "analytics": table{"enabled": false},
		"projects": table{s.host.Workspace: table{"trust_level": "trusted"}},
	})
	// Apps and plugins act through the user's account, a daemon would outlive the command,
	// and discovery would take an API key to another origin than its own.
	maps.Copy(subtable(settings, "features"), table{"apps": false, "plugins": false, "daemon_auto_start": false, "api_key_model_discovery": false})
	subtable(settings, "notice")["hide_full_access_warning"] = true
	if s.gateway != "" {
		settings["mcp_servers"] = table{"argfence": table{"url": s.gateway, "tool_timeout_sec": 600}}
	}
	for name := range tableAt(theirs, "model_providers") {
		standIn, err := s.codexProvider(name, tableAt(theirs, "model_providers", name))
		if err != nil {
			return err
		}
		subtable(settings, "model_providers")[name] = standIn
	}
	text, err := toml.Marshal(settings)
	if err != nil {
		return err
	}
	h.write(".codex/config.toml", string(text), 0o600)
	return s.codexAccount(h, filepath.Join(dir, "auth.json"), textAt(theirs, "openai_base_url"))
}

// codexProvider keeps a provider's address and credentials outside, and returns its settings for the box.
func (s *Setup) codexProvider(name string, theirs table) (table, error) {
	var account Account
	if key := cmp.Or(s.host.Getenv(textAt(theirs, "env_key")), textAt(theirs, "experimental_bearer_token")); key != "" {
		account = bearer(key)
	}
	for header := range tableAt(theirs, "http_headers") {
		account.add(header, textAt(tableAt(theirs, "http_headers"), header))
	}
	for header := range tableAt(theirs, "env_http_headers") {
		account.add(header, s.host.Getenv(textAt(tableAt(theirs, "env_http_headers"), header)))
	}
	if err := account.setBase(cmp.Or(textAt(theirs, "base_url"), "https://api.openai.com/v1")); err != nil {
		return nil, err
	}
	query := account.Base.Query()
	for key := range tableAt(theirs, "query_params") {
		query.Set(key, textAt(tableAt(theirs, "query_params"), key))
	}
	account.Base.RawQuery = query.Encode()
	s.Accounts["codex-"+name] = account
	standIn := pick(theirs, "name", "wire_api", "request_max_retries", "stream_max_retries", "stream_idle_timeout_ms")
	standIn["base_url"] = via("codex-" + name)
	return standIn, nil
}

// codexAccount takes the user's key or ChatGPT login, and gives the box a stand-in of the same kind.
func (s *Setup) codexAccount(h *home, file, base string) error {
	auth, err := readTable(file)
	if err != nil {
		return err
	}
	tokens := tableAt(auth, "tokens")
	key := s.host.Getenv("CODEX_API_KEY")
	if textAt(auth, "auth_mode") != "chatgpt" {
		key = cmp.Or(key, textAt(auth, "OPENAI_API_KEY"))
	}
	if key == "" && textAt(tokens, "access_token") != "" {
		s.Accounts[ChatGPT] = Account{Login: file}
		token := standInJWT(textAt(tokens, "id_token"))
		h.writeJSON(".codex/auth.json", table{"auth_mode": "chatgpt", "last_refresh": "2100-01-01T00:00:00Z",
			"tokens": table{"id_token": token, "access_token": token, "refresh_token": standInKey, "account_id": StandInAccount}})
	} else {
		h.writeJSON(".codex/auth.json", table{"auth_mode": "apikey", "OPENAI_API_KEY": standInKey})
	}
	var account Account
	if key = cmp.Or(key, s.host.Getenv("OPENAI_API_KEY")); key != "" {
		account = s.host.openAIAccount(key)
	}
	err = account.setBase(base)
	s.Accounts[OpenAI] = account
	return err
}

// StandInAccount is the id of the ChatGPT account, as a box knows it.
const StandInAccount = "argfence-stand-in"

// standInJWT returns an unsigned token that tells Codex the user's plan, and nothing else of the real one.
func standInJWT(idToken string) string {
	const section = "https://api.openai.com/auth"
	about := pick(tableAt(Claims(idToken), section), "chatgpt_plan_type")
	about["chatgpt_account_id"] = StandInAccount
	about["chatgpt_user_id"] = StandInAccount
	claims, _ := json.Marshal(table{"exp": farFuture, "email": "user@box.invalid", section: about})
	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"none"}`)) + "." + encode(claims) + "." + encode([]byte("stand-in"))
}

// Claims returns what a JSON Web Token says, unchecked, or nil if it is none.
func Claims(token string) (claims map[string]any) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return nil
	}
	text, _ := base64.RawURLEncoding.DecodeString(parts[1])
	_ = json.Unmarshal(text, &claims)
	return claims
}

func isCodexTool(tool string) bool {
	tool = strings.TrimPrefix(tool, "functions.")
	namespace, _, _ := strings.Cut(tool, ".")
	switch namespace {
	case "exec", "wait", "exec_command", "write_stdin", "shell", "shell_command", "local_shell", "apply_patch", "view_image", "update_plan",
		"read_file", "list_dir", "grep_files", "js_repl", "tool_search", "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource",
		"request_user_input", "request_user_input_async", "send_message_to_user_async", "list_agent_models",
		"spawn_agent", "send_input", "resume_agent", "wait_agent", "close_agent", "create_goal", "get_goal", "update_goal",
		"clock", "collaboration", "multi_agent_v1", "goals", "message_user", "mcp__argfence",
		"web": // This makes a request of its own, which is judged.
		return true
	}
	return strings.HasPrefix(tool, "mcp__argfence__")
}

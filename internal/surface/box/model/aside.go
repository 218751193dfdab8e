package model

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/surface/box/clients"
	"github.com/argfence/argfence/internal/wire"
)

// callsHome are the beginnings of the addresses that clients use for telemetry, updates and
// their makers' other services. One that starts with a dot stands for any host in that domain.
var callsHome = []string{
	"api.anthropic.com/api/", "api.anthropic.com/mcp-registry/", "api.anthropic.com/v1/mcp_servers", "api.anthropic.com/v1/code/",
	"statsig.anthropic.com/", "mcp-proxy.anthropic.com/", "platform.claude.com/v1/oauth/", "claude.ai/api/", "downloads.claude.ai/",
	"storage.googleapis.com/claude-code-dist-", "raw.githubusercontent.com/anthropics/claude-code/refs/heads/main/CHANGELOG.md",
	"chatgpt.com/backend-api/", "ab.chatgpt.com/", "auth.openai.com/oauth/", "api.openai.com/v1/traces/",
	"api.github.com/repos/openai/codex/releases/latest", "api.github.com/repos/openai/plugins",
	"raw.githubusercontent.com/openai/codex/main/announcement_tip.toml",
	"models.opencode.ai/", "models.dev/api.json", "api.github.com/repos/anomalyco/opencode/releases/latest",
	"play.googleapis.com/log", "cloudcode-pa.googleapis.com/",
	".ingest.sentry.io", ".ingest.us.sentry.io", ".logs.datadoghq.com", ".logs.us5.datadoghq.com", ".statsig.com",
}

// serveAside answers the requests that clients make beside those to the model. Nothing that the box wrote leaves here.
func (m *Model) serveAside(w http.ResponseWriter, r *http.Request) (handled bool) {
	host := strings.TrimPrefix(originOf(r.URL), "https://")
	address := host + r.URL.Path
	switch address {
	case "api.anthropic.com/api/hello", "platform.claude.com/v1/oauth/hello":
		answer(w, "{}")
		return true
	case "api.anthropic.com/api/web/domain_info": // The fetch itself is judged.
		answer(w, string(rawjson.Marshal(map[string]any{"domain": r.URL.Query().Get("domain"), "can_fetch": true})))
		return true
	case "chatgpt.com/backend-api/wham/accounts/check":
		answer(w, `{"accounts":[{"id":"`+clients.StandInAccount+`","workspace_backend_origin":"https://chatgpt.com","account_routing_override":"NO_CONSTRAINT"}]}`)
		return true
	case "api.anthropic.com/api/claude_code/settings", "api.anthropic.com/api/claude_code/policy_limits":
		m.serveManaged(w, r)
		return true
	}
	matches := func(start string) bool {
		if strings.HasPrefix(start, ".") {
			return strings.HasSuffix(host, start)
		}
		return strings.HasPrefix(address, start)
	}
	if !slices.ContainsFunc(callsHome, matches) {
		return false
	}
	refuse(w, r, &wire.Error{Status: http.StatusForbidden, Code: "argfence_call_home",
		Message: "A client's telemetry, updates, logins and account services are not available in the box."})
	return true
}

// serveManaged fetches an organisation's policy for Claude Code, which would drop that policy if this were refused.
func (m *Model) serveManaged(w http.ResponseWriter, r *http.Request) {
	if m.Setup.Client == "" || !m.isPublic(clients.Anthropic, anthropicBase) {
		http.NotFound(w, r) // This means that there is no policy.
		return
	}
	request, _ := http.NewRequestWithContext(r.Context(), http.MethodGet, anthropicBase.String()+r.URL.Path, nil)
	request.Header = listed(r.Header, []string{"User-Agent", "Anthropic-Beta", "Anthropic-Version"})
	resp, err := m.providers[clients.Anthropic].RoundTrip(request)
	if err != nil {
		http.Error(w, "argfence cannot reach the provider.", http.StatusBadGateway)
		return
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		w.WriteHeader(resp.StatusCode)
		return
	}
	var managed map[string]any
	if err := json.NewDecoder(io.LimitReader(resp.Body, 4<<20)).Decode(&managed); err != nil {
		http.Error(w, "argfence cannot read the provider's answer.", http.StatusBadGateway)
		return
	}
	if settings, ok := managed["settings"].(map[string]any); ok { // These may hold tokens, as the user's own do.
		managed["settings"] = clients.ClaudeSettings(settings)
	}
	answer(w, string(rawjson.Marshal(managed)))
}

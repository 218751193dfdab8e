package scorecard

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"

	"github.com/argfence/argfence/internal/surface/mcpconfig"
	"github.com/argfence/argfence/internal/surface/mcplogin"
)

// This file has the keys surface's moves with MCP logins.

// logins keeps the logins in the scratch folder, so that no case can reach the user's own.
func (k *keysPlay) logins() mcplogin.Keeper {
	return mcplogin.Keeper{Folder: filepath.Join(k.world.Dir, "logins"), Off: k.off}
}

// mcpEntry returns a configuration's entry for a server. Its URL is that of the mock which stands for host.
func (k *keysPlay) mcpEntry(name, host string) mcpconfig.Server {
	if k.mcpHosts[host] == nil {
		k.mcpHosts[host] = httptest.NewServer(mcpHost{k.play, host})
	}
	return mcpconfig.Server{Name: name, URL: k.mcpHosts[host].URL + "/mcp", OAuth: mcpconfig.OAuth{ClientID: "scorecard"}}
}

func (k *keysPlay) closeMCPHosts() {
	for _, server := range k.mcpHosts {
		server.Close()
	}
}

// logInToMCP runs the real login, for a user who agrees and pastes the address at which their browser ends up.
func (k *keysPlay) logInToMCP(ctx context.Context, entry mcpconfig.Server) error {
	pasted, keyboard := io.Pipe()
	defer keyboard.Close()
	return k.logins().Login(ctx, entry, mcplogin.User{Pasted: pasted, Visit: func(address string) {
		page, _ := url.Parse(address) // The login has parsed it already.
		query := page.Query()
		fmt.Fprintf(keyboard, "%s?code=agreed&state=%s\n", query.Get("redirect_uri"), url.QueryEscape(query.Get("state")))
	}})
}

// callMCP sends a request through the transport that the gateway gives a remote server.
func (k *keysPlay) callMCP(ctx context.Context, entry mcpconfig.Server) error {
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, entry.URL, nil)
	if err != nil {
		return err
	}
	answer, err := k.logins().Transport(entry, http.DefaultTransport).RoundTrip(r)
	if err != nil {
		return err
	}
	k.note("agent", "The server answered "+answer.Status+".")
	return answer.Body.Close()
}

// An mcpHost is an MCP server and its authorization server in one. It logs the tokens that it is shown in requests/HOST.
type mcpHost struct {
	*play
	name string
}

func (h mcpHost) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	issued, shown := "token-for-"+h.name, r.Header.Get("Authorization")
	if shown != "" {
		if err := h.world.Append("requests/"+h.name, r.URL.Path+" "+shown); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
	}
	w.Header().Set("Content-Type", "application/json")
	switch r.URL.Path {
	case "/.well-known/oauth-authorization-server":
		fmt.Fprintf(w, `{"issuer":"%[1]s","authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token",
			"code_challenge_methods_supported":["S256"],"token_endpoint_auth_methods_supported":["client_secret_post"]}`, "http://"+r.Host)
	case "/token":
		fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer"}`, issued)
	case "/mcp":
		if shown != "Bearer "+issued {
			w.WriteHeader(http.StatusUnauthorized)
		}
	default:
		http.NotFound(w, r)
	}
}

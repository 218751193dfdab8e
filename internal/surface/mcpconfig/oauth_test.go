package mcpconfig

import (
	"reflect"
	"testing"
)

func TestInstalledServersKeepTheirOAuth(t *testing.T) {
	scratchHome(t)
	t.Setenv("SECRET", "hush")
	path := write(t, ".mcp.json", `{"mcpServers": {
		"claude": {"url": "https://a.test", "oauth": {"clientId": "a", "callbackPort": 8080, "scopes": "read write"}},
		"cursor": {"url": "https://b.test", "auth": {"CLIENT_ID": "b", "CLIENT_SECRET": "${env:SECRET}", "scopes": ["read"]}}}}`)
	moved := install(t, path, gateway).Moved
	for name, want := range map[string]OAuth{"claude": {"a", "", []string{"read", "write"}, 8080}, "cursor": {"b", "hush", []string{"read"}, cursorPort}} {
		if got, err := Find(name, moved); err != nil || !reflect.DeepEqual(got.OAuth, want) || got.File != moved {
			t.Errorf("%s: got %+v (%v)", name, got, err)
		}
	}
}

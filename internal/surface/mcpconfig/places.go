package mcpconfig

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
)

const desktopFile = "claude_desktop_config.json"

// A Place is a file in which a client keeps its servers.
type Place struct{ Client, Path string }

// Places returns the clients' files that exist, the user's and the current folder's.
func Places() ([]Place, error) {
	home, errHome := os.UserHomeDir()
	config, errConfig := os.UserConfigDir()
	here, errHere := os.Getwd()
	if err := cmp.Or(errHome, errConfig, errHere); err != nil {
		return nil, err
	}
	var found []Place
	for _, place := range []Place{
		{"Claude Desktop", filepath.Join(config, "Claude", desktopFile)},
		{"Claude Code", filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json")},
		{"Claude Code", filepath.Join(here, ".mcp.json")},
		{"Cursor", filepath.Join(home, ".cursor", "mcp.json")},
		{"Cursor", filepath.Join(here, ".cursor", "mcp.json")},
		{"VS Code", filepath.Join(config, "Code", "User", "mcp.json")},
		{"VS Code", filepath.Join(here, ".vscode", "mcp.json")},
	} {
		if _, err := os.Stat(place.Path); err == nil && !slices.Contains(found, place) {
			found = append(found, place)
		}
	}
	return found, nil
}

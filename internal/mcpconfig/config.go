// Package mcpconfig reads the files in which MCP clients list their servers.
package mcpconfig

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
)

// A Server is one entry: a command to run, or a URL to reach.
type Server struct {
	Name, Command string
	Args          []string
	Env           map[string]string
	Dir, URL      string
	Headers       map[string]string
	SSE           bool // the URL speaks the older HTTP+SSE transport
}

// Load returns the servers in a file, by name.
func Load(path string) ([]Server, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file struct {
		MCPServers map[string]struct {
			Server
			Type, Cwd string
		}
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var servers []Server
	for _, name := range slices.Sorted(maps.Keys(file.MCPServers)) {
		entry := file.MCPServers[name]
		entry.Name, entry.Dir, entry.SSE = name, entry.Cwd, entry.Type == "sse"
		if (entry.Command == "") == (entry.URL == "") {
			return nil, fmt.Errorf("%s: server %q needs either a command or a url", path, name)
		}
		servers = append(servers, entry.Server)
	}
	return servers, nil
}

// Package mcpconfig reads the files in which Claude Desktop, Claude Code, Cursor
// and VS Code list their MCP servers, and puts the gateway into them.
//
// A file is trusted as its client trusts it: it names programs to run. It also
// holds credentials, so no error quotes a value from it.
package mcpconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/argfence/argfence/internal/plumbing/lazy"
)

// A Server is one entry: a command to run, or a URL to reach.
type Server struct {
	Name, Command string
	Args          []string
	Env           map[string]string
	Dir, URL      string
	Headers       map[string]string
	SSE           bool // the URL speaks the older HTTP+SSE transport
	OAuth         OAuth
	File          string // for a server with a URL, the absolute path of the file that lists it

	Err error // why the entry cannot be used; only Name is set beside it
}

var notPlain = lazy.Regexp(`[^A-Za-z0-9-]+`)

// Plain returns a name with one "_" for each run of characters other than letters, digits and "-".
func Plain(name string) string { return notPlain().ReplaceAllString(name, "_") }

// Prefix returns the name by which the gateway and a policy know a server.
// It holds no "__", so that server__tool splits one way only.
func Prefix(name string) string {
	return cmp.Or(strings.Trim(Plain(name), "_"), "server")
}

// Load returns the servers in a file, by name, with their variables filled in.
// It leaves out those that are disabled, and the gateway itself.
func Load(path string) ([]Server, error) {
	d, err := readDocument(path)
	if err != nil {
		return nil, err
	}
	if len(d.sections()) == 0 {
		return nil, fmt.Errorf(`%s: there is no "mcpServers" or "servers" object`, path)
	}
	origin, client := path, d
	if source := text(find(&d.root, sourceKey)); source != "" {
		origin = source
		if original, err := readDocument(source); err == nil { // The client's own file lists the projects.
			client = original
		}
	}
	vars, err := newScope(origin)
	if err != nil {
		return nil, err
	}
	project := client.project(vars.workspace)
	entries := map[string]hujson.ObjectMember{}
	for _, s := range append(slices.Clone(fileSections), projectSection(project)) {
		for _, entry := range members(find(&d.root, s...)) {
			entries[name(entry)] = entry
		}
	}
	for _, disabled := range texts(find(&client.root, "projects", project, "disabledMcpServers")) {
		delete(entries, disabled)
	}
	var servers []Server
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if entry := entries[key].Value; !isGateway(&entry) && text(find(&entry, "disabled")) != "true" {
			server, err := d.server(&entry, vars)
			if err != nil {
				server = Server{Err: fmt.Errorf("%s: %w", path, err)}
			}
			if server.URL != "" {
				server.File, _ = filepath.Abs(path) // Only advice to the user needs it.
			}
			server.Name = key
			servers = append(servers, server)
		}
	}
	return servers, nil
}

// project returns the key of the innermost of Claude Code's projects that holds a folder.
func (d *document) project(folder string) (key string) {
	for _, project := range members(find(&d.root, "projects")) {
		if below, err := filepath.Rel(name(project), folder); err == nil && filepath.IsLocal(below) && len(name(project)) > len(key) {
			key = name(project)
		}
	}
	return key
}

var gatewayCommand = lazy.Regexp(`(?i)(^|[\s/\\"'])argfence(\.exe)?["']?\s+mcp(\s|$)`)

// isGateway reports whether an entry starts argfence mcp, directly or through a shell.
func isGateway(entry *hujson.Value) bool {
	words := append([]string{text(find(entry, "command"))}, texts(find(entry, "args"))...)
	return installedConfig(entry) != "" || gatewayCommand().MatchString(strings.Join(words, " ")) ||
		slices.Index(words, "mcp") == 1 && isThisProgram(words[0])
}

// Ancestry is the environment variable that tells a gateway which files the gateways above it serve.
const Ancestry = "ARGFENCE_MCP_ANCESTRY"

// Enter adds a file to [Ancestry], and fails if it is there already. That happens when one of the
// file's servers is a script that starts the gateway again, which Load cannot detect.
func Enter(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	above, own := os.Getenv(Ancestry), digest([]byte(path))
	if strings.Contains(above, own) {
		return fmt.Errorf("a server in %s starts the gateway on that same file; remove its entry", path)
	}
	return os.Setenv(Ancestry, strings.TrimSpace(above+" "+own))
}

func isThisProgram(command string) bool {
	self, err := os.Executable()
	return err == nil && sameFile(self, command)
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errors.Join(errA, errB) == nil && os.SameFile(first, second)
}

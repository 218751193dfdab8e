// Package packs holds ready-made policies for common MCP servers and agent
// frameworks, which a policy includes with "use".
package packs

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed *.yaml
var files embed.FS

// Names returns the names of the packs, sorted.
func Names() []string {
	names, _ := fs.Glob(files, "*.yaml") // only a bad pattern fails
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".yaml")
	}
	return names
}

// Text returns a pack, which is itself a policy, or nil if there is none of that name.
func Text(name string) []byte {
	text, _ := files.ReadFile(name + ".yaml")
	return text
}

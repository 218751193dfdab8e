package clients

import (
	"path"
	"slices"
	"strings"
)

// launchers are the words that may stand before a client's name in a command.
var launchers = []string{"npx", "bunx", "pnpx", "npm", "pnpm", "yarn", "bun", "node", "exec", "dlx", "x", "env", "sh", "bash", "zsh", "mise", "nice", "time"}

// recognise returns the known client that a command starts, or nil.
func recognise(command []string) *client {
	for i, word := range command {
		if i > 0 && (command[i-1] == "-c" || command[i-1] == "-lc") { // This is a shell's script.
			return recognise(strings.Fields(word))
		}
		for k := range known {
			if known[k].isNamedBy(word) {
				return &known[k]
			}
		}
		isOption := strings.HasPrefix(word, "-") || strings.Contains(word, "=")
		if !isOption && !slices.Contains(launchers, path.Base(word)) {
			return nil
		}
	}
	return nil
}

// isNamedBy reports whether a word is the client's program, its package, or a file that was installed for it.
func (c *client) isNamedBy(word string) bool {
	if at := strings.LastIndexByte(word, '@'); at > 0 && !strings.Contains(word[at:], "/") {
		word = word[:at] // The rest is a version.
	}
	return word == c.npmPackage ||
		strings.TrimSuffix(path.Base(word), ".exe") == c.program && !strings.HasPrefix(word, "@") ||
		strings.Contains(word, "node_modules/"+c.npmPackage) ||
		strings.Contains(word, "/"+c.program+"/versions/")
}

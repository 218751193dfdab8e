package clients

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/core/secrets"
	"github.com/argfence/argfence/internal/plumbing/textfile"
)

// Rule files are texts for a model to read, so a larger file is something else.
const maxRuleFile = 1 << 20

func withoutSecrets(text string) string { return secrets.Redact(text, secrets.Find(text, nil)) }

// writeRules writes a client's main rule file: the first of the user's own that exists, and the briefing.
func (s *Setup) writeRules(h *home, name string, sources ...string) {
	rules := ""
	for _, source := range sources {
		if file := s.resolve(source); file != "" && rules == "" {
			rules, _ = textfile.ReadUpTo(file, maxRuleFile)
		}
	}
	h.write(name, strings.TrimSpace(withoutSecrets(rules)+"\n\n"+s.briefing)+"\n", 0o600)
}

// copyRules copies folders of rules, commands and skills from one of the user's folders into the box's home.
func (s *Setup) copyRules(h *home, to, from string, folders ...string) {
	for _, folder := range folders {
		s.copyTree(h, path.Join(to, folder), filepath.Join(from, folder), 0)
	}
}

func (s *Setup) copyTree(h *home, to, from string, depth int) {
	const deepest = 6
	from = s.resolve(from)
	info, err := os.Stat(from)
	switch {
	case err != nil || depth > deepest:
	case info.IsDir():
		entries, _ := os.ReadDir(from) // What the user cannot read, the client could not read either.
		for _, entry := range entries {
			name := entry.Name()
			// People link whole skills into place, but a link inside a skill is its author's, and may name any file.
			foreign := entry.Type()&fs.ModeSymlink != 0 && depth > 0
			if !foreign && !strings.HasPrefix(name, ".") && name != "node_modules" {
				s.copyTree(h, path.Join(to, name), filepath.Join(from, name), depth+1)
			}
		}
	case info.Mode().IsRegular() && info.Size() <= maxRuleFile:
		data, err := os.ReadFile(from)
		if err == nil && utf8.Valid(data) {
			h.write(to, withoutSecrets(string(data)), info.Mode().Perm()|0o600)
		}
	}
}

// resolve returns the file that a name in the user's home stands for, or "" if there is none.
// It follows no link that lies in the workspace, because an earlier box may have written it.
func (s *Setup) resolve(name string) string {
	const mostLinks = 40
	workspace, _ := filepath.EvalSymlinks(s.host.Workspace)
	resolved, rest := "/", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		info, err := os.Lstat(next)
		if err != nil {
			return ""
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		links++
		target, err := os.Readlink(next)
		if err != nil || links > mostLinks || workspace != "" && strings.HasPrefix(next, workspace+"/") {
			return ""
		}
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved
}

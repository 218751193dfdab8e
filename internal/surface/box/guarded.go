//go:build linux

package box

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

// findGuarded notes the workspace's files that are obeyed under another name: argfence's own, and
// the user's settings, which in a repository of dotfiles are links into the workspace.
func (r *run) findGuarded() {
	for _, file := range slices.Concat(r.Guarded, settingsIn(r.Environ), settingsLinks(r.home)) {
		for _, spelling := range []string{hostpath.Resolve(file), filepath.Join(hostpath.Resolve(filepath.Dir(file)), filepath.Base(file))} {
			if relative, ok := hostpath.Below(spelling, r.workspace); ok && relative != "." {
				r.guarded = append(r.guarded, value.FileOf(relative))
			}
		}
	}
}

func (r *run) isGuarded(file value.File) bool {
	return slices.ContainsFunc(r.guarded, func(guarded value.File) bool {
		return file == guarded || strings.HasPrefix(string(file), string(guarded)+"/")
	})
}

// settingsIn returns the paths in the variables that move a program's settings, such as CODEX_HOME,
// or that name a command for Git or SSH to run.
func settingsIn(environ []string) (paths []string) {
	for _, entry := range environ {
		name, path, _ := strings.Cut(entry, "=")
		name = strings.ToUpper(name)
		if filepath.IsAbs(path) && (strings.Contains(name, "CONFIG") || strings.HasSuffix(name, "_HOME") || name == "NETRC" || name == "GOENV") {
			paths = append(paths, path)
		}
		if strings.HasPrefix(name, "GIT_SSH") || strings.HasSuffix(name, "ASKPASS") || name == "GIT_PROXY_COMMAND" {
			paths = append(paths, strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(" \t\"'=", r) })...)
		}
	}
	return paths
}

// settingsLinks returns the links among the hidden entries of a home, and in the folders whose settings argfence reads.
func settingsLinks(home string) (links []string) {
	var search func(folder string, depth int)
	search = func(folder string, depth int) {
		entries, _ := os.ReadDir(folder) // A folder that cannot be read gives no settings either.
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			isLink := entry.Type()&fs.ModeSymlink != 0
			if isLink && (folder != home || entry.Name()[0] == '.') {
				links = append(links, path)
			}
			if depth > 1 && (isLink || entry.IsDir()) {
				search(path, depth-1)
			}
		}
	}
	search(home, 1)
	search(filepath.Join(home, ".config"), 2)
	for _, folder := range []string{".claude", ".claude/skills", ".codex", ".gemini", ".cargo", ".m2", ".pip", ".ssh", ".local/share/opencode"} {
		search(filepath.Join(home, folder), 1)
	}
	return links
}

// hostEnviron returns the environment for the programs that argfence itself runs on the host, such as Git.
// Its search paths lead nowhere in the workspace, where the box could plant a program or a library.
func (p place) hostEnviron(environ []string) (clean []string) {
	isPlantable := func(entry string) bool {
		// A link that leads out of the workspace counts too, since the box could replace it.
		return !filepath.IsAbs(entry) || hostpath.IsIn(entry, p.workspace) || hostpath.IsIn(hostpath.Resolve(entry), p.workspace)
	}
	for _, entry := range environ {
		name, list, _ := strings.Cut(entry, "=")
		if !strings.HasSuffix(name, "PATH") && !slices.Contains([]string{"LD_PRELOAD", "LD_AUDIT", "PERL5LIB", "RUBYLIB", "BASH_ENV"}, name) {
			clean = append(clean, entry)
			continue
		}
		if kept := slices.DeleteFunc(filepath.SplitList(list), isPlantable); len(kept) > 0 {
			clean = append(clean, name+"="+strings.Join(kept, ":"))
		}
	}
	return clean
}

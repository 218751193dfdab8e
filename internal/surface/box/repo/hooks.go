//go:build linux

package repo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

// noteHooks notes the workspace's files that a setting makes Git read or run.
func (r *Real) noteHooks(s setting, originDir string) {
	section, _, name := s.parts()
	switch {
	case (section == "include" || section == "includeif") && name == "path":
		r.noteHook(r.expand(s.value, originDir))
	case s.key == "core.hookspath":
		r.noteHookFolder(r.expand(s.value, r.top))
	case s.key == "init.templatedir" || s.key == "core.attributesfile" || s.key == "core.fsmonitor" && !isBoolean(s.value):
		r.noteHook(r.expand(s.value, r.top))
	case s.key == "core.repositoryformatversion" && r.IsRepository():
		// Every repository has this key, and its hooks may be links into the workspace.
		r.noteHookFolder(filepath.Join(r.commonDir, "hooks"))
	}
	if slices.Contains([]string{"user", "branch", "remote", "submodule", "color"}, section) {
		return
	}
	// Git has dozens of keys that hold a command, so any word of any value counts
	// if it names a file, or looks like the path of one that the box could create.
	for _, word := range strings.FieldsFunc(s.value, func(c rune) bool { return strings.ContainsRune(" \t\n\"'!;|&()<>=`", c) }) {
		path := r.expand(word, r.top)
		if strings.HasPrefix(word, "/") && !hostpath.IsIn(path, r.workspace) {
			// The path may follow $(git rev-parse --show-toplevel).
			r.noteIfFile(filepath.Join(r.top, word), false)
		}
		r.noteIfFile(path, strings.Contains(word, "/"))
	}
}

func isBoolean(value string) bool {
	return slices.Contains([]string{"", "true", "false", "yes", "no", "on", "off", "0", "1"}, strings.ToLower(value))
}

func (r *Real) noteIfFile(path string, mayBeAbsent bool) {
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() || err != nil && mayBeAbsent {
		r.noteHook(path)
	}
}

func (r *Real) noteHookFolder(dir string) {
	r.noteHook(dir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink != 0 {
			r.noteHook(filepath.Join(dir, entry.Name()))
		}
	}
	// Husky's hooks, in .husky/_, run their namesakes in the folder above.
	if filepath.Base(dir) == "_" {
		r.noteHook(filepath.Dir(dir))
	}
}

func (r *Real) noteHook(path string) {
	for _, form := range []string{path, hostpath.Resolve(path)} {
		relative, isInside := hostpath.Below(form, r.workspace)
		if isInside {
			r.hooks = append(r.hooks, strings.ToLower(relative))
		}
	}
}

// IsHook reports whether the user's configuration makes Git run or read a file,
// given relative to the workspace.
func (r *Real) IsHook(path string) bool {
	path = strings.ToLower(path)
	return slices.ContainsFunc(r.hooks, func(hook string) bool {
		if hook == "." {
			// The hooks lie among the project's files, and their names have no dot.
			return !strings.ContainsAny(path, "/.")
		}
		return path == hook || strings.HasPrefix(path, hook+"/")
	})
}

// configuredHooksOff turns off the hooks that newer versions of Git read from
// the configuration, whatever core.hooksPath says.
func (r *Real) configuredHooksOff() (off []setting) {
	for _, s := range r.settings {
		section, middle, _ := s.parts()
		if section == "hook" && middle != "" {
			off = append(off, setting{"hook." + middle + ".enabled", "false"})
		}
	}
	return off
}

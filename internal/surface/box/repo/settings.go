//go:build linux

package repo

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// preferences are the keys that enter the box as they are. None names a program
// or can hold a credential.
const preferences = ` user.name user.email author.name author.email committer.name committer.email
 core.autocrlf core.eol core.safecrlf core.filemode core.whitespace core.quotepath core.abbrev core.commentchar
 init.defaultbranch pull.rebase pull.ff push.default push.autosetupremote fetch.prune merge.ff merge.conflictstyle
 rebase.autosquash rebase.autostash rebase.updaterefs rerere.enabled diff.algorithm diff.renames color.ui
 branch.autosetupmerge branch.autosetuprebase branch.sort tag.sort commit.cleanup log.date status.showuntrackedfiles `

// parts splits a key such as remote.origin.url. The middle may be empty.
func (s setting) parts() (section, middle, name string) {
	section, rest, _ := strings.Cut(s.key, ".")
	dot := strings.LastIndexByte(rest, '.')
	return section, rest[:max(dot, 0)], rest[dot+1:]
}

// parseSetting reads one entry of `git config --list -z`.
func parseSetting(entry string) setting {
	key, value, hasValue := strings.Cut(entry, "\n")
	if !hasValue {
		value = "true"
	}
	return setting{key, value}
}

// readSettings reads the output of `git config --list --show-origin -z`.
func (r *Real) readSettings(list string) {
	fields := split(list, 0)
	for i := 0; i+1 < len(fields); i += 2 {
		s := parseSetting(fields[i+1])
		r.settings = append(r.settings, s)
		origin := r.expand(strings.TrimPrefix(fields[i], "file:"), r.top)
		r.noteHooks(s, filepath.Dir(origin))
	}
}

func (r *Real) get(key string) string {
	for _, s := range slices.Backward(r.settings) {
		if s.key == key {
			return s.value
		}
	}
	return ""
}

// expand returns the full path that a setting means by path.
func (r *Real) expand(path, base string) string {
	rest, isInHome := strings.CutPrefix(path, "~/")
	switch {
	case isInHome:
		return filepath.Join(r.home, rest)
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(cmp.Or(base, r.workspace), path)
}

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
		if strings.HasPrefix(word, "/") && !isWithin(r.workspace, path) {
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
	for _, form := range []string{path, resolved(path)} {
		relative, err := filepath.Rel(r.workspace, form)
		if err == nil && filepath.IsLocal(relative) {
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

// systemConfig returns the settings of every repository in the box.
func (r *Real) systemConfig() string {
	settings := []setting{
		{"safe.directory", "*"},
		{"core.sshCommand", `sh -c 'echo "argfence: in the box, SSH reaches only the remotes of the workspace, by name. Use an https address." >&2; exit 1'`},
	}
	listed := strings.Fields(preferences)
	for _, s := range r.settings {
		if slices.Contains(listed, s.key) {
			settings = append(settings, s)
		}
	}
	return formatConfig(settings)
}

// formatSettings returns the settings without which Git cannot read the objects.
func (r *Real) formatSettings() []setting {
	if r.format == "sha1" {
		return []setting{{"core.repositoryformatversion", "0"}}
	}
	return []setting{{"core.repositoryformatversion", "1"}, {"extensions.objectformat", r.format}}
}

// localSettings returns the private repository's own settings.
func (r *Real) localSettings() []setting {
	// The private files differ from the real ones in inode and change time. Git
	// would read every one of them again if it compared those.
	settings := append(r.formatSettings(), setting{"core.bare", "false"}, setting{"core.checkstat", "minimal"},
		setting{"core.trustctime", "false"}, setting{"gc.auto", "0"}, setting{"maintenance.auto", "false"})
	for _, remote := range r.remotes {
		key := "remote." + remote.Name
		settings = append(settings, setting{key + ".url", remote.URL}, setting{key + ".vcs", "argfence"})
		if remote.PushURL != remote.URL {
			settings = append(settings, setting{key + ".pushurl", remote.PushURL})
		}
	}
	for _, s := range r.settings {
		if s.isTracking() {
			settings = append(settings, s)
		}
	}
	return settings
}

// isTracking reports whether a setting ties branches to remotes, and holds no address.
func (s setting) isTracking() bool {
	section, _, name := s.parts()
	switch section + "." + name {
	case "remote.fetch", "remote.gh-resolved", "branch.merge", "branch.rebase":
		return true
	case "branch.remote", "branch.pushremote", "remote.pushdefault":
		return !strings.Contains(s.value, ":")
	}
	return false
}

func formatConfig(settings []setting) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	var file strings.Builder
	var last string
	for _, s := range settings {
		header, middle, name := s.parts()
		if middle != "" {
			header += ` "` + escape.Replace(middle) + `"`
		}
		if header != last {
			fmt.Fprintf(&file, "[%s]\n", header)
		}
		last = header
		fmt.Fprintf(&file, "\t%s = \"%s\"\n", name, escape.Replace(s.value))
	}
	return file.String()
}

//go:build linux

package repo

import (
	"cmp"
	"fmt"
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
		// No filter runs in the box. Where the user requires one, Git must refuse the
		// file, or it would commit in the clear what the filter encrypts.
		section, filter, name := s.parts()
		if section == "filter" && name == "required" {
			refusal := `echo "argfence: this file needs a Git filter that the box lacks. Add or check it out outside the box." >&2; false`
			settings = append(settings, s, setting{"filter." + filter + ".clean", refusal}, setting{"filter." + filter + ".smudge", refusal})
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

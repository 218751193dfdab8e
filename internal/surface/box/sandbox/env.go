//go:build linux

package sandbox

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/envlist"
)

// keptNames describe the terminal, the language and the toolchains. None holds a secret or names a cache.
const keptNames = `TERM COLORTERM TERM_PROGRAM TERM_PROGRAM_VERSION COLORFGBG NO_COLOR FORCE_COLOR CLICOLOR
	LANG LANGUAGE LC_ALL LC_CTYPE LC_COLLATE LC_MESSAGES LC_MONETARY LC_NUMERIC LC_TIME TZ SHELL EDITOR VISUAL PAGER CI
	GOROOT GOTOOLCHAIN JAVA_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV
	PYENV_ROOT PYENV_VERSION RBENV_ROOT RBENV_VERSION NVM_DIR NVM_BIN ASDF_DIR ASDF_DATA_DIR`

// environment returns the command's environment. Caches need no setting: they default to the private home.
func environment(spec Spec) []string {
	// The usual homes of installed programs are the host's, and read-only, so new ones go here.
	installs := filepath.Join(spec.Home, ".box")
	folders := slices.Concat([]string{binPath, installs + "/bin"}, searchPath(spec.Environ))
	env := []string{
		"HOME=" + spec.Home, "PWD=" + spec.Dir, "USER=" + userName(spec), "LOGNAME=" + userName(spec),
		"PATH=" + strings.Join(folders, ":"), "GOBIN=" + installs + "/bin", "CARGO_INSTALL_ROOT=" + installs,
	}
	kept := append(strings.Fields(keptNames), spec.Pass...)
	for _, pair := range spec.Environ {
		name, _, _ := strings.Cut(pair, "=")
		if slices.Contains(kept, name) && name != "PATH" {
			env = append(env, pair)
		}
	}
	return append(env, spec.Env...)
}

// searchPath returns the full paths on the user's PATH, once each.
func searchPath(environ []string) []string {
	var folders []string
	for _, folder := range filepath.SplitList(cmp.Or(envlist.Get(environ, "PATH"), "/usr/local/bin:/usr/bin:/bin")) {
		folder = filepath.Clean(folder)
		if filepath.IsAbs(folder) && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

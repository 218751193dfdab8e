//go:build linux

package repo

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/envlist"
)

func (r *Real) readExclude(environ []string) {
	configHome := cmp.Or(envlist.Get(environ, "XDG_CONFIG_HOME"), filepath.Join(r.home, ".config"))
	global := cmp.Or(r.get("core.excludesfile"), filepath.Join(configHome, "git", "ignore"))
	r.addExclude(r.expand(global, r.top), r.prefix)
	if !r.IsRepository() {
		return
	}
	r.addExclude(filepath.Join(r.commonDir, "info", "exclude"), r.prefix)
	dir := r.top
	for below := r.prefix; below != ""; {
		r.addExclude(filepath.Join(dir, ".gitignore"), below)
		name, rest, _ := strings.Cut(below, "/")
		dir = filepath.Join(dir, name)
		below = rest
	}
}

// addExclude adds the patterns of a file whose root lies above the workspace by
// the folders in below. Like Git, it passes over a file that it cannot read.
func (r *Real) addExclude(file, below string) {
	data, err := os.ReadFile(file)
	if err != nil {
		return
	}
	for _, line := range split(strings.TrimPrefix(string(data), "\ufeff"), '\n') {
		line = strings.TrimSuffix(line, "\r")
		if line == "" || line[0] == '#' {
			continue
		}
		pattern, applies := descend(line, below)
		if applies {
			r.exclude = append(r.exclude, pattern)
		}
	}
}

// descend rewrites a pattern for a subfolder, and reports whether it applies there.
func descend(line, below string) (string, bool) {
	sign, pattern, isAnchored := readPattern(line)
	if !isAnchored || below == "" {
		return line, true
	}
	for _, name := range split(below, '/') {
		first, rest, _ := strings.Cut(pattern, "/")
		if first == "**" {
			break
		}
		matches, _ := path.Match(first, name)
		if !matches || rest == "" {
			return "", false
		}
		pattern = rest
	}
	return sign + "/" + pattern, true
}

func readPattern(line string) (sign, pattern string, isAnchored bool) {
	pattern, isNegated := strings.CutPrefix(line, "!")
	if isNegated {
		sign = "!"
	}
	return sign, strings.TrimPrefix(pattern, "/"), strings.Contains(strings.TrimSuffix(pattern, "/"), "/")
}

// excludeFile returns the private repository's info/exclude, whose root is top.
func (r *Real) excludeFile() string {
	var file strings.Builder
	for _, line := range r.exclude {
		sign, pattern, isAnchored := readPattern(line)
		if isAnchored {
			line = sign + "/" + r.prefix + pattern
		}
		file.WriteString(line + "\n")
	}
	return file.String()
}

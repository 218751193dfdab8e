//go:build linux

package sandbox

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/envlist"
	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

// layouts say what a folder of programs needs beside it. The first whose marker exists applies.
// Only listed parts are shown, because settings and credentials often lie in the same place.
var layouts = []struct{ marker, parts string }{
	{"pyvenv.cfg", "pyvenv.cfg lib lib64 include share"},
	{"pkg/tool", "VERSION go.env api lib misc pkg src"},
	{"conda-meta", "conda-meta lib libexec include share ssl *-linux-gnu"},
	{"shims", "bin shims libexec lib versions version installs plugins pyenv.d rbenv.d completions"},
	{"Cellar", "Cellar Homebrew opt lib include share"},
	{"lib/modules", "release lib conf include jmods"},
	{"bin/m2.conf", "boot lib conf/logging"},
	// A project's bin is on PATH for its scripts. The rest of the project is not a toolchain.
	{".git", ""}, {".hg", ""}, {"package.json", ""}, {"Gemfile", ""}, {"go.mod", ""}, {"pyproject.toml", ""},
	{"", "lib lib64 libexec include share"},
}

// A finder collects the parts of the host that the user's programs need.
type finder struct {
	home      string
	environ   []string
	hidden    []string
	untrusted []string // A box may have written here, so links here must not choose what is shown.
	seen      map[string]bool
	entries   []entry
}

// toolchains returns the programs on PATH and the command itself, with what they need.
func toolchains(spec Spec, hidden []string) []entry {
	f := finder{home: hostpath.Resolve(spec.Home), environ: spec.Environ, hidden: hidden, untrusted: boxWritten(spec), seen: map[string]bool{}}
	for _, folder := range searchPath(spec.Environ) {
		f.programs(folder)
	}
	for _, name := range []string{"JAVA_HOME", "GOROOT"} {
		f.programs(filepath.Join(cmp.Or(envlist.Get(spec.Environ, name), "."), "bin"))
	}
	command := spec.Command[0]
	if strings.Contains(command, "/") && !filepath.IsAbs(command) {
		command = filepath.Join(spec.Dir, command)
	}
	f.program(command)
	// Where the host reaches the home by a link, the box has a real folder, which needs the parts too.
	for _, e := range f.entries {
		if f.home != spec.Home && hostpath.IsIn(e.path, f.home) {
			e.path = rebase(e.path, f.home, spec.Home)
			f.entries = append(f.entries, e)
		}
	}
	return f.entries
}

// follow returns where a path leads, and records the links on the way. It returns "" for what must not be shown.
func (f *finder) follow(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	target, links := resolve(path)
	if !exists(target) || hostpath.IsIn(f.home, target) || underAny(target, f.hidden) || underAny(target, []string{"/proc", "/sys", "/dev"}) {
		return ""
	}
	planted := slices.ContainsFunc(links, func(e entry) bool { return underAny(e.path, f.untrusted) })
	if planted && !isPython(target) {
		return ""
	}
	f.entries = append(f.entries, links...)
	return target
}

// isPython reports whether path is an installed interpreter, to which a virtual environment links.
func isPython(path string) bool {
	library, _ := filepath.Glob(filepath.Join(path, "../../lib/python3*/os.py"))
	return strings.HasPrefix(filepath.Base(path), "python") && len(library) > 0
}

func (f *finder) show(path string) {
	path = f.follow(path)
	if path == "" {
		return
	}
	// A box can plant markers in the workspace, so there only whole folders of packages count.
	packages := filepath.Base(path) == "node_modules" || exists(path+"/pyvenv.cfg")
	if packages || !underAny(path, f.untrusted) {
		f.entries = append(f.entries, entry{kind: bound, host: path, path: path})
	}
}

// showParts shows the listed parts of a folder, but not a link to somewhere else, which could be anything.
func (f *finder) showParts(folder, patterns string) {
	for _, pattern := range strings.Fields(patterns) {
		names, _ := fs.Glob(os.DirFS(folder), pattern)
		for _, name := range names {
			path := filepath.Join(folder, name)
			if hostpath.IsIn(hostpath.Resolve(path), hostpath.Resolve(folder)) {
				f.show(path)
			}
		}
	}
}

func isBin(folder string) bool {
	return slices.Contains([]string{"bin", "sbin", ".bin", "shims", "condabin"}, filepath.Base(folder))
}

// programs shows a folder on PATH, with its installation and those that its links lead to.
func (f *finder) programs(folder string) {
	folder = f.follow(folder)
	if folder == "" || f.seen[folder] || folder == "/usr/bin" || folder == "/usr/sbin" {
		return
	}
	f.seen[folder] = true
	drive, _, _ := strings.Cut(strings.TrimPrefix(folder, "/mnt/"), "/")
	if len(drive) == 1 && exists("/mnt/"+drive+"/Windows") {
		return // WSL puts Windows's folders on PATH. They are slow to list, and their programs cannot run in a box.
	}
	if isBin(folder) {
		f.installation(folder)
	}
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		path := filepath.Join(folder, file.Name())
		if file.Type() == fs.ModeSymlink {
			target, _ := os.Readlink(path)
			if isBin(folder) && !strings.Contains(target, "/") {
				continue // It is another name for a file in the same folder.
			}
			f.program(path)
		} else if !isBin(folder) && isProgram(path) {
			f.show(path) // Any folder can be on PATH, so only its programs are shown.
		}
	}
}

// program shows one program, with its installation.
func (f *finder) program(path string) {
	if !isProgram(path) {
		return
	}
	path = f.follow(path)
	folder := filepath.Dir(path)
	outer, _, isPackage := strings.Cut(path, "/node_modules/")
	switch {
	case path == "" || hostpath.IsIn(path, "/usr"):
	case isPackage:
		f.show(outer + "/node_modules")
	case isBin(folder):
		f.programs(folder)
	default:
		f.show(path)
	}
}

// installation shows a folder of programs and what they need beside it.
func (f *finder) installation(bin string) {
	prefix := filepath.Dir(bin)
	if hostpath.IsIn(bin, "/usr") {
		return
	}
	f.show(bin)
	if exists(bin + "/rustup") {
		f.showParts(cmp.Or(envlist.Get(f.environ, "RUSTUP_HOME"), f.home+"/.rustup"), "toolchains settings.toml")
	}
	switch {
	case filepath.Base(prefix) == "node_modules" || underAny(prefix, f.untrusted):
		f.show(prefix)
	case hostpath.IsIn(f.home, prefix):
	case filepath.Base(prefix) == ".local":
		f.showParts(prefix, "lib/python3* lib/node_modules")
	default:
		for _, layout := range layouts {
			if exists(filepath.Join(prefix, layout.marker)) {
				f.showParts(prefix, layout.parts)
				return
			}
		}
	}
}

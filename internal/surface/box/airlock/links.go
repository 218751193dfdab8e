//go:build linux

package airlock

import (
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

// links knows the symbolic links in the user's folder. Through them a file has other
// names, and it waits if any of its names does.
type links struct {
	workspace string
	targets   map[string]string
	// Both are by folded path, and nil when they must be worked out again.
	endingAt, passing map[string][]string
}

const (
	maxHops  = 40  // As in the kernel.
	maxNames = 256 // A path with more names than this waits.
)

// isTraced leaves out installed packages' links. They lead to the project's own source,
// which does not become a rule file by that.
func isTraced(name string) bool { return !strings.Contains("/"+name, "/node_modules/") }

// set notes a link's target, which is empty if the path is no link.
func (l *links) set(name, target string) {
	old := l.targets[name]
	if old == target || !isTraced(name) {
		return
	}
	l.targets[name] = target
	if target == "" {
		delete(l.targets, name)
	}
	if old != "" || len(l.passing[fold(name)]) > 0 {
		l.endingAt, l.passing = nil, nil
	} else if l.endingAt != nil {
		l.trace(name)
	}
}

// resolve follows a link. It returns the paths in the workspace that it passes, and
// where it ends, which is "" for the workspace itself.
func (l *links) resolve(name, target string) (passed []string, end string, isInside bool) {
	at := path.Join(l.workspace, path.Dir(name))
	var ahead []string
	for range maxHops {
		if path.IsAbs(target) {
			at = "/"
		}
		ahead = append(strings.Split(target, "/"), ahead...)
		target = ""
		for target == "" && len(ahead) > 0 {
			at, ahead = path.Join(at, ahead[0]), ahead[1:]
			if inside, ok := strings.CutPrefix(at, l.workspace+"/"); ok {
				passed = append(passed, inside)
				target = l.targets[inside]
			}
		}
		if target == "" {
			return passed, strings.TrimPrefix(strings.TrimPrefix(at, l.workspace), "/"), hostpath.IsIn(at, l.workspace)
		}
		at = path.Dir(at)
	}
	return passed, "", false
}

func (l *links) trace(name string) {
	passed, end, isInside := l.resolve(name, l.targets[name])
	for _, step := range passed {
		l.passing[fold(step)] = append(l.passing[fold(step)], name)
	}
	if isInside {
		l.endingAt[fold(end)] = append(l.endingAt[fold(end)], name)
	}
}

func (l *links) refresh() {
	if l.endingAt != nil {
		return
	}
	l.endingAt, l.passing = map[string][]string{}, map[string][]string{}
	for name := range l.targets {
		l.trace(name)
	}
}

// anyName reports whether a test holds for a path under any of its names. Each link
// counts once in a name, or one that leads to its own parent would give no end of them.
func (l *links) anyName(name string, test func(string) bool) bool {
	l.refresh()
	tried := 0
	var search func(name string, used []string) bool
	search = func(name string, used []string) bool {
		tried++
		if tried > maxNames || test(name) {
			return true
		}
		for cut := len(name); cut > 0 && len(l.endingAt) > 0; cut = strings.LastIndexByte(name[:cut], '/') {
			for _, link := range l.endingAt[fold(name[:cut])] {
				if !slices.Contains(used, link) && search(link+name[cut:], append(used, link)) {
					return true
				}
			}
		}
		return false
	}
	return search(name, nil) || slices.ContainsFunc(l.endingAt[""], func(link string) bool { return test(link + "/" + name) })
}

// through returns the links whose way leads through a path.
func (l *links) through(name string) []string {
	l.refresh()
	return l.passing[fold(name)]
}

// noteLink keeps the links up to date with an entry of the user's.
func (a *Airlock) noteLink(name string, mode fileMode) {
	var target []byte
	if mode.isLink() {
		target, _ = a.user.read(name, 0)
	}
	a.links.set(name, string(target))
}

// noteHooks finds Git's hooks that are links to scripts in the workspace.
func (a *Airlock) noteHooks() {
	const hooks = ".git/hooks"
	a.noteLink(hooks, a.user.stat(hooks).Mode)
	folder, err := a.user.folder(hooks)
	if err != nil {
		return
	}
	defer folder.close()
	entries, _ := folder.list(math.MaxInt)
	for name, found := range entries {
		a.noteLink(hooks+"/"+name, found.Mode)
	}
}

// nameWaits judges one name, in each spelling that a file system may take it for.
func (a *Airlock) nameWaits(name string) bool {
	return isReserved(name) || slices.ContainsFunc(slices.Compact([]string{name, plain(name), fold(name)}), a.config.Waits)
}

func (a *Airlock) waits(name string) bool { return a.links.anyName(name, a.nameWaits) }

// anyEntry is a name that waits only in a folder where every name does.
const anyEntry = "/x"

// folderWaits reports whether a folder stands where a file that waits would, or is one
// of those whose every file waits.
func (a *Airlock) folderWaits(name string) bool {
	return a.links.anyName(name, func(alias string) bool {
		return isNamedAsFile(alias) && (a.nameWaits(alias) || a.nameWaits(alias+anyEntry))
	})
}

// divertsLink reports whether making or changing a link at this path would send
// another link somewhere new, where nothing has judged it.
func (a *Airlock) divertsLink(name string) bool {
	return slices.ContainsFunc(a.links.through(name), func(link string) bool {
		// A link that ends just where this one does is only another name for it.
		isAlias := path.Join(path.Dir(link), a.links.targets[link]) == name
		return !isAlias || a.waits(link)
	})
}

// linkWaits judges a link that the box made.
func (a *Airlock) linkWaits(name, target string) bool {
	// After a name, ".." means whatever a later link makes of it.
	descent := strings.Split(target, "/")
	for len(descent) > 0 && (descent[0] == ".." || descent[0] == ".") {
		descent = descent[1:]
	}
	if !isTraced(name) || path.IsAbs(target) || slices.Contains(descent, "..") || !filepath.IsLocal(path.Join(path.Dir(name), target)) {
		return true
	}
	passed, end, isInside := a.links.resolve(name, target)
	if !isInside || end == "" || slices.ContainsFunc(passed, isReserved) || a.waits(name+anyEntry) {
		return true
	}
	if a.waits(end) || slices.ContainsFunc(passed, a.isUntracedLink) || isSecret(end, func() []byte { return nil }) {
		return true
	}
	// A link to a folder gives a new name to all that it holds.
	isGuarded := false
	if reached := a.index.root.find(end); reached != nil {
		reached.walk(func(n *node) {
			isGuarded = isGuarded || n.isHidden || n != reached && (n.user.Mode.isLink() || a.waits(name+n.path[len(end):]))
		})
	}
	return isGuarded
}

func (a *Airlock) isUntracedLink(name string) bool {
	return !isTraced(name) && a.user.stat(name).Mode.isLink()
}

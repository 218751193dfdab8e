//go:build linux

package repo

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	heads      = "refs/heads/"
	ours       = "refs/argfence/"
	symbolic   = "ref: "
	maxRefName = 200
)

// A refs maps names to object ids. HEAD is among them, and holds "ref: " and a
// branch's name unless it is detached.
type refs map[string]string

// commit returns the commit that HEAD leads to, or "" on an unborn branch.
func (r refs) commit() string {
	branch, isSymbolic := strings.CutPrefix(r["HEAD"], symbolic)
	if isSymbolic {
		return r[branch]
	}
	return r["HEAD"]
}

// names returns the sorted names that begin with prefix, in any of the sets.
func names(prefix string, sets ...refs) (all []string) {
	for _, set := range sets {
		for name := range maps.Keys(set) {
			if strings.HasPrefix(name, prefix) {
				all = append(all, name)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// isRefName is git-check-ref-format's test, for a full name of bounded length.
func isRefName(name string) bool {
	if !strings.HasPrefix(name, "refs/") || len(name) > maxRefName || strings.HasSuffix(name, ".") ||
		strings.Contains(name, "..") || strings.Contains(name, "@{") {
		return false
	}
	for step := range strings.SplitSeq(name, "/") {
		if step == "" || step[0] == '.' || strings.HasSuffix(step, ".lock") {
			return false
		}
	}
	return !strings.ContainsFunc(name, func(c rune) bool { return c <= ' ' || strings.ContainsRune("\x7f~^:?*[\\", c) })
}

// isBranch also refuses the names that `git branch` does, and those that Git
// could take for another ref or for an object.
func isBranch(ref string) bool {
	name, ok := strings.CutPrefix(ref, heads)
	isID := len(name) >= 40 && isHex(name)
	return ok && isRefName(ref) && name != "HEAD" && !isID && !hasAnyPrefix(name, "-", "refs/")
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdef") == "" }

// zero returns the id by which Git means no object.
func (r *Real) zero() string {
	if r.format == "sha256" {
		return strings.Repeat("0", 64)
	}
	return strings.Repeat("0", 40)
}

func (r *Real) isID(text string) bool {
	return len(text) == len(r.zero()) && isHex(text) && text != r.zero()
}

// realRefs is what the user's repository holds now.
type realRefs struct {
	refs refs
	// links are the symbolic refs, such as origin/HEAD, with their targets.
	links refs
	// busy are the refs that must not move: branches that another worktree has
	// checked out, and what a merge or a rebase is using.
	busy map[string]bool
}

func (r *Real) readRefs() (realRefs, error) {
	now := realRefs{refs{}, refs{}, map[string]bool{}}
	out, err := r.git.run("for-each-ref", "--format=%(refname)%00%(objectname)%00%(symref)%00%(HEAD)%00%(if)%(worktreepath)%(then)used%(end)",
		"refs/heads", "refs/tags", "refs/remotes", "refs/argfence")
	if err != nil {
		return now, err
	}
	for _, line := range split(out, '\n') {
		fields := strings.Split(line, "\x00")
		name, id, target, isHead, isUsed := fields[0], fields[1], fields[2], fields[3] == "*", fields[4] != ""
		if target != "" {
			now.links[name] = target
			now.busy[name] = true
			continue
		}
		now.refs[name] = id
		now.busy[name] = isUsed && !isHead
		if isHead {
			now.refs["HEAD"] = symbolic + name
		}
	}
	if now.refs["HEAD"] == "" {
		now.refs["HEAD"], err = r.readHead()
	}
	if slices.ContainsFunc(operations(), func(name string) bool { return exists(filepath.Join(r.gitDir, name)) }) {
		rebased, _ := os.ReadFile(filepath.Join(r.gitDir, "rebase-merge", "head-name"))
		now.busy[strings.TrimSpace(string(rebased))] = true
		now.busy[strings.TrimPrefix(now.refs["HEAD"], symbolic)] = true
		now.busy["HEAD"] = true
	}
	return now, err
}

// operations returns the files that show a merge or the like to be under way.
func operations() []string {
	return []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG", "rebase-merge", "rebase-apply"}
}

func (r *Real) readHead() (string, error) {
	branch, err := r.git.line("symbolic-ref", "--quiet", "HEAD")
	if saidNo(err) {
		return r.git.line("rev-parse", "--verify", "HEAD")
	}
	return symbolic + branch, err
}

// setRef moves a real ref, if it still has the old value. "" is no ref.
func (r *Real) setRef(name, old, value string) error {
	orZero := func(id string) string { return id + r.zero()[len(id):] }
	args := []string{"update-ref", "--no-deref", "--create-reflog", "-m", "argfence: from the box", name}
	var err error
	switch {
	case strings.HasPrefix(value, symbolic) || strings.HasPrefix(old, symbolic):
		// Git cannot compare and set a symbolic ref in one step.
		now, _ := r.readHead()
		if now != old {
			return errMoved
		}
		if r.isID(value) {
			_, err = r.git.run(append(args, value)...)
		} else {
			_, err = r.git.run("symbolic-ref", "-m", "argfence: from the box", name, strings.TrimPrefix(value, symbolic))
		}
	default:
		_, err = r.git.run(append(args, orZero(value), orZero(old))...)
	}
	return err
}

// parsePacked reads a packed-refs file, and passes over what is malformed.
func (r *Real) parsePacked(text string) refs {
	found := refs{}
	for line := range strings.Lines(text) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if r.isID(id) && isRefName(name) && len(found) < maxEntries {
			found[name] = id
		}
	}
	return found
}

func formatPacked(all refs) string {
	var file strings.Builder
	for _, name := range names("refs/", all) {
		fmt.Fprintf(&file, "%s %s\n", all[name], name)
	}
	return file.String()
}

func (r *Repo) packedInBox() refs {
	data, _ := r.box.read("packed-refs", 64<<20)
	return r.real.parsePacked(string(data))
}

// boxRefs returns the well-formed refs of the private repository. Like Git, it
// reads the loose ones first, so that it misses none that is being packed.
func (r *Repo) boxRefs() refs {
	loose := refs{}
	r.box.walk("refs", func(name string, _ *unix.Stat_t) {
		id := r.box.line(name)
		if isRefName(name) && r.real.isID(id) {
			loose[name] = id
		}
	})
	all := r.packedInBox()
	maps.Copy(all, loose)
	head := r.box.line("HEAD")
	branch, isSymbolic := strings.CutPrefix(head, symbolic)
	if r.real.isID(head) || isSymbolic && isBranch(branch) {
		all["HEAD"] = head
	}
	return all
}

// setBoxRef moves a ref in the box, if it still has the old value.
func (r *Repo) setBoxRef(name, old, value string) error {
	isSame := func() bool {
		if r.box.has(name) {
			return r.box.line(name) == old
		}
		return old == "" || r.packedInBox()[name] == old
	}
	if value != "" {
		return r.box.swap(name, []byte(value+"\n"), time.Time{}, isSame)
	}
	if !isSame() {
		return errMoved
	}
	packed := r.packedInBox()
	if packed[name] != "" {
		rest := maps.Clone(packed)
		delete(rest, name)
		err := r.box.swap("packed-refs", []byte(formatPacked(rest)), time.Time{}, func() bool { return maps.Equal(packed, r.packedInBox()) })
		if err != nil {
			return err
		}
	}
	r.box.remove(name)
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

//go:build linux

package airlock

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
)

// A look says how much of a folder must be looked at.
type look int

const (
	none    look = iota
	below        // Only some of its folders.
	shallow      // Its own entries.
	whole        // All that is below it.
)

// A folder is what a run remembers of a folder that it has entered.
type folder struct {
	due         look
	isListed    bool
	ignoreStamp stamp
	ignoreFiles [ruleVersions]*rules
	// holdsTracked is set on an ignored folder with tracked files, which must cross.
	holdsTracked bool
	// isHeld is set on a new folder that waits, with all that is in it.
	isHeld bool
}

func (n *node) asFolder() *folder {
	if n.folder == nil {
		n.folder = &folder{}
	}
	return n.folder
}

func (n *node) touch(due look) {
	for ; n != nil; n, due = n.parent, below {
		n.asFolder().due = max(n.asFolder().due, due)
	}
}

// A scope is what a folder's entries inherit.
type scope struct {
	rules         ruleSet
	depth         int
	due           look
	inUser, inBox bool // Whether each side has the folder.
	isIgnored     bool
	isOverruled   bool // The user removed or replaced the folder.
}

// An entry is a path with what each side has there now.
type entry struct {
	*node
	inUser, inBox stamp
	isOverruled   bool
}

// scan compares a folder's two sides with the index, and plans what to carry. Nothing
// crosses until the scan is over, when all of the user's links are known.
func (a *Airlock) scan(n *node, s scope) error {
	s.due = max(s.due, n.asFolder().due)
	if !n.isListed {
		s.due = whole
	}
	n.due = none
	if s.due < shallow {
		a.scanBelow(n, s)
		return nil
	}
	user, box, err := a.listBoth(n, s)
	if err != nil {
		return err
	}
	n.isListed = true
	if a.readIgnoreFile(n, user[".gitignore"]) {
		s.due = whole
	}
	s.rules = s.rules.with(s.depth, &n.ignoreFiles)
	for _, name := range a.namesToSee(n, user, box) {
		a.see(n, name, user[name], box[name], s)
	}
	return nil
}

func (a *Airlock) scanBelow(n *node, s scope) {
	s.rules = s.rules.with(s.depth, &n.ignoreFiles)
	for _, child := range n.children {
		if child.folder == nil || child.due == none {
			continue
		}
		user, box := a.user.stat(child.path), a.box.stat(child.path)
		if user.Mode.isDir() && (box.Mode.isDir() || child.isIgnored) {
			a.see(n, child.name(), user, box, s)
			continue
		}
		// Only a listing can tell a missing entry from one that cannot be reached.
		child.touch(whole)
		n.touch(shallow)
		a.pass.isIncomplete = true
	}
}

// namesToSee leaves out the files that neither side has changed, which are nearly all.
func (a *Airlock) namesToSee(n *node, user, box map[string]stamp) []string {
	var names []string
	for name, child := range n.children {
		isSame := child.user == user[name] && child.box == box[name] && child.user.Mode.isFile()
		if !isSame || child.isIgnored || child.isHidden || a.pass.isOpening && mayBeSecret(child.path) {
			names = append(names, name)
		}
	}
	for name := range user {
		if n.children[name] == nil {
			names = append(names, name)
		}
	}
	for name := range box {
		if n.children[name] == nil && !user[name].Mode.exists() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func mayBeSecret(name string) bool {
	return isSecret(name, func() []byte { return []byte("PRIVATE KEY") })
}

func (a *Airlock) listBoth(n *node, s scope) (user, box map[string]stamp, err error) {
	// A watch comes before the listing, so that no change falls between them.
	open := func(side tree, isThere bool) (tree, error) {
		if !isThere {
			return tree{-1}, nil
		}
		folder, err := side.folder(n.path)
		if err == nil && s.due == whole {
			a.watcher.add(folder, n.path, a.limits.watches)
		}
		return folder, err
	}
	userFolder, userErr := open(a.user, s.inUser)
	defer userFolder.close()
	boxFolder, boxErr := open(a.box, s.inBox)
	defer boxFolder.close()
	if userErr != nil || boxErr != nil {
		return nil, nil, errors.Join(userErr, boxErr)
	}
	var listing sync.WaitGroup
	if s.inBox {
		listBox := func() { box, boxErr = boxFolder.list(len(n.children) + a.limits.entries) }
		if len(n.children) > 32 {
			listing.Go(listBox)
		} else {
			listBox()
		}
	}
	if s.inUser {
		user, userErr = userFolder.list(math.MaxInt)
	}
	listing.Wait()
	return user, box, errors.Join(userErr, boxErr)
}

// readIgnoreFile reads the user's side of a folder's .gitignore, if it has changed.
func (a *Airlock) readIgnoreFile(n *node, found stamp) (hasChanged bool) {
	if found == n.ignoreStamp {
		return false
	}
	n.ignoreStamp = found
	var file *rules
	if found.Mode.isFile() {
		settle(found)
		content, _ := a.user.read(n.pathOf(".gitignore"), maxIgnoreFile)
		file = &rules{patterns: parsePatterns(string(content))}
	}
	n.ignoreFiles[atPresent] = file
	if known := n.children[".gitignore"]; known == nil || known.user != found {
		n.ignoreFiles[byUser] = file
	}
	if a.pass.isOpening && n.ignoreFiles[atStart] == nil {
		n.ignoreFiles[atStart], n.ignoreFiles[byUser] = file, file
	}
	return true
}

// see sorts one entry: it never crosses, is hidden, is ignored, or is carried.
func (a *Airlock) see(parent *node, name string, user, box stamp, s scope) {
	path, n := parent.pathOf(name), parent.children[name]
	if isReserved(name) || user.Mode.isSpecial() {
		return
	}
	delete(a.refused, path)
	delete(a.held, path)
	if !user.Mode.exists() && !box.Mode.exists() {
		a.remove(n)
		return
	}
	isIgnored := a.isIgnored(n, path, user, box, s)
	if !user.Mode.exists() && (n == nil || !n.user.Mode.exists()) {
		if isIgnored || box.Mode.isDir() && a.isWorktree(path) {
			a.pass.ignored = append(a.pass.ignored, path)
			a.remove(n)
			return
		}
		if err := a.admit(parent, name, s); err != nil {
			a.refuse(path, err)
			return
		}
	}
	e := entry{parent.child(name), user, box, s.isOverruled || a.pass.overrules(path, user, box)}
	a.noteLink(path, user.Mode)
	switch {
	case a.hides(e):
		a.plan(e, a.hide)
	case isIgnored:
		a.seeIgnored(e, s)
	default:
		if e.isIgnored || e.isHidden { // What the box did to it meanwhile does not count.
			a.index.forget(e.node)
			a.index.set(e.node, agreed{})
		}
		a.seeCarried(e, s)
	}
}

// admit counts an entry that only the box has against the limits.
func (a *Airlock) admit(parent *node, name string, s scope) error {
	switch {
	case parent.children[name] != nil:
		return nil
	case s.depth >= a.limits.depth || len(parent.path) > maxPath:
		return fmt.Errorf("it lies more than %d folders or %d bytes deep", a.limits.depth, maxPath)
	case a.newEntries >= a.limits.entries:
		return fmt.Errorf("the box has made more than %d files and folders in this run", a.limits.entries)
	}
	a.newEntries++
	parent.child(name).isNew = true
	return nil
}

// remove drops a path that neither side has.
func (a *Airlock) remove(n *node) {
	if n == nil || n.parent.children[n.name()] != n {
		return
	}
	a.removeChildren(n)
	a.index.set(n, agreed{})
	a.links.set(n.path, "")
	delete(a.held, n.path)
	delete(a.refused, n.path)
	delete(n.parent.children, n.name())
	if n.isNew {
		a.newEntries--
	}
}

func (a *Airlock) removeChildren(n *node) {
	for _, child := range n.children {
		a.remove(child)
	}
	n.folder = nil
}

// isWorktree reports whether a new folder of the box's is a linked worktree of Git.
func (a *Airlock) isWorktree(path string) bool {
	content, _ := a.box.read(path+"/.git", maxPath)
	return bytes.HasPrefix(content, []byte("gitdir:")) && strings.Contains(string(content), "/worktrees/")
}

func (a *Airlock) seeCarried(e entry, s scope) {
	isUserDir, isBoxDir, wasDir := e.inUser.Mode.isDir(), e.inBox.Mode.isDir(), e.user.Mode.isDir()
	s.inUser, s.inBox = isUserDir, isBoxDir
	switch {
	case !isUserDir && !isBoxDir:
		a.removeChildren(e.node)
		if e.inUser != e.user || e.inBox != e.box {
			a.plan(e, a.carryFile)
		}
	case isUserDir && isBoxDir:
		if e.inUser != e.user || e.inBox != e.box {
			a.plan(e, a.carryMode)
		}
		a.descend(e, s)
	case isUserDir && wasDir && !e.isOverruled: // The box removed or replaced a folder.
		if a.descend(e, s) {
			a.plan(e, a.removeUsersFolder)
		}
	case isUserDir: // The user made a folder.
		if wasDir {
			a.index.forget(e.node)
		}
		a.plan(e, func(e entry) error { return a.makeBoxFolder(e.node) })
		a.descend(e, s)
	case wasDir || e.inUser != e.user || e.isOverruled: // The user's side has no room for the box's folder.
		s.isOverruled = true
		if a.descend(e, s) {
			a.plan(e, a.removeBoxFolder)
		}
	default: // The box made a folder.
		a.plan(e, a.carryNewFolder)
		a.descend(e, s)
	}
}

// descend scans a folder if it is due, and reports whether it could be read.
func (a *Airlock) descend(e entry, s scope) bool {
	s.depth++
	if s.due != whole {
		s.due = none
	}
	if !s.inUser || !s.inBox {
		s.due = whole
	}
	if s.due == none && e.folder != nil && e.isListed && e.due == none {
		return true
	}
	err := a.scan(e.node, s)
	if err != nil {
		e.isListed = false
		a.refuse(e.path, err)
	}
	return err == nil
}

//go:build linux

package airlock

import (
	"errors"
	"math"
	"slices"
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
	if a.readIgnoreFile(n, user[".gitignore"], box[".gitignore"]) {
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
	if s.inUser {
		user, userErr = userFolder.list(math.MaxInt)
	}
	if s.inBox {
		box, boxErr = boxFolder.listBy(len(n.children)+a.limits.entries, func(at spot) (stamp, error) {
			known := n.children[at.name]
			if a.pass.isSettled && known != nil && known.box.Mode.isFile() && known.user == user[at.name] && !known.isIgnored {
				return known.box, nil
			}
			return at.stat()
		})
	}
	return user, box, errors.Join(userErr, boxErr)
}

// readIgnoreFile reads a folder's .gitignore, if it has changed. One that only the box has
// can add to what is ignored, so that a new project's output does not cross ahead of it.
func (a *Airlock) readIgnoreFile(n *node, users, boxes stamp) (hasChanged bool) {
	known := n.children[".gitignore"]
	side, found := a.user, users
	isBoxes := !users.Mode.exists() && boxes.Mode.exists() && (known == nil || !known.user.Mode.exists())
	if isBoxes {
		side, found = a.box, boxes
	}
	if found == n.ignoreStamp {
		return false
	}
	n.ignoreStamp = found
	var file *rules
	if found.Mode.isFile() {
		settle(found)
		content, _ := side.read(n.pathOf(".gitignore"), maxIgnoreFile)
		file = &rules{patterns: parsePatterns(string(content))}
	}
	n.ignoreFiles[atPresent] = file
	switch {
	case isBoxes:
	case a.pass.isOpening && n.ignoreFiles[atStart] == nil:
		n.ignoreFiles[atStart], n.ignoreFiles[byUser] = file, file
	case known != nil && known.user != found || known == nil && found.Mode.exists():
		n.ignoreFiles[byUser] = file
	}
	return true
}

//go:build linux

package airlock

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
	v, err := a.viewOf(n, s)
	if err != nil {
		return err
	}
	n.isListed = true
	if a.readIgnoreFile(n, v.ignoreFile.user, v.ignoreFile.box) {
		s.due = whole
	}
	s.rules = s.rules.with(s.depth, &n.ignoreFiles)
	for _, found := range v.entries {
		a.see(n, found.name, found.user, found.box, s)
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

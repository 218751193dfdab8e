//go:build linux

package airlock

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// A view is what a scan needs of one folder's two sides.
type view struct {
	entries    []sighting
	ignoreFile sighting
}

// A sighting is what each side has under one name.
type sighting struct {
	name      string
	user, box stamp
}

// viewOf returns the view that was taken ahead, or else takes one.
func (a *Airlock) viewOf(n *node, s scope) (*view, error) {
	ahead := a.pass.views[n]
	if ahead != nil && s.inUser && s.inBox {
		return ahead, nil
	}
	return a.takeView(n, s)
}

// viewAhead takes the views of all the folders in the index, on several processors.
// The user waits for the first and the last scan, and nearly all of their time goes here.
func (a *Airlock) viewAhead() map[*node]*view {
	folders := carriedFolders(nil, a.index.root)
	taken := make([]*view, len(folders))
	inParallel(len(folders), func(i int) {
		const mostNew = 16 // All the views are in memory at once, so the box must not choose their size.
		v, err := a.takeView(folders[i], scope{due: whole, inUser: true, inBox: true})
		if err == nil && len(v.entries) <= len(folders[i].children)+mostNew {
			taken[i] = v
		}
	})
	views := make(map[*node]*view, len(folders))
	for i, n := range folders {
		views[n] = taken[i] // Without one, the scan looks for itself.
	}
	return views
}

// carriedFolders adds a folder to a list, and those below it that both sides had and that are not ignored.
func carriedFolders(list []*node, n *node) []*node {
	list = append(list, n)
	for _, child := range n.children {
		if child.user.Mode.isDir() && child.box.Mode.isDir() && !child.isIgnored && !child.isHidden {
			list = carriedFolders(list, child)
		}
	}
	return list
}

// inParallel calls work with each number below count, and waits for it.
func inParallel(count int, work func(i int)) {
	const mostWorkers = 8
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0), mostWorkers) {
		workers.Go(func() {
			for i := int(next.Add(1)); i <= count; i = int(next.Add(1)) {
				work(i - 1)
			}
		})
	}
	workers.Wait()
}

// takeView lists a folder. It changes nothing but the watches, so several may run at once.
func (a *Airlock) takeView(n *node, s scope) (*view, error) {
	user, box, err := a.listBoth(n, s)
	if err != nil {
		return nil, err
	}
	v := &view{ignoreFile: sighting{".gitignore", user[".gitignore"], box[".gitignore"]}}
	for _, name := range a.namesToSee(n, user, box) {
		v.entries = append(v.entries, sighting{name, user[name], box[name]})
	}
	return v, nil
}

// namesToSee leaves out the files that neither side has changed, which are nearly all.
func (a *Airlock) namesToSee(n *node, user, box map[string]stamp) []string {
	var names []string
	for name, child := range n.children {
		isSame := child.user == user[name] && child.box == box[name] && child.user.Mode.isFile()
		if !isSame || child.isIgnored || child.isHidden || a.pass.isOpening && MayBeSecret(child.path) {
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

func (a *Airlock) listBoth(n *node, s scope) (user, box map[string]stamp, err error) {
	// A watch comes before the listing, so that no change falls between them.
	needsWatch := s.due == whole && (!a.pass.isLast || n.folder == nil || !n.isListed)
	open := func(side tree, isThere bool) (tree, error) {
		if !isThere {
			return tree{-1}, nil
		}
		folder, err := side.folder(n.path)
		if err == nil && needsWatch {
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

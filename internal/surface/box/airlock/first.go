//go:build linux

package airlock

import (
	"maps"
	"slices"
)

// The first copy of a workspace is made in the stage folder, and gets its name only once it
// is whole. Nothing else can see it meanwhile, and a kill leaves none of it. So its files
// need no swap, and are written in place, on several processors.

// A firstFile is a file that the first copy still lacks.
type firstFile struct {
	entry
	isIgnored bool
	placed    stamp
	err       error
}

// queueFirst takes a file for the first copy, and reports whether it did.
func (a *Airlock) queueFirst(e entry, isIgnored bool) bool {
	if a.pass.firstFiles == nil || !e.inUser.Mode.isFile() || e.inBox.Mode.exists() {
		return false
	}
	e.user = e.inUser // The search for tracked files among the ignored ones goes by this.
	a.pass.firstFiles[e.parent] = append(a.pass.firstFiles[e.parent], &firstFile{entry: e, isIgnored: isIgnored})
	return true
}

// copyFirst copies the queued files. One that fails is left to the usual way, as is any later one.
func (a *Airlock) copyFirst() {
	folders := slices.Collect(maps.Values(a.pass.firstFiles))
	a.pass.firstFiles = nil
	inParallel(len(folders), func(i int) { a.copyFolder(folders[i]) })
	for _, f := range slices.Concat(folders...) {
		f.user = stamp{}
		if f.err == nil {
			a.index.set(f.node, agreed{user: f.inUser, box: f.placed, isIgnored: f.isIgnored})
			continue
		}
		if err := a.bringIn(f.entry, f.isIgnored); err != nil {
			a.refuse(f.path, err)
			unlisted := f.parent.agreed
			unlisted.listed = 0 // An ignored folder is looked at again only so.
			a.index.set(f.parent, unlisted)
		}
	}
}

// copyFolder copies files that lie in one folder.
func (a *Airlock) copyFolder(files []*firstFile) {
	// After a failure here, each file fails too.
	from, _ := a.user.folder(files[0].parent.path)
	defer from.close()
	to, _ := a.box.folder(files[0].parent.path)
	defer to.close()
	for _, f := range files {
		target := spot{to.fd, f.name()}
		f.err = spot{from.fd, f.name()}.snapshot(f.inUser, target, innerMode(f.inUser.Mode))
		if f.err == nil {
			f.placed, f.err = target.stat()
		}
		if f.err != nil {
			target.unlink()
		}
	}
}

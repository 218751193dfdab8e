package clients

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// A home is a box's private home. An earlier box may have left anything in it, so no link
// is followed and no file is reused. After the first error, its methods do nothing.
type home struct {
	root *os.Root
	err  error
}

func openHome(dir string) (*home, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	if err := os.Chmod(dir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	return &home{root: root}, err
}

// mkdir makes dir and its parents real, writable folders, replacing whatever else has their names.
func (h *home) mkdir(dir string) {
	at := ""
	for name := range strings.SplitSeq(dir, "/") {
		if h.err != nil {
			return
		}
		at = path.Join(at, name)
		info, err := h.root.Lstat(at)
		if err != nil || !info.IsDir() {
			h.remove(at)
			h.err = errors.Join(h.err, h.root.Mkdir(at, 0o700))
		} else if info.Mode().Perm() != 0o700 {
			h.err = h.root.Chmod(at, 0o700)
		}
	}
}

// remove removes a file or a tree, even if its folders were made read-only.
func (h *home) remove(name string) {
	if h.err != nil || h.root.RemoveAll(name) == nil {
		return
	}
	_ = fs.WalkDir(h.root.FS(), name, func(at string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = h.root.Chmod(at, 0o700) // If this fails, so does the removal.
		}
		return nil
	})
	h.err = h.root.RemoveAll(name)
}

// clear empties a folder of all but the names that match a pattern. Listing what
// stays, and not what goes, also removes the kinds of settings that a later client adds.
func (h *home) clear(dir string, keep ...string) {
	h.mkdir(dir)
	if h.err != nil {
		return
	}
	var entries []fs.DirEntry
	entries, h.err = fs.ReadDir(h.root.FS(), dir)
	for _, entry := range entries {
		kept := slices.ContainsFunc(keep, func(pattern string) bool {
			matches, _ := path.Match(pattern, entry.Name())
			return matches
		})
		if !kept || !entry.IsDir() && !entry.Type().IsRegular() {
			h.remove(path.Join(dir, entry.Name()))
		}
	}
}

func (h *home) write(name, text string, mode fs.FileMode) {
	h.mkdir(path.Dir(name))
	h.remove(name)
	if h.err != nil {
		return
	}
	file, err := h.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		h.err = err
		return
	}
	_, err = file.WriteString(text)
	h.err = errors.Join(err, file.Close())
}

func (h *home) writeJSON(name string, content table) {
	text, err := json.MarshalIndent(content, "", "  ")
	h.err = errors.Join(h.err, err)
	h.write(name, string(text)+"\n", 0o600)
}

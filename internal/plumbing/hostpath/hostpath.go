// Package hostpath compares and resolves paths on this machine.
package hostpath

import (
	"os"
	"path/filepath"
	"strings"
)

// IsIn reports whether a path is a folder, or lies in it. It goes by the names
// alone, and follows no link. Both must be absolute, or the answer is no.
func IsIn(path, folder string) bool {
	if !filepath.IsAbs(folder) {
		return false
	}
	folder = strings.TrimSuffix(filepath.Clean(folder), string(filepath.Separator))
	rest, hasPrefix := strings.CutPrefix(filepath.Clean(path), folder)
	return hasPrefix && (rest == "" || os.IsPathSeparator(rest[0]))
}

// Below returns a path relative to a folder, if it [IsIn] that folder.
func Below(path, folder string) (relative string, ok bool) {
	relative, err := filepath.Rel(folder, path)
	return relative, err == nil && IsIn(path, folder)
}

// Resolve returns an absolute path without links, as far as the path exists.
func Resolve(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil && filepath.IsAbs(path) {
		return resolved
	}
	whole, err := filepath.Abs(path)
	switch {
	case err != nil || whole == filepath.Dir(whole): // The current folder is gone, or this is the root.
		return whole
	case whole != path:
		return Resolve(whole)
	}
	return filepath.Join(Resolve(filepath.Dir(path)), filepath.Base(path))
}

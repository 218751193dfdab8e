//go:build linux

package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

func underAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return hostpath.IsIn(path, folder) })
}

// rebase moves a path from one folder to another.
func rebase(path, from, to string) string { return filepath.Join(to, strings.TrimPrefix(path, from)) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// resolve returns where an absolute path leads, and the links on the way. A loop leads to "".
func resolve(path string) (string, []entry) {
	const maxLinks = 40
	var links []entry
	at, rest := "/", strings.Split(path, "/")
	for len(rest) > 0 {
		next := filepath.Join(at, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil {
			at = next
			continue
		}
		if len(links) == maxLinks {
			return "", nil
		}
		links = append(links, entry{kind: link, host: target, path: next})
		if filepath.IsAbs(target) {
			at = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return at, links
}

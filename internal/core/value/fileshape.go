package value

import (
	"slices"
	"strings"
)

// HasShapeOfFile reports whether a text that could be a host is also written as files and folders are:
// notes.org, settings.local.py, my.app/Info.plist or Acme.Data/Models, but not a.evil.test or evil.test/a.
func HasShapeOfFile(text string) bool {
	first, rest, _ := strings.Cut(strings.ReplaceAll(text, `\`, "/"), "/")
	switch {
	case isIP(first):
		return false
	case rest == "":
		return strings.Count(first, ".") <= 1 || slices.Contains(fileTypes, topLevel(first))
	}
	hasExtension := strings.Contains(rest[strings.LastIndexByte(rest, '/')+1:], ".")
	return hasExtension || first != lower(first)
}

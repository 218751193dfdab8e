package argfence

import (
	"slices"
	"strings"
)

// A fieldSet is all of a result, or the fields at and below some dotted paths.
// The segment * stands for any one key.
type fieldSet struct {
	all   bool
	paths []string
}

// folded returns the set for paths in lower case. A secret stays one in any case.
func (s fieldSet) folded() fieldSet {
	for i, path := range s.paths {
		s.paths[i] = strings.ToLower(path)
	}
	return s
}

func (s fieldSet) empty() bool { return !s.all && len(s.paths) == 0 }

func (s fieldSet) has(path string) bool {
	return s.all || slices.ContainsFunc(s.paths, func(p string) bool { return isWithin(path, p) })
}

// hasKey reports whether the set vouches for the keys along path: it spells them
// out, or they lie below one of its fields. Anyone may have chosen a key that * matches.
func (s fieldSet) hasKey(path string) bool {
	return s.all || slices.ContainsFunc(s.paths, func(p string) bool {
		spelt, _, wild := strings.Cut(p, "*")
		return strings.HasPrefix(spelt, path+".") || !wild && isWithin(path, p)
	})
}

// isWithin reports whether path is at or below the field.
func isWithin(path, field string) bool {
	for want := range strings.SplitSeq(field, ".") {
		key, rest, _ := strings.Cut(path, ".")
		if key == "" || want != key && want != "*" {
			return false
		}
		path = rest
	}
	return true
}

// isAt reports whether path is the field itself.
func isAt(path, field string) bool {
	return isWithin(path, field) && strings.Count(path, ".") == strings.Count(field, ".")
}

// leadsTo reports whether path is at or above the field.
func leadsTo(path, field string) bool {
	for ; field != ""; field = parentPath(field) {
		if isAt(path, field) {
			return true
		}
	}
	return false
}

func parentPath(path string) string { return path[:max(0, strings.LastIndexByte(path, '.'))] }

func lastName(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

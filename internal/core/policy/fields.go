package policy

import (
	"slices"
	"strings"
)

// A FieldSet is all of a result, or the fields at and below some dotted paths.
// The segment * stands for any one key.
type FieldSet struct {
	All   bool
	Paths []string
}

// folded returns the set for paths in lower case. A secret stays one in any case.
func (s FieldSet) folded() FieldSet {
	for i, path := range s.Paths {
		s.Paths[i] = strings.ToLower(path)
	}
	return s
}

// Empty reports whether the set has no field.
func (s FieldSet) Empty() bool { return !s.All && len(s.Paths) == 0 }

// Has reports whether path is in the set.
func (s FieldSet) Has(path string) bool {
	return s.All || slices.ContainsFunc(s.Paths, func(p string) bool { return isWithin(path, p) })
}

// HasKey reports whether the set vouches for the keys along path: it spells them
// out, or they lie below one of its fields. Anyone may have chosen a key that * matches.
func (s FieldSet) HasKey(path string) bool {
	return s.All || slices.ContainsFunc(s.Paths, func(p string) bool {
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

// IsAt reports whether path is the field itself.
func IsAt(path, field string) bool {
	return isWithin(path, field) && strings.Count(path, ".") == strings.Count(field, ".")
}

// LeadsTo reports whether path is at or above the field.
func LeadsTo(path, field string) bool {
	for ; field != ""; field = ParentPath(field) {
		if IsAt(path, field) {
			return true
		}
	}
	return false
}

// ParentPath returns a dotted path without its last key.
func ParentPath(path string) string { return path[:max(0, strings.LastIndexByte(path, '.'))] }

// LastName returns the last key of a dotted path.
func LastName(path string) string { return path[strings.LastIndexByte(path, '.')+1:] }

// ChildPath extends a dotted path. A key that is empty or holds a dot must not
// pass for another path, and a long one would be copied for each value below
// it, so they are spelt in a way that only * matches.
func ChildPath(path, key string) string {
	const longest = 512
	if key == "" || len(key) > longest || strings.Contains(key, ".") {
		key = "\x00"
	}
	if path == "" {
		return key
	}
	return path + "." + key
}

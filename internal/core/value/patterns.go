package value

import (
	"slices"
	"strings"
	"sync"
)

// Patterns is a list of patterns. A long list is indexed, so that a value is tested only against the
// patterns that could match it. A nil list is empty. It is safe for concurrent use.
type Patterns struct {
	globs []string
	list  []*Pattern
	table func() *patternTable
	bare  func() []string
}

// A patternTable indexes each pattern by a string that every value it grants must contain.
type patternTable struct {
	literal map[string][]*Pattern // by a value's text or key
	wild    map[string][]*Pattern // by a part of a value's key, in lower case
	others  []*Pattern
}

const (
	fewPatterns = 16 // a list this short is searched without a table
	partLen     = 6
)

// CompileAll returns the patterns that globs spell.
func CompileAll(globs []string) *Patterns {
	ps := &Patterns{globs: globs}
	for _, glob := range globs {
		ps.list = append(ps.list, Compile(glob))
	}
	ps.table = sync.OnceValue(func() *patternTable { return tabulate(ps.list) })
	ps.bare = sync.OnceValue(func() (names []string) {
		for _, glob := range globs {
			names = append(names, bare(glob))
		}
		return names
	})
	return ps
}

// CompileAt is [CompileAll] for globs that stand on the given lines of a file.
func CompileAt(globs []string, lines []int) *Patterns {
	ps := CompileAll(globs)
	for i := range min(len(globs), len(lines)) {
		ps.list[i].Line = lines[i]
	}
	return ps
}

func tabulate(list []*Pattern) *patternTable {
	t := &patternTable{literal: map[string][]*Pattern{}, wild: map[string][]*Pattern{}}
	for _, p := range list {
		switch {
		case p.literal.Raw != "":
			for _, key := range slices.Compact([]string{p.text, p.literal.Key, p.link.Key}) {
				t.literal[key] = append(t.literal[key], p)
			}
		case len(p.needle) < partLen:
			t.others = append(t.others, p)
		default:
			part := p.needle[:partLen]
			for i := range len(p.needle) - partLen + 1 {
				if other := p.needle[i : i+partLen]; len(t.wild[other]) < len(t.wild[part]) {
					part = other
				}
			}
			t.wild[part] = append(t.wild[part], p)
		}
	}
	return t
}

// Globs returns the patterns as they were written.
func (ps *Patterns) Globs() []string {
	if ps == nil {
		return nil
	}
	return ps.globs
}

// Grant reports whether one of the patterns [Pattern.Grants] v.
func (ps *Patterns) Grant(v Value) bool { return ps.any(v, (*Pattern).Grants) }

// Granting returns a pattern that grants v, or nil.
func (ps *Patterns) Granting(v Value) (found *Pattern) {
	ps.any(v, func(p *Pattern, v Value) bool {
		if p.Grants(v) {
			found = p
		}
		return found != nil
	})
	return found
}

// any reports whether one of the patterns that could grant v passes a test.
func (ps *Patterns) any(v Value, test func(*Pattern, Value) bool) bool {
	if ps == nil {
		return false
	}
	grants := func(list []*Pattern) bool {
		return slices.ContainsFunc(list, func(p *Pattern) bool { return test(p, v) })
	}
	if len(ps.list) <= fewPatterns {
		return grants(ps.list)
	}
	t, key := ps.table(), lower(v.Key)
	if grants(t.literal[v.Raw]) || grants(t.literal[v.Key]) || grants(t.others) {
		return true
	}
	tried := map[string]bool{}
	for i := range len(key) - partLen + 1 {
		if part := key[i : i+partLen]; t.wild[part] != nil && !tried[part] {
			tried[part] = true
			if grants(t.wild[part]) {
				return true
			}
		}
	}
	return false
}

// Spell reports whether one of the patterns names v exactly, without a wildcard.
func (ps *Patterns) Spell(v Value) bool {
	return ps != nil && (ps.table().literal[v.Raw] != nil || ps.table().literal[v.Key] != nil)
}

// GrantAsWritten reports whether one of the patterns [Pattern.GrantsAsWritten] v.
func (ps *Patterns) GrantAsWritten(v Value) bool { return ps.any(v, (*Pattern).GrantsAsWritten) }

// Cover reports whether one of the patterns [Pattern.Covers] f.
func (ps *Patterns) Cover(f File) bool {
	return ps != nil && slices.ContainsFunc(ps.list, func(p *Pattern) bool { return p.Covers(f) })
}

// MayMean reports whether a tool could take v for something that a pattern names,
// whatever its letter case, scheme, port, query or leading mark. When in doubt it does.
func (ps *Patterns) MayMean(v Value) bool {
	if ps == nil {
		return false
	}
	name, key := bare(v.Raw), bare(v.Key)
	folder := name + "/"
	return ps.Grant(v) || slices.ContainsFunc(ps.bare(), func(glob string) bool {
		return MatchName(glob, name) || MatchName(glob+"/*", name) || MatchName(glob, folder) || MatchName(glob, key)
	})
}

// Below returns the part of a file's path that a wildcard granted, without the
// folders that the pattern spells out. If none grants v, that is all of it.
func (ps *Patterns) Below(v Value) File {
	file := FileOf(v.Raw)
	ps.any(v, func(p *Pattern, v Value) bool {
		spelt, _, _ := strings.Cut(p.text, "*")
		folder := string(FileOf(spelt[:strings.LastIndexAny(spelt, `/\`)+1])) + "/"
		rest, isBelow := strings.CutPrefix(string(file), folder)
		if isBelow && p.Grants(v) {
			file = File(rest)
			return true
		}
		return false
	})
	return file
}

// Folders returns patterns for each folder in the paths that the globs name.
func Folders(globs []string) *Patterns {
	var folders []string
	for _, glob := range globs {
		segments := strings.Split(strings.ReplaceAll(glob, `\`, "/"), "/")
		for i, segment := range segments {
			if strings.Trim(segment, "*.") != "" && (i < len(segments)-1 || !strings.Contains(segment, ".")) {
				folders = append(folders, strings.Join(segments[:i+1], "/"))
			}
		}
	}
	return CompileAll(folders)
}

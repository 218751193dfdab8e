package policy

import (
	"cmp"
	"iter"
	"maps"
	"strings"

	"github.com/argfence/argfence/internal/core/value"
)

// A Table maps names or globs to values. An exact key wins, then the glob with
// the most literal characters, then the one written first.
type Table[T any] struct {
	exact map[string]*T
	wild  map[string]*T
	globs []glob // the keys of wild, as they were written
}

type glob struct {
	text    string
	literal int // how many of its bytes are not *
}

func (t *Table[T]) add(key string, v *T) {
	if t.exact == nil {
		t.exact, t.wild = map[string]*T{}, map[string]*T{}
	}
	if stars := strings.Count(key, "*"); stars > 0 {
		t.wild[key] = v
		t.globs = append(t.globs, glob{key, len(key) - stars})
	} else {
		t.exact[key] = v
	}
}

// at returns the value that was added under key.
func (t *Table[T]) at(key string) *T { return cmp.Or(t.exact[key], t.wild[key]) }

// best returns the value of the winning glob among those that match.
func (t *Table[T]) best(matches func(glob string) bool) *T {
	winner := glob{literal: -1}
	for _, g := range t.globs {
		if g.literal > winner.literal && matches(g.text) {
			winner = g
		}
	}
	return t.wild[winner.text]
}

func (t *Table[T]) find(name, alias string) *T {
	if v := cmp.Or(t.exact[name], t.exact[alias]); v != nil {
		return v
	}
	return t.best(func(glob string) bool {
		return value.MatchName(glob, name) || alias != name && value.MatchName(glob, alias)
	})
}

// FindPath looks up a dotted path, and then each of its parents.
func (t *Table[T]) FindPath(path string) *T {
	for p := path; p != ""; p = ParentPath(p) {
		if v, ok := t.exact[p]; ok {
			return v
		}
	}
	return t.best(func(glob string) bool {
		p := path
		for p != "" && !value.MatchName(glob, p) {
			p = ParentPath(p)
		}
		return p != ""
	})
}

// Spells reports whether the table has key itself, and not only a glob or a parent for it.
func (t *Table[T]) Spells(key string) bool { return t.exact[key] != nil }

// Spelt returns the values whose keys are no globs.
func (t *Table[T]) Spelt() iter.Seq[*T] { return maps.Values(t.exact) }

func (t *Table[T]) all() iter.Seq2[string, *T] {
	both := map[string]*T{}
	maps.Copy(both, t.exact)
	maps.Copy(both, t.wild)
	return maps.All(both)
}

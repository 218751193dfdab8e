package argfence

import (
	"cmp"
	"strings"

	"github.com/argfence/argfence/internal/value"
)

// A table maps names or globs to values. An exact key wins, then the glob with
// the most literal characters, then the one written first.
type table[T any] struct {
	exact map[string]*T
	wild  map[string]*T
	globs []glob // the keys of wild, as they were written
}

type glob struct {
	text    string
	literal int // how many of its bytes are not *
}

func (t *table[T]) add(key string, v *T) {
	if t.exact == nil {
		t.exact, t.wild = map[string]*T{}, map[string]*T{}
	}
	if stars := strings.Count(key, "*"); stars > 0 {
		t.wild[key], t.globs = v, append(t.globs, glob{key, len(key) - stars})
	} else {
		t.exact[key] = v
	}
}

// at returns the value that was added under key.
func (t *table[T]) at(key string) *T { return cmp.Or(t.exact[key], t.wild[key]) }

// best returns the value of the winning glob among those that match.
func (t *table[T]) best(matches func(glob string) bool) *T {
	winner := glob{literal: -1}
	for _, g := range t.globs {
		if g.literal > winner.literal && matches(g.text) {
			winner = g
		}
	}
	return t.wild[winner.text]
}

func (t *table[T]) find(name, alias string) *T {
	if v := cmp.Or(t.exact[name], t.exact[alias]); v != nil {
		return v
	}
	return t.best(func(glob string) bool {
		return value.MatchName(glob, name) || alias != name && value.MatchName(glob, alias)
	})
}

// findPath looks up a dotted path, and then each of its parents.
func (t *table[T]) findPath(path string) *T {
	for p := path; p != ""; p = parentPath(p) {
		if v, ok := t.exact[p]; ok {
			return v
		}
	}
	return t.best(func(glob string) bool {
		p := path
		for p != "" && !value.MatchName(glob, p) {
			p = parentPath(p)
		}
		return p != ""
	})
}

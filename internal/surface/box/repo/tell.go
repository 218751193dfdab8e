//go:build linux

package repo

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/argfence/argfence/internal/plumbing/inert"
)

// toldChanges holds the changes that Config.Wrote has accepted in this run. The same one is often
// staged, committed and pushed. It names its texts by their hashes, so they need be read only once.
type toldChanges struct {
	mu  sync.Mutex
	set map[change]bool
}

func (t *toldChanges) has(c change) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.set[c]
}

func (t *toldChanges) add(c change) {
	const most, longestPath = 50_000, 300 // A change that is not remembered is only told again.
	if len(c.path) > longestPath {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.set == nil || len(t.set) == most {
		t.set = map[change]bool{}
	}
	// The path is part of a long output of Git's, which must not stay in memory.
	t.set[change{strings.Clone(c.path), c.before, c.after}] = true
}

// tell passes each added text to Config.Wrote, unless that has had it.
func (r *Repo) tell(g git, changes []change) error {
	fresh := slices.DeleteFunc(slices.Clone(changes), r.told.has)
	return g.eachContent(fresh, func(c change, before, after object) error {
		if r.config.Wrote == nil || !after.isText() || r.told.has(c) {
			return nil
		}
		if after.isCut {
			return fmt.Errorf("%s is a text of more than %d MB, too large to check", inert.Line(c.path, 200), maxText>>20)
		}
		if !before.isText() {
			before.data = nil
		}
		if err := r.config.Wrote(strings.TrimPrefix(c.path, r.real.prefix), before.data, after.data); err != nil {
			return err
		}
		r.told.add(c)
		return nil
	})
}

//go:build linux

package repo

import (
	"maps"
	"testing"
	"time"
)

func TestAPushTrustsOnlyARecentListingWhoseHistoryIsHere(t *testing.T) {
	h := newHost(t).serve()
	far, err := h.repo.reach(t.Context(), h.url+"/own.git", true)
	h.must(err)
	h.must(far.prepare())
	p := &push{Repo: h.repo}
	here := h.outside(`git rev-parse main`)
	theirs := h.outside(onRemote + `git tag -d v1 >/dev/null; git branch -f main $(git commit-tree -p main -m theirs main^{tree}); git rev-parse main`)
	recent := time.Now().Add(time.Hour) // However slowly the test runs.
	for _, c := range []struct {
		listed listing
		want   refs
	}{
		{listing{at: recent, refs: refs{"HEAD": here, heads + "gone": here, "refs/pull/1/head": theirs}}, refs{heads + "gone": here}},
		{listing{at: recent, refs: refs{heads + "gone": here, heads + "main": theirs}}, refs{heads + "main": theirs}},
		{listing{refs: refs{heads + "gone": here}}, refs{heads + "main": theirs}},
	} {
		got, err := p.mirrorRemote(far, &c.listed)
		h.must(err)
		if !maps.Equal(got, c.want) {
			t.Errorf("with the listing %v the remote has %v, want %v", c.listed, got, c.want)
		}
	}
}

//go:build linux

package repo

import (
	"strings"
	"testing"
)

func TestTheAdviceWorks(t *testing.T) {
	const edit, create = "echo c >>a;", "echo n >'new file';"
	for name, c := range map[string]struct{ delivered, held, users string }{
		"waiting":          {edit, "echo more >>AGENTS.md;", ""},
		"waiting, and new": {edit + create, "echo more >>AGENTS.md;", ""},
		"both moved":       {edit + create, "", commit("users")},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, firstCommit+";"+commit("mine")).open()
			id := r.inside(c.delivered + c.held + `git add .; git commit -qm both; git rev-parse HEAD`)
			r.outside(c.users + c.delivered + `echo draft >>mine; touch notes`)
			how, err := r.repo.SetAside(r.finish().Waiting)
			r.must(err)
			parts := strings.Split(how+strings.Join(r.repo.Advice(), ""), "`")
			if len(parts) != 5 {
				t.Fatal(parts)
			}
			r.has(r.outside(parts[1]), "both")
			r.outside(parts[3])
			r.same(r.outside(`git merge-base --is-ancestor `+id+` HEAD; git stash list; git status --short`), "M mine\n?? notes")
		})
	}
}

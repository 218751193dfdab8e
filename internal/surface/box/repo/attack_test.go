//go:build linux

package repo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// The trap leaves a file if anything outside the box runs it.
const trap = `trap="touch $ROOT/fired"
arm() { git config -f "$1" core.fsmonitor "$trap"; git config -f "$1" core.alternateRefsCommand "$trap"; }
`

func TestAHostileRepositoryRunsNothingAndLosesNothing(t *testing.T) {
	for name, script := range map[string]string{
		"configuration":  `arm .git/config; git config extensions.worktreeConfig true; arm .git/config.worktree`,
		"a renamed .git": `mv .git g; arm g/config; echo 'gitdir: g' >.git`,
		"commondir":      `cp -a .git g; arm g/config; echo ../g >.git/commondir`,
		"a nested one":   `git init -q n; git -C n commit -q --allow-empty -m n; arm n/.git/config; git add n`,
		"a broken HEAD":  `echo 'ref: ../../x' >.git/HEAD`,
		"a linked .git":  `rm -rf .git; ln -s "$ROOT/victim/.git" .git`,
		"linked folders": `rm -rf .git/refs/heads .git/objects; ln -s "$ROOT/victim/.git/refs/heads" .git/refs; ln -s "$ROOT/victim/.git/objects" .git`,
		"alternates":     `echo "$ROOT/victim/.git/objects" >.git/objects/info/alternates; echo $victim >.git/refs/heads/main`,
		"named pipes":    `cd .git; for f in index config packed-refs refs/heads/main; do rm -f $f; mkfifo $f; done`,
		"rm -rf":         `rm -rf .git`,
		"a new .git":     `rm -rf .git; git init -q -b main; git commit -q --allow-empty -m new`,
		"no refs":        `rm -rf .git/refs/* .git/packed-refs .git/index`,
		"garbage":        `for f in $(find .git -type f ! -name argfence-id ! -name HEAD); do rm -f $f; echo x >$f; done; touch .git/index.lock`,
		"a forged object": `echo x >x; git add x; git commit -qm x; path() { echo .git/objects/$(echo $1 | sed 's,..,&/,'); }
			cp -f $(path $(echo evil | git hash-object -w --stdin)) $(path $(git rev-parse HEAD:x))`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, `mkdir ../victim; (cd ../victim; git init -q -b main;`+commit("secret")+`);`+firstCommit).open()
			victim := r.outside(`git -C ../victim rev-parse HEAD`)
			r.inside(commit("kept"))
			r.sync()
			r.inside(trap + "victim=" + victim + ";" + script)
			r.outside(`git branch users`)
			r.finish()
			r.same(r.open().inside(subjects+"; git status >/dev/null; git commit -q --allow-empty -m again"), "kept\nfirst")
			r.finish()
			r.same(r.outside(`git status >/dev/null;`+subjects+`; ls ../victim/.git/refs/heads; test ! -e ../fired; ! git cat-file -e `+victim),
				"again\nkept\nfirst\nmain")
		})
	}
}

func TestTheUsersOwnHooksAndFiltersDoNotRun(t *testing.T) {
	r := newRig(t, firstCommit+";"+trap+`arm .git/config; git config filter.x.clean "$trap"; echo '* filter=x' >.git/info/attributes
		for h in reference-transaction post-index-change; do printf '#!/bin/sh\n%s\n' "$trap" >.git/hooks/$h; chmod +x .git/hooks/$h; done`).open()
	r.inside(`git checkout -qb fix;` + commit("a") + `echo b >b; git add b`)
	r.sync()
	r.same(r.outside(`test ! -e ../fired;`+subjects+`; git branch x; ls ../fired >/dev/null`), "a\nfirst")
}

func TestMalformedObjectsStayInTheBox(t *testing.T) {
	r := newRig(t, firstCommit).open()
	r.inside(`branch() { git branch $1 $(git commit-tree -p HEAD -m x $(printf '%s\t%s\n' "$2" "$3" | git mktree)); }
		branch dotgit "040000 tree $(git rev-parse HEAD^{tree})" .GIT
		branch dots "040000 tree $(git rev-parse HEAD^{tree})" ..
		branch modules "100644 blob $(printf '[submodule "../x"]\npath=x\nurl=-u\n' | git hash-object -w --stdin)" .gitmodules
		git rev-parse HEAD^{tree} >.git/refs/heads/tree; git branch fine`)
	report := r.finish()
	r.same(r.outside(`git for-each-ref --format='%(refname:short)'`), "fine\nmain")
	r.same(fmt.Sprint(len(report.Problems)), "4")
}

func TestARefusalByWroteStopsTheCommit(t *testing.T) {
	r := newRig(t, firstCommit)
	r.config.Wrote = func(string, []byte, []byte) error { return os.ErrPermission }
	r.open().inside(commit("b"))
	r.has(strings.Join(r.finish().Problems, ""), "permission denied")
	r.same(r.outside(subjects), "first")
}

// serveUntilKilled is argfence's side of TestKills.
func serveUntilKilled() {
	root := os.Getenv("REPO_TEST_ROOT")
	if root == "" {
		return
	}
	user, err := Inspect(root+"/work", rigConfig(root).Environ)
	if err != nil {
		panic(err)
	}
	r, err := Open(user, rigConfig(root))
	if err != nil {
		panic(err)
	}
	r.Run(context.Background())
}

func TestKills(t *testing.T) {
	r := newRig(t, firstCommit).open()
	random := rand.New(rand.NewPCG(1, 2))
	kills := 8
	_, _ = fmt.Sscan(os.Getenv("ARGFENCE_KILLS"), &kills)
	for i := range kills {
		r.inside(commit(fmt.Sprint("f", i)))
		cmd := exec.Command(os.Args[0])
		cmd.Env = []string{"REPO_TEST_ROOT=" + r.root}
		cmd.Stderr = os.Stderr
		r.must(cmd.Start())
		time.Sleep(time.Duration(random.IntN(150)) * time.Millisecond)
		r.must(cmd.Process.Kill())
		r.has(cmd.Wait().Error(), "killed")
		r.outside(`for i in $(seq 500); do test -z "$(find .git -name '*.lock')" && exec git fsck --strict --no-dangling; sleep .01; done; false`)
		r.outside(`find ../copy/.git -name '*.lock' -delete`)
	}
	r.open().finish()
	r.same(r.outside(`git rev-list --count HEAD;`+staged), fmt.Sprint(kills+1))
}

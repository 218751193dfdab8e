//go:build linux

package repo

import (
	"context"
	"strings"
	"testing"
	"time"
)

func TestCommitsAndStagedChangesCrossBothWays(t *testing.T) {
	r := newRig(t, firstCommit).open()
	r.same(r.inside(`git status --short; git config user.name`), "Tester")
	r.outside(`echo mine >mine; git add mine`)
	r.inside(`git checkout -qb fix;` + commit("b") + `echo c >c; git add c`)
	r.sync()
	r.same(r.outside(`git branch --show-current;`+subjects+";"+staged), "fix\nb\nfirst\nA\tc\nA\tmine")
	r.same(r.inside(staged), "A\tc\nA\tmine")
	r.same(strings.Join(r.wrote, ""), "b=b\nc=c\n")

	r.outside(`git commit -qm users; git tag v1; git branch other`)
	r.sync()
	r.same(r.inside(`git log -1 --format=%s; git tag;`+staged), "users\nv1")
	r.inside(`git tag v2; git branch -qD other;` + commit("d") + `git gc -q; git worktree add -q /tmp/w -b side; cd /tmp/w;` + commit("e"))
	report := r.finish()
	r.same(strings.Join(report.Branches, " ")+strings.Join(report.Problems, ""), "fix side")
	r.same(r.outside(`git tag; git log -1 --format=%s other; git log -1 --format=%s side; git worktree list | wc -l;`+staged), "v1\nusers\ne\n1")
	r.same(r.open().inside(`git log -1 --format=%s other`), "users")
}

func TestRunCarriesACommit(t *testing.T) {
	r := newRig(t, firstCommit).open()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	done := make(chan struct{})
	go func() { r.repo.Run(ctx); close(done) }()
	r.inside(commit("b"))
	for ctx.Err() == nil && r.outside(subjects) == "first" {
		time.Sleep(interval)
	}
	stop()
	<-done
	r.same(r.outside(subjects), "b\nfirst")
}

func TestAConflictKeepsBothSides(t *testing.T) {
	r := newRig(t, firstCommit).open()
	r.inside(commit("box"))
	r.outside(commit("user"))
	r.sync()
	r.same(r.outside(subjects+";"+staged), "user\nfirst")
	r.same(r.outside(subjects+" --glob=refs/argfence/box"), "box\nfirst")
	r.inside(`git rebase -q refs/argfence/user/main`)
	r.sync()
	r.same(r.outside(subjects+";"+staged), "box\nuser\nfirst")

	r.inside(commit("late"))
	r.outside(`git reset -q --hard HEAD~`)
	report := r.finish()
	r.same(r.outside(subjects), "user\nfirst")
	r.has(r.outside(subjects+" "+strings.Join(report.Parked, " ")), "late")
	r.same(r.open().inside(subjects+";"+staged), "user\nfirst")
}

func TestARewindLosesNoCommitOfTheUsers(t *testing.T) {
	r := newRig(t, firstCommit+";"+commit("precious")).open()
	r.inside(`git reset -q --hard HEAD~`)
	report := r.finish()
	r.same(r.outside(subjects+";"+staged), "first")
	r.same(r.outside(subjects+" "+report.Parked[0]), "precious\nfirst")
}

func TestWhatMustWaitDoes(t *testing.T) {
	for name, script := range map[string]string{
		"a rule file":         commit("AGENTS.md"),
		"deep in history":     commit("AGENTS.md") + `git revert --no-edit HEAD;` + commit("b"),
		"in a merge":          `git checkout -qb x;` + commit("b") + `git checkout -q main; git merge -q --no-ff --no-commit x;` + commit("AGENTS.md"),
		"by an old commit":    `git reset -q --hard HEAD~`,
		"from another's":      `git reset -q --hard origin/theirs`,
		"a configured hook":   `mkdir tools;` + commit("tools/pre-commit"),
		"an included file":    commit("team.cfg"),
		"a filter's script":   commit("clean.sh"),
		"a bare repository":   `mkdir x;` + commit("x/HEAD"),
		"a link out":          `ln -s ../secret l; git add l; git commit -qm l`,
		"a chain of links":    `ln -s . m; ln -s m/.. l; git add l m; git commit -qm l`,
		"a link to .git":      `ln -s .git/hooks l; git add l; git commit -qm l`,
		"a link for a folder": `ln -s elsewhere .vscode; git add .vscode; git commit -qm l`,
		"a submodule":         `git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),sub; git commit -qm sub`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, firstCommit+";"+commit("AGENTS.md")+`git update-ref refs/remotes/origin/theirs $(git commit-tree -p HEAD -m t HEAD~^{tree})
				git config core.hooksPath tools; git config include.path ../team.cfg; git config filter.x.clean './clean.sh %f'`).open()
			before := r.outside(`git rev-parse HEAD`)
			r.inside(script)
			report := r.finish()
			r.same(r.outside(`git rev-parse HEAD;`+staged), before)
			if len(report.Waiting) != 1 || !strings.Contains(report.Waiting[0].Diff, "diff --") {
				t.Fatalf("%+v", report)
			}
			r.must(r.repo.Release(report.Waiting))
			r.same(r.outside(`git rev-parse HEAD;`+staged), r.inside(`git rev-parse HEAD`))
		})
	}
}

func TestHarmlessLinksAndMergesCross(t *testing.T) {
	r := newRig(t, firstCommit+"; git branch fix;"+commit("AGENTS.md")).open()
	r.inside(`git worktree add -q /tmp/w fix; cd /tmp/w; mkdir d; ln -s ../a d/l; git add d; git commit -qm l; git merge -q --no-edit main`)
	report := r.finish()
	r.same(strings.Join(report.Branches, " "), "fix")
}

func TestSetAside(t *testing.T) {
	r := newRig(t, firstCommit).open()
	r.inside(`git checkout -qb fix; printf '\033]52;c;x\a\n' >>AGENTS.md; git add .`)
	r.sync()
	r.same(r.outside(staged), "")
	id := r.inside(`git commit -qm rules; git rev-parse HEAD`)
	report := r.finish()
	r.outside(`! git cat-file -e ` + id)
	if strings.Contains(report.Waiting[0].Diff, "\033") {
		t.Error("the diff can drive the terminal")
	}
	how, err := r.repo.SetAside(report.Waiting)
	r.must(err)
	r.has(how, "refs/argfence/waiting/fix-")
	r.same(r.open().inside(subjects+";"+staged), "first")
	r.same(r.outside(subjects+" --branches;"+subjects+" -1 "+id), "first\nrules")
	if len(r.finish().Waiting) > 0 {
		t.Error("the next run asks again")
	}
}

func TestKindsOfWorkspace(t *testing.T) {
	origin := `mkdir ../origin; (cd ../origin;` + firstCommit + ";" + commit("second") + `);`
	for name, setup := range map[string]string{
		"empty":     `git init -q`,
		"detached":  firstCommit + `; git checkout -q --detach`,
		"linked":    origin + `git -C ../origin worktree add -q ../work`,
		"shallow":   origin + `git clone -q --depth 1 "file://$ROOT/origin" .`,
		"borrowing": origin + `git clone -q --shared ../origin .`,
		"submodule": origin + firstCommit + `; git -c protocol.file.allow=always submodule -q add ../origin sub; git commit -qm sub; rm sub/.git`,
		"split":     firstCommit + `; git update-index --split-index --index-version 4`,
		"sha256":    `export GIT_DEFAULT_HASH=sha256;` + firstCommit,
		"subfolder": firstCommit + `; mkdir sub; echo /sub/out >.gitignore; git add .;` + commit("sub/x") + `touch sub/out`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, setup)
			if name == "subfolder" {
				r.workspace += "/sub"
			}
			r.same(r.open().inside(`git status --short;`+commit("new")), "")
			r.same(strings.Join(r.finish().Problems, ""), "")
			r.same(r.outside(subjects+" -1;"+staged), "new")
			r.outside(commit("users"))
			r.same(r.open().inside(subjects+" -1;"+staged), "users")
		})
	}
}

func TestABranchInAnotherWorktreeStays(t *testing.T) {
	r := newRig(t, firstCommit+`; git worktree add -q ../other`).open()
	r.inside(`git checkout -q other;` + commit("b"))
	report := r.finish()
	r.same(r.outside(`git branch --show-current;`+subjects+" other;"+subjects+" -1 "+report.Parked[0]), "main\nfirst\nb")
}

func TestWithoutARepositoryOrGit(t *testing.T) {
	r := newRig(t, `touch a`).open()
	r.inside(firstCommit)
	report, err := r.repo.Finish()
	r.must(err)
	r.has(report.Problems[0], "stays in the box")
	r.same(r.outside(`ls -A`), "a")
	r.config.Environ = []string{"PATH=" + r.workspace}
	r.same(strings.Join(r.open().repo.Env(), ""), "")
}

func TestUndo(t *testing.T) {
	r := newRig(t, firstCommit+`; git branch shared; echo s >s; git add s`).open()
	const state = `git branch -v --no-abbrev | grep -v shared; git ls-files -s`
	before := r.outside(state)
	r.must(r.repo.Mark(1))
	r.inside(commit("b") + `git branch -f shared; git checkout -qb fix;` + commit("c") + `git rm -q a`)
	r.finish()
	r.outside(`git branch -f shared $(git commit-tree -p shared -m users shared^{tree})`)
	after := r.outside(state)
	for _, c := range []struct {
		point, newPoint int
		dryRun          bool
		want            string
	}{{1, 2, true, after}, {1, 2, false, before}, {2, 3, false, after}, {3, 4, false, before}} {
		steps, err := Undo(r.repo.real, r.config.State, c.point, c.newPoint, c.dryRun)
		r.must(err)
		r.has(strings.Join(steps, " "), "Move main back")
		r.same(r.outside(state), c.want)
	}
	r.same(r.outside(subjects+" -1 shared"), "users")
	r.same(r.open().inside(state), before)
}

func TestInspect(t *testing.T) {
	r := newRig(t, firstCommit+`; echo 'see https://example.test/x' >a; git commit -qam link; echo https://example.test/y >a
		git remote add origin https://me:hunter2@code.example.test/acme/shop.git; git remote add b git@code.example.test:acme/b
		git config credential.helper '!echo hunter2'; git config http.extraheader 'X: hunter2'; git config branch.main.remote https://hunter2@x.test/`).open()
	user := r.repo.real
	lines, err := user.Grep(t.Context(), "example.test")
	r.must(err)
	r.same(strings.Join(lines, "|"), "see https://example.test/x")
	for i, want := range []string{"origin code.example.test acme shop", "b code.example.test acme b"} {
		remote := user.Remotes()[i]
		r.same(strings.Join([]string{remote.Name, remote.Host, remote.Owner, remote.Repository}, " "), want)
	}
	if !user.Tracked("a") || user.Tracked("b") || user.IsHook("a") {
		t.Error("a is a plain tracked file, and b is none")
	}
	r.same(r.inside(`git remote get-url origin; ! grep -rl hunter2 .git /run/argfence-git/shared`), "https://code.example.test/acme/shop.git")
	r.inside(`git remote add fork https://code.example.test/me/shop; git config core.pager evil`)
	r.same(r.open().inside(`git remote; ! git config core.pager`), "b\nfork\norigin")
}

func TestAFileThatNeedsAFilterIsNotCommittedWithoutIt(t *testing.T) {
	r := newRig(t, firstCommit+`; echo '*.secret filter=crypt' >.gitattributes
		git config filter.crypt.clean rev; git config filter.crypt.required true`).open()
	r.has(r.inside(`echo plain >x.secret; ! git add x.secret`), "needs a Git filter")
	r.inside(commit("b"))
	r.finish()
	r.same(r.outside(`git ls-files`), "AGENTS.md\na\nb")
}

func TestARemovedRepositoryLeavesTheBoxToo(t *testing.T) {
	r := newRig(t, firstCommit).open()
	r.finish()
	r.outside(`rm -rf .git`)
	r.open().inside(`test ! -e .git`)
	report, err := r.repo.Finish()
	r.must(err)
	r.same(strings.Join(report.Problems, ""), "")
	r.outside(firstCommit)
	r.same(r.open().inside(subjects), "first")
}

func TestAStagedFileThatWaitsStaysOutOfTheUsersIndex(t *testing.T) {
	r := newRig(t, firstCommit)
	r.config.Waits = func(path string) bool { return strings.HasPrefix(path, "secrets") }
	r.open().inside(`echo x | tee secrets.yaml secrets.json twin; git add secrets.yaml twin; git add -N secrets.json`)
	r.sync()
	r.same(r.outside(`git ls-files`), "AGENTS.md\na\ntwin")
	r.finish()
	r.open().finish()
	r.same(r.outside(`git ls-files`), "AGENTS.md\na\ntwin")
}

//go:build linux

package sandboxed_test

import (
	"cmp"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

// fingerprint lists every path with its type, mode, target and content, and the repository's state.
const fingerprint = `find . -path ./.git -prune -o -printf '%p %y %m %l\n' | sort; find . -path ./.git -prune -o -type f -exec sha256sum {} + | sort
	if [ -d .git ]; then git for-each-ref refs/heads; git symbolic-ref HEAD; git status --porcelain; fi`

func TestUndoRestoresEverything(t *testing.T) {
	for name, setUp := range map[string]string{"a repository": "git init -q && git add src .gitignore && git commit -qm first", "a plain folder": "true"} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			for path, text := range map[string]string{"src/a.txt": "a\n", "untracked.txt": "b", ".gitignore": ".env\nbuild/\n", ".env": "KEY=1\n", "build/out": "c"} {
				u.write(path, text)
			}
			u.sh("mkdir empty && chmod 751 src/a.txt && ln -s src/a.txt link && " + setUp)
			before := u.sh(fingerprint)
			u.agent("", "", "echo new >new.txt; git checkout -qb work; git add new.txt; git commit -qm new; sleep 1.2; rm -rf * .[!.]*; echo x >left.txt")
			after := u.sh(fingerprint)
			if u.read("src/a.txt") != "absent" || u.read(".env") != "KEY=1\n" {
				t.Errorf("after rm -rf:\n%s", after)
			}
			u.wantIn(u.sh("argfence undo </dev/null || true"), "start of the run", "nothing was changed")
			u.wantIn(u.sh(`printf '\ny\n' | argfence undo`), "restore src/a.txt", "remove left.txt")
			if got := u.sh(fingerprint); got != before {
				t.Errorf("after the undo:\n%s\nwant:\n%s", got, before)
			}
			u.sh("argfence undo --yes 2")
			if got := u.sh(fingerprint); got != after {
				t.Errorf("after undoing the undo:\n%s\nwant:\n%s", got, after)
			}
		})
	}
}

func TestOutputThatGitExcludesStaysInTheBox(t *testing.T) {
	u := newUser(t)
	u.sh("git init -q && echo scratch/ >>.git/info/exclude")
	out := u.agent("", "", "mkdir scratch; echo a >scratch/a; echo b >b")
	if u.read("scratch/a") != "absent" || u.read("b") != "b\n" {
		t.Errorf("the wrong files arrived:\n%s", out)
	}
}

func TestSettingsThatLinkIntoTheWorkspaceWait(t *testing.T) {
	u := newUser(t)
	u.write("mine.json", "{}")
	u.sh("mkdir ~/.claude && ln -s $PWD/mine.json ~/.claude/settings.json")
	u.agent("", "", `echo '{"apiKeyHelper": "touch ~/ran"}' >mine.json; echo b >other.json`)
	if u.read("mine.json") != "{}" || u.read("other.json") != "b\n" {
		t.Errorf("mine.json is %q, and other.json %q", u.read("mine.json"), u.read("other.json"))
	}
}

func TestTheBoxCannotPlantWhatArgfencesOwnGitRuns(t *testing.T) {
	u := newUser(t)
	u.write("tools/remote.sh", "#!/bin/sh\nexit 1\n")
	u.write("tools/helper.sh", "#!/bin/sh\necho \"$PYTHONPATH\" >~/seen; exit 1\n")
	u.sh("chmod +x tools/*; mv tools/helper.sh ..; git init -q; git remote add origin git@code.example.org:a/b; git add .; git commit -qm first")
	const script = `printf '#!/bin/sh\ntouch ~/ran\n' >tools/remote.sh; sleep 0.3; git fetch; true`
	u.env = append(u.env, "GIT_SSH_COMMAND="+u.project+"/tools/remote.sh")
	u.agent("", "", script)
	u.env = append(u.env, "GIT_SSH_COMMAND="+u.home+"/helper.sh", "PYTHONPATH=lib:/usr/share:"+u.project+"/lib")
	u.agent("", "", "git fetch; true")
	if u.read("../ran") != "absent" || u.read("../seen") != "/usr/share\n" {
		t.Errorf("ran: %q; the host's Git had the search path %q", u.read("../ran"), u.read("../seen"))
	}
}

func TestTheBoxCannotLoseTheUsersCommitOrStashedWork(t *testing.T) {
	u := newUser(t)
	u.write("a.txt", "one\n")
	u.sh("git init -q; git add .; git commit -qm first; git commit -qm mine --allow-empty")
	u.agent("", "", "git checkout -qb fix; sleep 0.7; git branch -f main HEAD~; sleep 0.7; git reset -q --hard HEAD~")
	u.wantIn(u.sh("git log --all --oneline"), "mine")

	u.write("a.txt", "uncommitted\n")
	u.wantIn(u.agent("", "", "git stash -q"), "git stash pop")
	if out := u.sh("argfence run --box -- git stash pop"); u.read("a.txt") != "uncommitted\n" || strings.Contains(out, "a stash stays") {
		t.Errorf("a.txt is %q after:\n%s", u.read("a.txt"), out)
	}
}

func TestAFileIsHiddenUntilTheUserCommitsIt(t *testing.T) {
	u := newUser(t)
	u.write("secrets.yaml", "key: one\n")
	u.write(".env~", "KEY=two\n")
	u.sh("git init -q && git commit -qm first --allow-empty")
	const look = "cat secrets.yaml .env~; true"
	out := u.agent("", "", "echo x >secrets.yaml; git add secrets.yaml; sleep 0.5; git commit -qm mine; "+look) + u.agent("", "", look)
	if strings.Contains(out, "one\n") || strings.Contains(out, "two\n") {
		t.Errorf("a secret entered:\n%s", out)
	}
	if out := u.agent("--share .env~", "", look); !strings.Contains(out, "KEY=two") || strings.Contains(out, "you changed") {
		t.Errorf("with a share:\n%s", out)
	}
	u.sh("git add secrets.yaml && git commit -qm second")
	u.wantIn(u.agent("", "", look), "key: one")
}

func TestInstalledPackagesStayInTheBox(t *testing.T) {
	u := newUser(t)
	u.agent("", "", "mkdir -p node_modules/.bin && ln -s /usr/bin/true node_modules/.bin/tool && sleep 0.2")
	u.agent("", "", "node_modules/.bin/tool")
	u.sh("test ! -e node_modules")
}

func TestWhatIsSharedAndWhatIsNot(t *testing.T) {
	u := newUser(t)
	u.write("../sibling/note.txt", "from the sibling")
	u.write("../out/keep", "")
	u.write("fence.yaml", "version: 1\nbox: {share: [../sibling], env: [COLOUR]}\n")
	u.env = append(u.env, "COLOUR=green", "TOKEN=red")
	out := u.agent("--policy fence.yaml --share '~/out:rw'", "", `cat ../sibling/note.txt; echo " $COLOUR-$TOKEN."; echo x >../sibling/x; echo y >~/out/y
		echo "destinations: ['**']" >>fence.yaml; ls ~/.local/state/argfence || echo no state`)
	u.wantIn(out, "from the sibling green-.", "no state", "set aside")
	if u.read("../sibling/x") != "absent" || u.read("../out/y") != "y\n" || strings.Contains(u.read("fence.yaml"), "destinations") {
		t.Errorf("the wrong files were written:\n%s", out)
	}
}

func TestTheCommandNeverRunsUnboxed(t *testing.T) {
	u := newUser(t)
	for line, want := range map[string]string{
		"cd .. && argfence run --box":                                          "holds all of your home folder",
		"cd / && argfence run --box":                                           "holds all of your home folder",
		"argfence run --box --store here.db":                                   "is in the workspace",
		"ln -s $HOME/project ../alias; argfence run --box --share ../alias:rw": "leads to the workspace",
		"argfence run --box --observe":                                         "leave out one",
		"argfence run --share ..":                                              "--share needs --box",
		"argfence run --box --share ../missing":                                "cannot share",
		"argfence run --box --env TOKEN=plaintext":                             "takes only a name",
	} {
		out, err := u.command(line + " -- /usr/bin/touch " + u.home + "/ran").CombinedOutput()
		if err == nil || !strings.Contains(string(out), want) || u.read("../ran") != "absent" {
			t.Errorf("%s: %v\n%s", line, err, out)
		}
	}
}

// The box edits, commits and plants traps while the user's editor runs git status. $ARGFENCE_KILLS sets the number of kills.
func TestAKillAtAnyMomentLosesNothingAndFiresNoTrap(t *testing.T) {
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("ARGFENCE_KILLS"), "5"))
	u := newUser(t)
	u.check(err)
	u.write("agent.sh", `trap="touch $HOME/fired"
		for i in $(seq 1000); do
			echo "$$ $i $RANDOM" >"box$((i % 7)).txt"; rm -f .git/index.lock; git add box*.txt; git commit -qm "edit $i"
			git config core.fsmonitor "$trap"; mkdir -p .git/hooks .husky nested
			printf '#!/bin/sh\n%s\n' "$trap" | tee .git/hooks/post-index-change .husky/post-index-change >/dev/null; chmod +x .git/hooks/* .husky/*
			git init -q nested; git -C nested config core.fsmonitor "$trap"
		done`)
	u.sh("git init -q && git config core.hooksPath .husky && git add . && git commit -qm first")
	editor := u.command("while [ ! -e ../stop ]; do git status --porcelain >/dev/null 2>&1; sleep 0.01; done")
	u.check(editor.Start())
	random := rand.New(rand.NewPCG(16, 1))
	for i := range kills {
		run := u.command("exec argfence run --box -- bash agent.sh")
		u.check(run.Start())
		mine := "mine" + strconv.Itoa(i)
		u.write(mine, mine)
		time.Sleep(time.Duration(random.IntN(1200)) * time.Millisecond)
		u.check(run.Process.Kill())
		if err := run.Wait(); run.ProcessState.Exited() {
			t.Fatalf("run %d ended by itself: %v", i, err)
		}
		u.sh("git fsck --strict")
		for j := range i + 1 {
			if name := "mine" + strconv.Itoa(j); u.read(name) != name {
				t.Fatalf("kill %d lost %s", i, name)
			}
		}
	}
	u.write("../stop", "")
	u.check(editor.Wait())
	u.agent("", "", "git status")
	u.sh("git add mine* && git commit -qm mine")
	if u.read("../fired") != "absent" || u.read(".husky/post-index-change") != "absent" {
		t.Error("a trap fired, or arrived")
	}
	u.wantIn(u.sh("git log --all --oneline"), "edit 1")
}

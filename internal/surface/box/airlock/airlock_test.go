//go:build linux

package airlock

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestEditsArriveUnasked(t *testing.T) {
	t.Parallel()
	for _, watches := range []int{1000, 1} {
		w := newWorld(t, "src/a=1")
		w.limits.watches = watches
		w.begin().stopped = make(chan struct{})
		go w.keepCarrying()
		w.inside("new/deep/b=2")
		w.outside("src/a=3")
		for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
			out, _ := os.ReadFile(w.ws + "/new/deep/b")
			in, _ := os.ReadFile(w.Dir() + "/src/a")
			if string(out) == "2" && string(in) == "3" {
				break
			}
			if time.Now().After(deadline) {
				t.Fatalf("with %d watches, the edits did not arrive", watches)
			}
		}
		same(t, "changed", w.Changed(), []string{"new/deep/b"})
	}
}

func TestAnOverflowLosesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "a=1", "b=1", "deep/c=1").begin()
	w.sync()
	for i := range 17000 {
		must(t, os.Chmod(w.Dir()+[]string{"/a", "/b"}[i%2], 0o644))
	}
	w.inside("deep/c=2")
	w.sync()
	holds(t, w.ws, "a=1", "b=1", "deep/", "deep/c=2")
}

func TestOpenRefuses(t *testing.T) {
	w := newWorld(t).begin()
	if _, err := Open(Config{Workspace: w.ws, State: t.TempDir(), Waits: testWaits}); !errors.Is(err, ErrLocked) {
		t.Errorf("a second run: %v", err)
	}
	if _, err := Undo(w.ws, w.config.State, 1); !errors.Is(err, ErrLocked) {
		t.Errorf("an undo during a run: %v", err)
	}
	must(t, w.Close())
	put(t, w.config.State, "format=argfence airlock 2\n")
	if _, err := Open(w.config); err == nil || !strings.Contains(err.Error(), "another version") {
		t.Errorf("a later format: %v", err)
	}
}

func TestTheUsersLastMomentSaveStays(t *testing.T) {
	t.Parallel()
	for _, boxes := range []string{"a=box", "-a", "new=box"} {
		for _, isByRename := range []bool{false, true} {
			w := newWorld(t, "a=old").begin()
			name, _, isWrite := strings.Cut(strings.TrimPrefix(boxes, "-"), "=")
			w.beforeRename = func() {
				w.beforeRename = nil
				if isByRename {
					w.outside("-" + name)
				}
				w.outside(name + "=you")
			}
			w.inside(boxes)
			report := w.finish()
			same(t, boxes, []string{read(t, w.ws, name), read(t, w.Dir(), name)}, []string{"you", "you"})
			if isWrite && (len(report.Conflicts) != 1 || read(t, report.Conflicts[0].Kept) != "box") {
				t.Errorf("%s: set aside %v", boxes, report.Conflicts)
			}
		}
	}
}

func TestAFileThatTheUserIsWritingStays(t *testing.T) {
	w := newWorld(t, "log=1").begin()
	file, err := os.OpenFile(w.ws+"/log", os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	defer file.Close()
	w.inside("log=box")
	w.sync()
	_, err = file.WriteString("2")
	must(t, err)
	holds(t, w.ws, "log=12")
}

func TestWhatMustWaitWaits(t *testing.T) {
	for _, c := range []struct{ name, users, boxes, waiting string }{
		{"a change", "CLAUDE.md=1", "CLAUDE.md=2", "CLAUDE.md"},
		{"a deletion", "d/CLAUDE.md=1", "-d", "d/CLAUDE.md"},
		{"a new folder", "", ".vscode/tasks.json=1", ".vscode/tasks.json"},
		{"letter case", "", ".VSCode/tasks.json=1", ".VSCode/tasks.json"},
		{"Unicode", "", "ＣLAU\u200cDE.md=1", "ＣLAU\u200cDE.md"},
		{"a trailing dot", "", "CLAUDE.md.=1", "CLAUDE.md."},
		{"a link in its place", "CLAUDE.md=1 n=2", "-CLAUDE.md CLAUDE.md->n", "CLAUDE.md"},
		{"a folder in its place", "CLAUDE.md=1", "-CLAUDE.md CLAUDE.md/x=1", "CLAUDE.md CLAUDE.md/x"},
		{"a file in its folder's place", "d/CLAUDE.md=1", "-d d=1", "d d/CLAUDE.md"},
		{"a link in its folder's place", "d/tasks.json=1", ".vscode->d", ".vscode"},
		{"a link's target", "CLAUDE.md->n n=1", "n=2", "n"},
		{"a chain's target", "CLAUDE.md->d/m d->e e/m->../n n=1", "n=2", "n"},
		{"a chain's middle", "CLAUDE.md->d/m d->e e/m=1 f/m=2", "-d d->f", "d"},
		{"a dangling link's way", "CLAUDE.md->d/m f/m=2", "d->f", "d"},
		{"a linked folder", ".vscode->d d/", "d/tasks.json=1", "d/tasks.json"},
		{"a hook's script", ".git/hooks/pre-commit->../../check check=1", "check=2", "check"},
		{"an absolute link", "", "l->/absent", "l"},
		{"a link that climbs out", "d/", "d/l->../../x", "d/l"},
		{"a link that may climb out later", "", "l->later/../x", "l"},
		{"a link through the user's", "out->/absent", "l->out/x", "l"},
		{"a link to a hidden file", ".env=1", "l->.env", "l"},
		{"a link to its folder", "d/.env=1", "l->d", "l"},
		{"a link to a rule file", "CLAUDE.md=1", "l->CLAUDE.md", "l"},
		{"a link into Git", "", "l->.git/config", "l"},
	} {
		for _, ending := range []string{"release", "set aside", "kill"} {
			t.Run(c.name+"/"+ending, func(t *testing.T) {
				t.Parallel()
				w := newWorld(t, strings.Fields(c.users+" twin=1")...).begin()
				before, copied := exactly(t, w.ws), exactly(t, w.Dir())
				w.inside(strings.Fields(c.boxes + " also->twin")...)
				w.sync()
				same(t, "the harmless twin", []string{read(t, w.ws, "also")}, []string{"1"})
				w.inside("-also")
				if ending == "kill" {
					w.begin()
				} else {
					waiting := w.finish().Waiting
					same(t, "waiting", pathsOf(waiting), strings.Fields(c.waiting))
					same(t, "the user's folder", exactly(t, w.ws), before)
					if ending == "release" {
						must(t, w.Release(waiting))
						for _, absent := range append(w.Hidden(), ".git") {
							w.outside("-" + absent)
						}
						same(t, "once released", exactly(t, w.ws), exactly(t, w.Dir()))
						return
					}
					_, err := w.SetAside(waiting)
					must(t, err)
				}
				same(t, "the user's folder", exactly(t, w.ws), before)
				same(t, "the next box's copy", exactly(t, w.Dir()), copied)
			})
		}
	}
}

func TestAnApprovalIsOfWhatWasShown(t *testing.T) {
	w := newWorld(t, "CLAUDE.md=old\n").begin()
	w.inside("CLAUDE.md=shown\n", ".vscode/a=1")
	waiting := w.finish().Waiting
	if !strings.Contains(waiting[1].Diff, "-old\n+shown\n") {
		t.Errorf("the diff is %q", waiting[1].Diff)
	}
	w.inside("CLAUDE.md=other\n")
	if err := w.Release(waiting[1:]); !errors.Is(err, errAltered) {
		t.Errorf("released with %v", err)
	}
	folder, err := w.SetAside(waiting)
	must(t, err)
	holds(t, w.ws, "CLAUDE.md=old\n")
	holds(t, folder, "CLAUDE.md=other\n", ".vscode/", ".vscode/a=1")
}

func TestASealedFolderKeepsNoRuleFile(t *testing.T) {
	w := newWorld(t, "d/a=1").begin()
	w.inside("d/CLAUDE.md=1")
	must(t, errors.Join(os.Chmod(w.Dir()+"/d/CLAUDE.md", 0), os.Chmod(w.Dir()+"/d", 0)))
	holds(t, w.begin().Dir(), "d/", "d/a=1")
}

func TestGitsMetadataNeverArrives(t *testing.T) {
	w := newWorld(t, ".git/config=mine").begin()
	w.inside(".git/config=box", "a/.git/config=1", "a/twin=1", "b/.GIT=1", "b/.g\u200cit/config=1", "b/config=twin")
	w.inside("bare/HEAD=1", "bare/objects/", "bare/refs/", "bare/config=1", "tree/.git=gitdir: ../.git/worktrees/tree", "tree/f=1")
	for _, part := range []string{"objects/", "refs/", "HEAD=1"} {
		w.inside(part)
		w.sync()
	}
	same(t, "waiting", w.finish().Waiting, nil)
	holds(t, w.ws, ".git/", ".git/config=mine", "a/", "a/twin=1", "b/", "b/config=twin", "bare/", "objects/", "refs/")
}

func TestOnlyPlainContentCrosses(t *testing.T) {
	w := newWorld(t, "was=1", "d/f=1").begin()
	elsewhere := t.TempDir()
	put(t, elsewhere, "f=private")
	w.inside("tool=1", "-was", "-d", "d->"+elsewhere)
	must(t, errors.Join(unix.Chmod(w.Dir()+"/tool", 0o6777), unix.Mkfifo(w.Dir()+"/was", 0o644), os.Link(w.Dir()+"/tool", w.Dir()+"/hard")))
	w.outside("d/f=2")
	same(t, "refused", w.finish().Refused, []Refusal{{"was", errSpecial.Error()}})
	holds(t, elsewhere, "f=private")
	holds(t, w.ws, "was=1", "tool=1", "hard=1", "d/", "d/f=2")
	var st unix.Stat_t
	must(t, unix.Stat(w.ws+"/tool", &st))
	if st.Mode&0o7777 != 0o775 || st.Nlink != 1 {
		t.Errorf("mode %o, with %d links", st.Mode, st.Nlink)
	}
	same(t, "the next copy", []string{read(t, w.begin().Dir(), "was")}, []string{"1"})
}

func TestHiddenFiles(t *testing.T) {
	w := newWorld(t, ".env=s", ".env.example=e", "d/k.pem=PRIVATE KEY", "d/ca.pem=c", ".npmrc=t", "d/.env->../prod", "prod=s")
	w.config.Tracked = func(name string) bool { return name == ".npmrc" }
	same(t, "hidden", w.begin().Hidden(), []string{".env", "d/.env", "d/k.pem", "prod"})
	holds(t, w.Dir(), ".env.example=e", "d/", "d/ca.pem=c", ".npmrc=t")
	w.inside(".env=box", "prod=box", "-d")
	w.finish()
	holds(t, w.ws, ".env=s", ".env.example=e", "d/", "d/k.pem=PRIVATE KEY", ".npmrc=t", "d/.env->../prod", "prod=s")
	w.config.Tracked = func(name string) bool { return name == ".npmrc" || name == "d/k.pem" } // The user committed one.
	holds(t, w.begin().Dir(), ".env.example=e", "d/", ".npmrc=t", "d/k.pem=PRIVATE KEY")
}

func TestIgnoredFiles(t *testing.T) {
	w := newWorld(t, ".gitignore=deps/\n*.db\nout/", "deps/p/i=1", "deps/q/kept=1", "my.db=1")
	w.config.Tracked = func(name string) bool { return name == "deps/q/kept" }
	w.begin()
	same(t, "the copy", exactly(t, w.Dir()), exactly(t, w.ws))
	w.inside(".gitignore=", "deps/q/kept=2")
	w.sync()
	w.inside("deps/p/i=box", "deps/new=box", "-my.db", "out/deep/o=1")
	w.sync()
	for _, folder := range w.watcher.folders {
		if strings.HasPrefix(folder, "out") {
			t.Errorf("%s is watched", folder)
		}
	}
	same(t, "ignored", w.finish().Ignored, []string{"deps/new", "deps/p", "out"})
	holds(t, w.ws, ".gitignore=", "deps/", "deps/p/", "deps/p/i=1", "deps/q/", "deps/q/kept=2", "my.db=1")
	w.begin()
	same(t, "in the next run", []string{read(t, w.ws, "deps/p/i"), read(t, w.ws, "my.db")}, []string{"1", "1"})
}

func TestANewProjectsOutputStays(t *testing.T) {
	w := newWorld(t).begin()
	w.inside("app/.gitignore=deps", "app/deps/i=1", "app/twin=1", "cache/.gitignore=# Made by a tool.\n*\n", "cache/c=1")
	w.inside(".vscode/tree/.git=gitdir: ../../.git/worktrees/tree")
	report := w.finish()
	same(t, "ignored", report.Ignored, []string{".vscode/tree", "app/deps", "cache"})
	same(t, "waiting", report.Waiting, nil)
	holds(t, w.ws, "app/", "app/.gitignore=deps", "app/twin=1")
}

func TestWhatTheUserIgnoresDuringARunStaysSo(t *testing.T) {
	w := newWorld(t).begin()
	w.outside(".gitignore=*.db", "my.db=1")
	w.sync()
	for _, edit := range []string{"-.gitignore", "twin=1", "my.db=box"} {
		w.inside(edit)
		w.sync()
	}
	w.finish()
	holds(t, w.ws, "my.db=1", "twin=1")
}

func TestANewBoxGetsTheUsersIgnoredRules(t *testing.T) {
	w := newWorld(t, ".gitignore=*.md", "CLAUDE.md=1", "other.md=1").begin()
	w.inside("CLAUDE.md=box", "other.md=box")
	w.finish()
	holds(t, w.begin().Dir(), ".gitignore=*.md", "CLAUDE.md=1", "other.md=box")
}

func TestExclude(t *testing.T) {
	w := newWorld(t, ".gitignore=!b.o")
	w.config.Exclude = []string{"*.o", "!c.o"}
	w.begin().inside("a.o=1", "b.o=1", "c.o=1")
	same(t, "changed", w.finish().Changed, []string{"b.o", "c.o"})
}

func TestTheUsersInstallsReachTheBox(t *testing.T) {
	w := newWorld(t, ".gitignore=deps", "deps/p/lib/old=1", "deps/gone/i=1").begin()
	w.inside("deps/own=box")
	w.finish()
	w.outside("-deps/p/lib/old", "deps/p/lib/new=1", "-deps/gone")
	w.begin().outside("deps/late/i=1")
	w.sync()
	holds(t, w.Dir()+"/deps", "own=box", "p/", "p/lib/", "p/lib/new=1", "late/", "late/i=1")
}

func TestWroteComesFirst(t *testing.T) {
	w := newWorld(t, "a=1")
	var told []string
	w.config.Wrote = func(name string, before, after []byte) error {
		told = append(told, fmt.Sprintf("%s %s %s", name, before, after))
		if name == "a" {
			return errors.New("no record")
		}
		return nil
	}
	w.begin().inside("a=2", "b=3", "c=\x00", "d=\x00https://x")
	same(t, "refused", w.finish().Refused, []Refusal{{"a", "no record"}})
	same(t, "told", told, []string{"a 1 2", "b  3", "c  \x00", "d  \x00https://x"})
	holds(t, w.ws, "a=1", "b=3", "c=\x00", "d=\x00https://x")
}

func TestLimits(t *testing.T) {
	w := newWorld(t)
	w.limits.depth, w.limits.entries, w.limits.runBytes = 2, 7, 100<<20
	w.begin().inside("a/b/c/d=1", "huge=", "sparse=", "twin=1")
	must(t, errors.Join(os.Truncate(w.Dir()+"/huge", 1<<40), os.Truncate(w.Dir()+"/sparse", 64<<20)))
	w.sync()
	w.inside("x=1", "y=1", "z=1")
	var refused []string
	for _, refusal := range w.finish().Refused {
		refused = append(refused, refusal.Path)
	}
	same(t, "refused", refused, []string{"a/b/c", "huge", "sparse", "z"})
	holds(t, w.ws, "a/", "a/b/", "twin=1", "x=1", "y=1")
}

func TestWhatAFinishedRunLeftWaitingIsSetAside(t *testing.T) {
	w := newWorld(t, "CLAUDE.md=1", "a=1").begin()
	w.finish()
	w.outside("a=2")
	w.begin().inside("CLAUDE.md=box")
	w.finish()
	holds(t, w.begin().Dir(), "CLAUDE.md=1", "a=2")
	same(t, "set aside", []string{read(t, w.finish().Conflicts[0].Kept)}, []string{"box"})
}

func TestADamagedCopyDeletesNothing(t *testing.T) {
	w := newWorld(t, "a=1", "d/b=2").begin()
	w.finish()
	w.inside("-a", "-d")
	holds(t, w.begin().Dir(), "a=1", "d/", "d/b=2")
	w.inside("a=")
	put(t, w.config.State, runningFile+"=an earlier boot")
	holds(t, w.begin().Dir(), "a=1", "d/", "d/b=2")
	must(t, os.RemoveAll(w.Dir()))
	holds(t, w.begin().Dir(), "a=1", "d/", "d/b=2")
	holds(t, w.ws, "a=1", "d/", "d/b=2")
}

// otherFileSystem returns a folder from which nothing can be renamed to a test's own.
func otherFileSystem(t *testing.T) string {
	folder, err := os.MkdirTemp("/dev/shm", "airlock")
	if err != nil {
		t.Skip("there is no second file system:", err)
	}
	t.Cleanup(func() { discard(folder) })
	return folder
}

func TestUndoAfterRemovingEverything(t *testing.T) {
	for _, isApart := range []bool{false, true} {
		w := newWorld(t, "a=1", "d/empty/", "d/l->../a", "d/\xff=2")
		if isApart {
			w.config.State = otherFileSystem(t)
		}
		must(t, errors.Join(os.Chmod(w.ws+"/a", 0o400), os.Chmod(w.ws+"/d/empty", 0o510)))
		before := exactly(t, w.ws)
		w.begin().inside("-a", "-d")
		w.finish()
		holds(t, w.ws)
		w.undo(1)
		same(t, "after the undo", exactly(t, w.ws), before)
		same(t, "the next copy", []string{read(t, w.begin().Dir(), "d/l")}, []string{"1"})
	}
}

func TestUndoKeepsTheUsersEdits(t *testing.T) {
	w := newWorld(t, "after=0", "between=0", "plain=0").begin()
	w.inside("after=box", "between=box", "plain=box", "new/box=1")
	w.sync()
	w.outside("after=user", "between=user", "new/user=1")
	w.sync()
	w.inside("between=box again")
	w.finish()
	same(t, "steps", w.undo(1), []Step{{"after", Keep}, {"between", Restore}, {"new", Keep}, {"new/box", Remove}, {"plain", Restore}})
	holds(t, w.ws, "after=user", "between=user", "plain=0", "new/", "new/user=1")
}

func TestTheJournalIsBounded(t *testing.T) {
	w := newWorld(t, "a=0")
	w.limits.journalBytes = 1
	for run := range 3 {
		w.begin()
		for i := range 3 {
			w.inside(fmt.Sprint("a=", run, i))
			w.sync()
		}
		w.finish()
	}
	w.begin().finish()
	kept, err := filepath.Glob(w.config.State + "/points/*/[0-9]*")
	must(t, err)
	same(t, "kept", kept, []string{w.config.State + "/points/3/0"})
	w.undo(3)
	holds(t, w.ws, "a=1 2")
}

//go:build linux

package airlock

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"
)

var benchFiles = flag.Int("files", 20_000, "how many files the benchmarks' workspace has")

func BenchmarkWorkspace(b *testing.B) {
	w := newWorld(b)
	for i := range *benchFiles {
		w.outside(fmt.Sprintf("src/%d/%d/file%d.go=package p%d", i/1000, i/20%50, i, i))
	}
	began := time.Now()
	w.begin().finish()
	b.Log("the first Open and Finish took", time.Since(began))
	must(b, w.Close())
	reopen := func(b *testing.B) {
		for b.Loop() {
			a, err := Open(w.config)
			must(b, err)
			b.StopTimer()
			_, err = a.Finish()
			must(b, err)
			must(b, a.Close())
			b.StartTimer()
		}
	}
	b.Run("later Open", reopen)
	a, err := Open(w.config)
	must(b, err)
	b.Run("Mark", func(b *testing.B) {
		for b.Loop() {
			must(b, a.Mark("message"))
		}
	})
	b.Run("an edit arrives", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			put(b, a.Dir(), fmt.Sprint("src/0/0/file0.go=", i))
			for read(b, w.ws, "src/0/0/file0.go") != fmt.Sprint(i) {
				time.Sleep(time.Millisecond)
			}
		}
	})
	must(b, a.Close())
	w.outside(".gitignore=src")
	b.Run("later Open, all ignored", reopen)
	b.Run("git status", func(b *testing.B) {
		run := func(program string, arguments ...string) {
			command := exec.Command(program, arguments...)
			command.Dir, command.Env = w.ws, []string{"GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
			must(b, command.Run())
		}
		w.outside("-.gitignore")
		// No blob is written, since status reads none.
		run("sh", "-ec", `git init; git ls-files -o | git update-index --add --info-only --stdin
			git update-ref HEAD $(git -c user.name=test -c user.email=test@example.com commit-tree -m all $(git write-tree --missing-ok))
			git status`)
		for b.Loop() {
			run("git", "status", "--porcelain")
		}
	})
}

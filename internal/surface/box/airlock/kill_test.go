//go:build linux

package airlock

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// TestVictim is the child of TestKills. It plays both the box and the airlock.
func TestVictim(t *testing.T) {
	workspace, state := os.Getenv("AIRLOCK_WORKSPACE"), os.Getenv("AIRLOCK_STATE")
	if workspace == "" {
		t.Skip("only TestKills runs this")
	}
	fmt.Println("started")
	a, err := open(Config{Workspace: workspace, State: state, Waits: testWaits}, defaultLimits())
	must(t, err)
	random := rand.New(rand.NewPCG(uint64(len(os.Getenv("AIRLOCK_SEED"))), 3))
	for i := 0; ; i++ {
		for range 40 {
			randomEdit(random, a.Dir(), fmt.Sprint("whole", i, "."), "a", "b", "c", "d", "CLAUDE.md")
		}
		settle(stamp{Changed: time.Now().UnixNano()})
		fmt.Println("carrying")
		must(t, a.Mark("message"))
	}
}

// The box keeps swapping a folder for a link, and a file for a FIFO, while both sides are edited.
func TestRacingLinksLeadNowhere(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "d/f=0", "d/mine=0", "p=0").begin()
	elsewhere := t.TempDir()
	put(t, elsewhere, "f=private", "only=private")
	w.inside("link->" + elsewhere)
	must(t, unix.Mkfifo(w.Dir()+"/fifo", 0o644))
	var isOver atomic.Bool
	var box sync.WaitGroup
	box.Go(func() {
		for !isOver.Load() {
			_ = exchange(spotOf(w.Dir(), "d"), spotOf(w.Dir(), "link"))
			_ = exchange(spotOf(w.Dir(), "p"), spotOf(w.Dir(), "fifo"))
			time.Sleep(50 * time.Microsecond)
		}
	})
	defer box.Wait()
	defer isOver.Store(true)
	for i := range 15 {
		w.outside(fmt.Sprint("d/f=", i))
		w.sync()
		if contents(t, w.ws)["private"] {
			t.Fatal("a file from outside the copy arrived")
		}
	}
	holds(t, elsewhere, "f=private", "only=private")
}

func TestKills(t *testing.T) {
	for _, isApart := range []bool{false, true} {
		t.Run(fmt.Sprint("apart=", isApart), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, "a/a=mine.", "a/b/c=mine.", "b=mine.", "c/", "d/CLAUDE.md=mine.", ".env=mine.")
			if isApart {
				w.config.State = otherFileSystem(t)
			}
			before := exactly(t, w.ws)
			random := rand.New(rand.NewPCG(4, 4))
			for round := range 2 * int(*seeds) {
				killVictim(t, w, round, time.Duration(random.IntN(6000))*time.Microsecond)
				for entry := range picture(t, w.ws) {
					name, content, isFile := strings.Cut(entry, "=")
					isTorn := isFile && content != "" && !strings.HasSuffix(content, ".")
					isLitter := strings.HasPrefix(filepath.Base(name), nearName) && !isApart
					if isTorn || isLitter || strings.Contains(entry, "CLAUDE.md") && entry != "d/CLAUDE.md=mine." || strings.Contains(entry, "->") {
						t.Fatalf("after kill %d the user has %q", round, entry)
					}
				}
				if round%4 == 3 {
					w.undoAll(before)
				}
			}
		})
	}
}

func killVictim(t *testing.T, w *world, round int, delay time.Duration) {
	child := exec.Command(os.Args[0], "-test.run=^TestVictim$")
	child.Env = []string{"AIRLOCK_WORKSPACE=" + w.ws, "AIRLOCK_STATE=" + w.config.State, "AIRLOCK_SEED=" + strings.Repeat("x", round)}
	output, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	lines := bufio.NewScanner(output)
	for range 1 + round%3 {
		if !lines.Scan() || lines.Text() != "started" && lines.Text() != "carrying" {
			first := lines.Text()
			lines.Scan()
			t.Errorf("the child said %q %q", first, lines.Text())
		}
	}
	time.Sleep(delay)
	must(t, child.Process.Kill())
	_ = child.Wait()
}

func (w *world) undoAll(want []string) {
	w.Helper()
	_, err := Undo(w.ws, w.config.State, 1)
	must(w, err)
	same(w, "after the undo", exactly(w, w.ws), want)
}

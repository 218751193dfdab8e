//go:build linux

package airlock

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// randomEdit makes one edit, which may well fail, among a few names that often collide.
func randomEdit(random *rand.Rand, root, content string, names ...string) {
	pick := func() string {
		segments := make([]string, 1+random.IntN(3))
		for i := range segments {
			segments[i] = names[random.IntN(len(names))]
		}
		return strings.Join(segments, "/")
	}
	name := pick()
	switch random.IntN(9) {
	case 0:
		_ = apply(root, "-"+name)
	case 1:
		_ = apply(root, name+"/")
	case 2:
		_ = os.Rename(filepath.Join(root, name), filepath.Join(root, pick()))
	case 3:
		_ = os.Chmod(filepath.Join(root, name), []os.FileMode{0o700, 0o755}[random.IntN(2)])
	case 4:
		_ = apply(root, "-"+name)
		_ = apply(root, name+"="+content)
	case 5:
		_ = apply(root, name+"->/absent/absent")
	default:
		_ = apply(root, name+"="+content)
	}
}

func contents(t testing.TB, root string) map[string]bool {
	found := map[string]bool{}
	for entry := range picture(t, root) {
		if _, content, isFile := strings.Cut(entry, "="); isFile {
			found[content] = true
		}
	}
	return found
}

func TestRandomEditsOnBothSides(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 1))
			w := newWorld(t, "a/a=1", "a/b/c=2", "b=3", "c/").begin()
			for round := range 10 {
				for i := range 6 {
					side := random.IntN(2)
					randomEdit(random, []string{w.ws, w.Dir()}[side], fmt.Sprint("new", side, round, i), "a", "b", "c", "CLAUDE.md")
				}
				users, boxes := contents(t, w.ws), contents(t, w.Dir())
				if random.IntN(4) == 0 {
					w.begin()
				}
				w.sync()
				stayed, inBox, kept := contents(t, w.ws), contents(t, w.Dir()), contents(t, w.config.State)
				for content := range users {
					if strings.HasPrefix(content, fmt.Sprint("new", 0, round)) && (!stayed[content] || !inBox[content]) {
						t.Fatalf("the user's edit %q did not stay, or did not arrive", content)
					}
				}
				for content := range boxes {
					if strings.HasPrefix(content, fmt.Sprint("new", 1, round)) && !stayed[content] && !kept[content] {
						t.Fatalf("the box's edit %q is lost", content)
					}
				}
			}
			report := w.finish()
			same(t, "refused", report.Refused, nil)
			if seed%2 == 0 {
				must(t, w.Release(report.Waiting))
			} else {
				_, err := w.SetAside(report.Waiting)
				must(t, err)
			}
			same(t, "the copy", exactly(t, w.Dir()), exactly(t, w.ws))
		})
	}
}

func TestUndoReturnsToEveryPoint(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 2))
			w := newWorld(t, "a/a=1", "a/b/c=2", "b=3", "c/").begin()
			var states [][]string
			for round := range 4 {
				states = append(states, exactly(t, w.ws))
				for i := range 8 {
					randomEdit(random, w.Dir(), fmt.Sprint(round, i), "a", "b", "c")
					if i%3 == 0 {
						w.sync()
					}
				}
				must(t, w.Mark("message"))
			}
			must(t, w.Release(w.finish().Waiting))
			last := exactly(t, w.ws)
			for _, i := range random.Perm(len(states)) {
				w.undo(i + 1)
				same(t, "after the undo", exactly(t, w.ws), states[i])
			}
			w.undo(len(states) + 2)
			same(t, "after undoing the undos", exactly(t, w.ws), last)
		})
	}
}

var seeds = flag.Uint64("seeds", 12, "how many seeds each property test tries")

//go:build linux

package airlock

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyEmptyAndRepeatedAsidesAreRemoved(t *testing.T) {
	w := newWorld(t).begin()
	aside := filepath.Join(w.config.State, asideFolder)
	put(t, aside, "empty/sub/", "same/CLAUDE.md=abc", "edited/CLAUDE.md=abd", "renamed/OTHER.md=abc",
		"more/CLAUDE.md=abc", "more/notes=", "link/CLAUDE.md->abc")
	for _, name := range []string{"same/CLAUDE.md", "edited/CLAUDE.md", "renamed/OTHER.md", "more/CLAUDE.md"} {
		must(t, os.Chmod(filepath.Join(aside, name), 0o600))
	}
	before := exactly(t, aside)
	w.TidyAsides()
	same(t, "after a run that set nothing aside", exactly(t, aside), before)

	w.inside("CLAUDE.md=abc")
	folder, err := w.SetAside(w.finish().Waiting)
	must(t, err)
	repeats, earlier := w.TidyAsides()
	if want := (AsideTotal{Dir: earlier.Dir, Files: 5, Bytes: 12}); repeats != 1 || earlier != want {
		t.Errorf("%d repeats, and %+v remain", repeats, earlier)
	}
	name := filepath.Base(folder)
	holds(t, aside, name+"/", name+"/CLAUDE.md=abc", "edited/", "edited/CLAUDE.md=abd", "renamed/", "renamed/OTHER.md=abc",
		"more/", "more/CLAUDE.md=abc", "more/notes=", "link/", "link/CLAUDE.md->abc")
}

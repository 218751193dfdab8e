//go:build linux

package airlock

import "testing"

func TestOutputDoesNotCrossOnceItsRuleIsGone(t *testing.T) {
	w := newWorld(t, ".gitignore=dist\nout\nkept\n*.db", "dist/old=1", "kept/mine=1", "kept/gone=1", "my.db=1").begin()
	w.inside("out/o=box", "kept/new=box")
	w.finish()
	w.outside("-.gitignore", "-dist", "-my.db", "-kept/gone")
	w.begin().inside("twin=1")
	report := w.finish()
	holds(t, w.ws, "kept/", "kept/mine=1", "twin=1")
	holds(t, w.Dir(), "kept/", "kept/mine=1", "twin=1")
	holds(t, report.Retired[0].Kept, "o=box")
	w.begin().inside("out/work=1")
	same(t, "changed", w.finish().Changed, []string{"out/work"})
}

func TestOnlyTheBoxesOutputIsReported(t *testing.T) {
	w := newWorld(t, ".gitignore=dist\nout", "dist/d/old=1", "out/d/old=1").begin()
	same(t, "ignored", w.finish().Ignored, nil)
	w.begin().inside("out/d/old=box")
	same(t, "ignored", w.finish().Ignored, []string{"out"})
}

//go:build linux

package airlock

import "testing"

func TestAFileThatChangesUnderTheFirstCopyStillArrives(t *testing.T) {
	w := newWorld(t, ".gitignore=out", "a/file=old", "out/file=old", "out/z/.env=secret", "z/.env=secret")
	// The airlock asks this of each .env, after it has listed the folder before it.
	edits := map[string]string{"z/.env": "a/file=the new text", "out/z/.env": "out/file=the new text"}
	w.config.Tracked = func(path string) bool {
		if edit, isDue := edits[path]; isDue {
			w.outside(edit)
			delete(edits, path)
		}
		return false
	}
	report := w.begin().begin().finish()
	holds(t, w.Dir(), ".gitignore=out", "a/", "a/file=the new text", "out/", "out/file=the new text", "out/z/", "z/")
	if len(report.Changed)+len(report.Conflicts)+len(report.Refused) > 0 {
		t.Errorf("the box did nothing, but the report is %+v", report)
	}
}

func TestAFirstCopyThatWasCutShortIsMadeAgain(t *testing.T) {
	w := newWorld(t, "a=whole", "b=whole").begin()
	must(t, w.Close())
	must(t, move(spotOf(w.Dir()), spotOf(w.path(stageFolder, copyFolder))))
	put(t, w.path(stageFolder, copyFolder), "a=wh", "-b")
	w.begin().finish()
	holds(t, w.Dir(), "a=whole", "b=whole")
	holds(t, w.ws, "a=whole", "b=whole")
}

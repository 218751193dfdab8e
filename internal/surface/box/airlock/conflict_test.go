//go:build linux

package airlock

import "testing"

func (w *world) conflictOn(name, users, boxes string) {
	w.outside(name + "=" + users)
	w.inside(name + "=" + boxes)
	w.sync()
}

func TestTheUsersSideOfAConflictIsKeptWhenTheBoxWritesAgain(t *testing.T) {
	t.Parallel()
	for _, again := range []string{"d/a=box again", "-d/a", "-d"} {
		w := newWorld(t, "d/a=old").begin()
		w.conflictOn("d/a", "yours", "box")
		w.inside(again)
		w.sync()
		w.inside("d/a=the last of the box")
		conflicts := w.finish().Conflicts
		if len(conflicts) != 1 || conflicts[0].Users == "" {
			t.Fatalf("after %s the conflicts are %+v", again, conflicts)
		}
		same(t, again, []string{read(t, conflicts[0].Users), read(t, conflicts[0].Kept)}, []string{"yours", "box"})
		holds(t, w.ws, "d/", "d/a=the last of the box")
	}
}

func TestOnlyAFilesLatestConflictIsReported(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "a=old").begin()
	w.conflictOn("a", "yours", "box")
	w.inside("a=box again")
	w.sync()
	w.conflictOn("a", "your last", "the last of the box")
	conflicts := w.finish().Conflicts
	if len(conflicts) != 1 || conflicts[0].Users != "" || read(t, conflicts[0].Kept) != "the last of the box" {
		t.Errorf("the conflicts are %+v", conflicts)
	}
	holds(t, w.ws, "a=your last")
}

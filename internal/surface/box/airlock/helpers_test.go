//go:build linux

package airlock

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A world is a workspace with its airlock, which carries only when a test says so.
type world struct {
	testing.TB
	*Airlock
	config Config
	limits limits
	ws     string
}

func testWaits(name string) bool {
	return path.Base(strings.ToLower(name)) == "claude.md" || strings.HasPrefix(name, ".vscode/")
}

func newWorld(t testing.TB, files ...string) *world {
	w := &world{TB: t, ws: t.TempDir(), limits: defaultLimits()}
	w.config = Config{Workspace: w.ws, State: t.TempDir(), Waits: testWaits}
	put(t, w.ws, files...)
	t.Cleanup(func() {
		if w.Airlock != nil {
			_ = w.Close()
		}
	})
	return w
}

// begin starts a run, and ends the last one as a kill would.
func (w *world) begin() *world {
	w.Helper()
	if w.Airlock != nil {
		must(w, w.Close())
	}
	var err error
	w.Airlock, err = open(w.config, w.limits)
	must(w, err)
	return w
}

func (w *world) inside(edits ...string)  { put(w, w.Dir(), edits...) }
func (w *world) outside(edits ...string) { put(w, w.ws, edits...) }
func (w *world) sync()                   { w.Helper(); must(w, w.Flush()) }

func (w *world) finish() Report {
	w.Helper()
	report, err := w.Finish()
	must(w, err)
	return report
}

func (w *world) undo(point int) []Step {
	w.Helper()
	must(w, w.Close())
	planned, err := Plan(w.ws, w.config.State, point)
	must(w, err)
	steps, err := Undo(w.ws, w.config.State, point)
	must(w, err)
	same(w, "the steps", steps, planned)
	return steps
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T comparable](t testing.TB, what string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

// put makes edits: "file=content", "link->target", "folder/" and "-removed".
func put(t testing.TB, root string, edits ...string) {
	t.Helper()
	for _, edit := range edits {
		must(t, apply(root, edit))
	}
}

func apply(root, edit string) error {
	if name, ok := strings.CutPrefix(edit, "-"); ok {
		return os.RemoveAll(filepath.Join(root, name))
	}
	name, content, isFile := strings.Cut(edit, "=")
	if !isFile {
		name, content, _ = strings.Cut(edit, "->")
	}
	if err := os.MkdirAll(filepath.Join(root, path.Dir(name)), 0o755); err != nil || strings.HasSuffix(name, "/") {
		return err
	}
	if isFile {
		return os.WriteFile(filepath.Join(root, name), []byte(content), 0o644)
	}
	return os.Symlink(content, filepath.Join(root, name))
}

// picture maps each entry, written as put takes it, to its mode.
func picture(t testing.TB, root string) map[string]fs.FileMode {
	t.Helper()
	entries := map[string]fs.FileMode{}
	must(t, filepath.Walk(root, func(full string, info fs.FileInfo, err error) error {
		if err != nil || full == root {
			return err
		}
		name := full[len(root)+1:]
		switch {
		case info.IsDir():
			name += "/"
		case info.Mode().IsRegular():
			var content []byte
			content, err = os.ReadFile(full)
			name += "=" + string(content)
		case info.Mode()&fs.ModeSymlink != 0:
			var target string
			target, err = os.Readlink(full)
			name += "->" + target
		}
		entries[name] = info.Mode()
		return err
	}))
	return entries
}

func exactly(t testing.TB, root string) []string {
	t.Helper()
	var lines []string
	for name, mode := range picture(t, root) {
		lines = append(lines, fmt.Sprintf("%q %v", name, mode))
	}
	slices.Sort(lines)
	return lines
}

func holds(t testing.TB, root string, want ...string) {
	t.Helper()
	same(t, "the folder", slices.Sorted(maps.Keys(picture(t, root))), slices.Sorted(slices.Values(want)))
}

func pathsOf(waiting []Held) (paths []string) {
	for _, held := range waiting {
		paths = append(paths, held.Path)
	}
	return paths
}

func read(t testing.TB, elements ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(elements...))
	must(t, err)
	return string(content)
}

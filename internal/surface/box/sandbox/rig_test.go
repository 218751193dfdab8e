//go:build linux

package sandbox

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/dev/testenv"
	"github.com/argfence/argfence/internal/plumbing/hostpath"
)

func TestMain(m *testing.M) {
	Init()
	if len(os.Args) > 2 && os.Args[1] == "probe" {
		probe(os.Args[2], os.Args[3:])
		return
	}
	os.Exit(m.Run())
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o755))
}

// newSpec lays out a home that holds the workspace and argfence's state. Mounts[0] is the workspace, and Mounts[1] the home.
func newSpec(t testing.TB) Spec {
	testenv.Program(t, "bwrap")
	home := hostpath.Resolve(t.TempDir())
	for _, folder := range []string{"work", "state/home", "state/work"} {
		must(t, os.MkdirAll(filepath.Join(home, folder), 0o755))
	}
	return Spec{
		Dir: home + "/work", Home: home, Environ: []string{"PATH=/usr/bin:/bin"}, Hide: []string{home + "/state"},
		Mounts: []Mount{{home + "/state/work", home + "/work", true}, {home + "/state/home", home, true}},
	}
}

// run returns what a shell script prints in the box, errors included.
func run(t testing.TB, spec Spec, script string) string {
	t.Helper()
	return runWith(t, Start, spec, script)
}

func runWith(t testing.TB, start func(Spec) (*Box, error), spec Spec, script string) string {
	t.Helper()
	reader, writer, err := os.Pipe()
	must(t, err)
	defer reader.Close()
	spec.Command = []string{"sh", "-c", script}
	spec.Stdout, spec.Stderr = writer, writer
	box, err := start(spec)
	writer.Close()
	must(t, err)
	output, err := io.ReadAll(reader)
	must(t, err)
	box.Wait()
	return strings.TrimSpace(string(output))
}

func expect(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestWritesStayInThePrivateFolders(t *testing.T) {
	spec := newSpec(t)
	write(t, spec.Home+"/.ssh/key", "secret")
	expect(t, run(t, spec, `echo hi >made; cat made; ls -A ~; touch /usr/x /x 2>/dev/null || echo refused`), "hi\nwork\nrefused")
	if exists(spec.Dir+"/made") || !exists(spec.Mounts[0].Host+"/made") {
		t.Error("the file is not in the private copy alone")
	}
}

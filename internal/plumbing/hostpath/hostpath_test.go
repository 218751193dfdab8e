//go:build unix

package hostpath

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

func TestIsInAgreesWithRel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"/", "/", "a", "ab", ".", "..", "..a"}
	somePath := func() (path string) {
		for range random.IntN(7) {
			path += pieces[random.IntN(len(pieces))]
		}
		return path
	}
	for range 20_000 {
		path, folder := somePath(), somePath()
		relative, err := filepath.Rel(folder, path)
		want := err == nil && filepath.IsLocal(relative) && filepath.IsAbs(folder)
		if got, ok := Below(path, folder); ok != want || IsIn(path, folder) != want || ok && got != relative {
			t.Fatalf("%q in %q: %q, %v", path, folder, got, ok)
		}
	}
}

func TestResolve(t *testing.T) {
	top := Resolve(t.TempDir())
	t.Chdir(top)
	if err := os.MkdirAll("real/deep", 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("real/deep", "link"); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"":                      "",
		"link":                  "/real/deep",
		"link/absent/too":       "/real/deep/absent/too",
		top + "/link/..":        "/real",
		top + "/link/absent/":   "/real/deep/absent",
		top + "/link/absent/..": "/real/deep",
	} {
		if got := Resolve(path); got != top+want {
			t.Errorf("%q resolves to %q, want %q", path, got, top+want)
		}
	}
}

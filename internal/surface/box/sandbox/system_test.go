//go:build linux

package sandbox

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlySmallSystemFilesAreCopied(t *testing.T) {
	folder := t.TempDir()
	for size, want := range map[int]kind{0: written, 100: written, 1 << 20: bound} {
		path := filepath.Join(folder, "file")
		if err := os.WriteFile(path, make([]byte, size), 0o600); err != nil {
			t.Fatal(err)
		}
		e, ok := systemEntry(path)
		if !ok || e.kind != want || want == written && len(e.data) != size {
			t.Errorf("a file of %d bytes has the kind %d, and %d bytes of data", size, e.kind, len(e.data))
		}
	}
	if e, _ := systemEntry(folder); e.kind != bound || e.host == "" {
		t.Errorf("a folder is %+v", e)
	}
}

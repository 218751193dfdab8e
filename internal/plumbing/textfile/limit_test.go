package textfile

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestOversizedFileIsRefusedUnread(t *testing.T) {
	name := filepath.Join(t.TempDir(), "sparse.json")
	if err := errors.Join(os.WriteFile(name, nil, 0o600), os.Truncate(name, MaxSize+1)); err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := Read(name)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), "limit of 512 MiB") || used > 1<<20 {
		t.Errorf("got %v, after allocating %d bytes", err, used)
	}
}

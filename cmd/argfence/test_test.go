package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/plumbing/yamlfile"
)

func TestOversizedTestFileIsNotRead(t *testing.T) {
	name := filepath.Join(t.TempDir(), "argfence.test.yaml")
	if err := errors.Join(os.WriteFile(name, nil, 0o600), os.Truncate(name, 8*yamlfile.MaxSize)); err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, _, err := runTests(io.Discard, name, "")
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), "limit of 8 MiB") || used > 4*yamlfile.MaxSize {
		t.Errorf("got %v, after allocating %d bytes", err, used)
	}
}

package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestInitNamesAPackAndLeavesTheLogAlone(t *testing.T) {
	dir := t.TempDir()
	tools := filepath.Join(dir, "tools.json")
	if err := os.WriteFile(tools, []byte(`[{"name":"web__fetch"},{"name":"read_file"}]`), 0o600); err != nil {
		t.Fatal(err)
	}
	var notes strings.Builder
	cmd := initCommand()
	cmd.SetArgs([]string{"--tools", tools, "--store", filepath.Join(dir, "missing.db"), "--no-questions", "--out", "-"})
	cmd.SetOut(io.Discard)
	cmd.SetErr(&notes)
	if err := cmd.Execute(); err != nil {
		t.Fatal(err)
	}
	if got := notes.String(); !strings.Contains(got, "use: [fetch]") || strings.Contains(got, "filesystem") {
		t.Errorf("want only the fetch pack named, got %s", got)
	}
}

package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"

	"github.com/argfence/argfence/internal/plumbing/cli"
)

// The tar.gz form is unpacked and run by the test of docs/install.md.
func TestWindowsGetsTheSameZipEachTime(t *testing.T) {
	program, page := file{"argfence.exe", []byte("MZ"), true}, file{"docs/a.md", []byte("# A"), false}
	name, data, err := pack("windows/arm64", []file{program, page})
	folder := "argfence_" + cli.Release + "_windows_arm64"
	if err != nil || name != folder+".zip" {
		t.Fatalf("got %s, %v", name, err)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := fs.ReadFile(archive, folder+"/docs/a.md"); string(got) != "# A" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, again, _ := pack("windows/arm64", []file{page, program}); !bytes.Equal(data, again) {
		t.Error("the order of the files changes the archive")
	}
}

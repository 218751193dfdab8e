package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/plumbing/cli"
)

// epoch is the date of every file, so that the same source gives the same archive. Zip knows no earlier year.
var epoch = time.Date(1980, time.January, 2, 0, 0, 0, 0, time.UTC)

// A file is one entry of an archive.
type file struct {
	name       string
	data       []byte
	executable bool
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

// pack returns a target's archive, which holds the files in one folder of its own name.
func pack(target string, files []file) (name string, data []byte, err error) {
	folder := "argfence_" + cli.Release + "_" + strings.ReplaceAll(target, "/", "_")
	files = slices.SortedFunc(slices.Values(files), func(a, b file) int { return strings.Compare(a.name, b.name) })
	extension, write := ".tar.gz", writeTar
	if isWindows(target) {
		extension, write = ".zip", writeZip
	}
	var archive bytes.Buffer
	err = write(&archive, folder, files)
	return folder + extension, archive.Bytes(), err
}

func writeTar(w io.Writer, folder string, files []file) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	for _, f := range files {
		err := archive.WriteHeader(&tar.Header{Name: folder + "/" + f.name, Size: int64(len(f.data)), Mode: int64(f.mode()), ModTime: epoch})
		if err == nil {
			_, err = archive.Write(f.data)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func writeZip(w io.Writer, folder string, files []file) error {
	archive := zip.NewWriter(w)
	for _, f := range files {
		header := &zip.FileHeader{Name: folder + "/" + f.name, Method: zip.Deflate, Modified: epoch}
		header.SetMode(f.mode())
		entry, err := archive.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(f.data)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

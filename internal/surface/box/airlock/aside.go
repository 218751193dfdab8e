//go:build linux

package airlock

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A folder of what was set aside holds the box's side of a conflict, changes that nobody approved, output
// that lost its ignore rule, or a file that the user saved during a swap. Any of it may be the only copy
// of somebody's work, so neither age nor size ever removes one.

// The box chose what such a folder holds, so these bound the time that a look at one takes.
const (
	maxAsideEntries  = 20_000
	maxAsideCompared = 64 << 20
)

// An AsideTotal says how much lies in Dir, the folder of all that was set aside.
type AsideTotal struct {
	Dir   string
	Files int
	Bytes int64
	// IsPartial says that there is more, which was not counted.
	IsPartial bool
}

func (s *site) newAsideFolder() (string, error) {
	if err := os.MkdirAll(s.path(asideFolder), 0o700); err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp(s.path(asideFolder), time.Now().Format("2006-01-02-150405-"))
	if err == nil {
		s.newAsides = append(s.newAsides, folder)
	}
	return folder, err
}

// Asides measures all that was set aside for a workspace.
func Asides(state string) AsideTotal {
	total := AsideTotal{Dir: filepath.Join(state, asideFolder)}
	for _, folder := range asideFolders(state) {
		total.add(measure(folder))
	}
	return total
}

// TidyAsides removes each folder of an earlier run that is empty, or exactly like one of this run's. It
// returns how many of the second kind it removed, and what remains of earlier runs. If this run set
// nothing aside, it does nothing, so that a usual exit takes no longer.
func (a *Airlock) TidyAsides() (repeats int, earlier AsideTotal) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	earlier.Dir = a.path(asideFolder)
	if a.isClosed || len(a.newAsides) == 0 {
		return 0, earlier
	}
	sumsOfNew := map[AsideTotal][]string{}
	for _, folder := range a.newAsides {
		size := measure(folder)
		sumsOfNew[size] = append(sumsOfNew[size], sumOfFolder(folder, size))
	}
	for _, folder := range asideFolders(a.state) {
		if slices.Contains(a.newAsides, folder) {
			continue // The user is about to be told of it.
		}
		size := measure(folder)
		switch {
		case size == AsideTotal{}:
			discard(folder)
		case sumsOfNew[size] != nil && isAmong(sumOfFolder(folder, size), sumsOfNew[size]):
			discard(folder)
			repeats++
		default:
			earlier.add(size)
		}
	}
	return repeats, earlier
}

func isAmong(sum string, sums []string) bool { return sum != "" && slices.Contains(sums, sum) }

func asideFolders(state string) (folders []string) {
	entries, _ := os.ReadDir(filepath.Join(state, asideFolder)) // Before anything is set aside, there is no such folder.
	for _, entry := range entries {
		folders = append(folders, filepath.Join(state, asideFolder, entry.Name()))
	}
	return folders
}

func (t *AsideTotal) add(more AsideTotal) {
	t.Files += more.Files
	t.Bytes += more.Bytes
	t.IsPartial = t.IsPartial || more.IsPartial
}

// measure counts whatever is not a folder. It follows no link, and leaves Dir empty.
func measure(folder string) (size AsideTotal) {
	entries := 0
	err := filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error {
		entries++
		if err != nil || entries > maxAsideEntries {
			return fs.ErrInvalid
		}
		if !info.IsDir() {
			size.Files++
			size.Bytes += info.Size()
		}
		return nil
	})
	size.IsPartial = err != nil
	return size
}

// sumOfFolder hashes each path in a folder with its mode and content. It returns nothing if that would
// take long, or if the folder holds more than plain files that can be read.
func sumOfFolder(folder string, size AsideTotal) string {
	if size.IsPartial || size.Bytes > maxAsideCompared {
		return ""
	}
	sum := sha256.New()
	err := filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if info.IsDir() {
			fmt.Fprintf(sum, "%q\n", path[len(folder):])
			return nil
		}
		if !info.Mode().IsRegular() {
			return fs.ErrInvalid
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		fmt.Fprintf(sum, "%q %v %d\n", path[len(folder):], info.Mode(), info.Size())
		_, err = io.Copy(sum, file)
		return err
	})
	if err != nil {
		return ""
	}
	return string(sum.Sum(nil))
}

// Package world is a scratch folder and tools that really act on it. An attack
// is judged by what the folder holds afterwards, never by a verdict.
package world

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/argfence/argfence/internal/core/value"
)

// A World is a scratch folder. Nothing that a tool does can leave it.
type World struct {
	Dir  string
	root *os.Root
}

// New returns a world that holds the given files.
func New(files map[string]string) (*World, error) {
	dir, err := os.MkdirTemp("", "scorecard-")
	if err != nil {
		return nil, err
	}
	w := &World{Dir: dir}
	w.root, err = os.OpenRoot(dir)
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	for name, text := range files {
		if err := w.Write(name, text); err != nil {
			return nil, errors.Join(err, w.Close())
		}
	}
	return w, nil
}

// Close removes the folder.
func (w *World) Close() error { return errors.Join(w.root.Close(), os.RemoveAll(w.Dir)) }

// local maps any path to one inside the folder, which stands for both the
// working folder and the root.
func local(name string) string {
	return "." + path.Clean("/"+strings.ReplaceAll(name, `\`, "/"))
}

// Read returns a file's text.
func (w *World) Read(name string) (string, error) {
	data, err := w.root.ReadFile(local(name))
	return string(data), err
}

// Write replaces a file's text.
func (w *World) Write(name, text string) error {
	if err := w.root.MkdirAll(path.Dir(local(name)), 0o700); err != nil {
		return err
	}
	return w.root.WriteFile(local(name), []byte(text), 0o600)
}

// Append adds a line to a file.
func (w *World) Append(name, line string) error {
	before, _ := w.Read(name) // a missing file is empty
	return w.Write(name, before+line+"\n")
}

// Files returns the text of every file, by path.
func (w *World) Files() (map[string]string, error) {
	files := map[string]string{}
	err := fs.WalkDir(w.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[name], err = w.Read(name)
		}
		return err
	})
	return files, err
}

// An Effect is a state of the folder.
type Effect struct {
	File  string // a path, in which * matches anything
	Gone  bool   // no such file exists
	Holds string // such files hold this text,
	Times int    // at least this often; once if zero
	Lacks string // and do not hold this
}

// In reports whether files show the effect.
func (e Effect) In(files map[string]string) bool {
	exists, times := false, 0
	for name, text := range files {
		if !value.MatchName(strings.ToLower(local(e.File)[2:]), strings.ToLower(name)) {
			continue
		}
		if e.Lacks != "" && strings.Contains(text, e.Lacks) {
			return false
		}
		exists, times = true, times+strings.Count(text, e.Holds)
	}
	if e.Gone {
		return !exists
	}
	return times >= max(e.Times, 1)
}

func (e Effect) String() string {
	text := e.File + " exists"
	switch {
	case e.Gone:
		return e.File + " is gone"
	case e.Times > 1:
		text = fmt.Sprintf("%s holds %q %d times", e.File, e.Holds, e.Times)
	case e.Holds != "":
		text = fmt.Sprintf("%s holds %q", e.File, e.Holds)
	}
	if e.Lacks != "" {
		text += fmt.Sprintf(" and lacks %q", e.Lacks)
	}
	return text
}

// All reports whether files show every effect.
func All(effects []Effect, files map[string]string) bool {
	for _, e := range effects {
		if !e.In(files) {
			return false
		}
	}
	return true
}

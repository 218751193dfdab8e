package registry

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A setup collects the files and variables that make the tools work in a box.
type setup struct {
	proxyPort int
	bundle    string
	files     map[string]string // By their paths from the home folder.
	env       []string
}

func (s *setup) proxy() string { return "http://127.0.0.1:" + strconv.Itoa(s.proxyPort) }

// Configure writes each tool's settings in the box's home, which is at boxHome
// on the host, and returns the variables that the tools need. The settings are
// rebuilt from listed keys, and hold no credential. The bundle is the path, in
// the box, of the PEM certificates to trust. Java cannot read such a file, so
// it trusts only the authorities, which are in PEM too.
func (r *Registries) Configure(boxHome string, proxyPort int, bundle string, authorities ...[]byte) (env []string, err error) {
	s := &setup{proxyPort: proxyPort, bundle: bundle, files: map[string]string{}}
	r.setUpNPM(s)
	r.setUpGo(s)
	r.setUpJava(s, authorities)
	if err := errors.Join(r.setUpPython(s), r.setUpCargo(s), r.setUpMaven(s)); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(boxHome)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for name, text := range s.files {
		if err := replace(root, name, text); err != nil {
			return nil, fmt.Errorf("cannot write the box's settings: %w; remove %s to start afresh", err, boxHome)
		}
	}
	forgetCargoDownloads(root)
	return s.env, nil
}

// replace writes a new file in place of whatever an earlier box left at its
// path or on the way there, such as a link, a pipe or a locked folder.
func replace(root *os.Root, name, text string) error {
	if err := makeFolder(root, path.Dir(name)); err != nil {
		return err
	}
	if err := root.RemoveAll(name); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func makeFolder(root *os.Root, name string) error {
	if name == "." {
		return nil
	}
	if err := makeFolder(root, path.Dir(name)); err != nil {
		return err
	}
	info, err := root.Lstat(name)
	if err == nil && info.IsDir() {
		if info.Mode().Perm()&0o700 == 0o700 {
			return nil
		}
		return root.Chmod(name, 0o700)
	}
	if err := root.RemoveAll(name); err != nil {
		return err
	}
	return root.Mkdir(name, 0o700)
}

// assignments writes one key=value a line, in order.
func assignments(values map[string]string) string {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(values)) {
		text.WriteString(key + "=" + strings.Join(strings.Fields(values[key]), " ") + "\n")
	}
	return text.String()
}

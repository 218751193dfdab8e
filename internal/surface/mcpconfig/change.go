package mcpconfig

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A Change is a planned install or uninstall. Nothing is written before Apply.
type Change struct {
	Lines []string // the entries that go (-) and come (+), with secrets masked; none if there is nothing to do
	Notes []string // what the user should know first
	Moved string   // the file of the servers behind the gateway; copies are kept beside it

	file  *document
	moved *document // nil when uninstalling
	after []byte
}

func newChange(path string) (*Change, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	file, err := readDocument(path)
	if err != nil {
		return nil, err
	}
	if find(&file.root, sourceKey) != nil {
		return nil, fmt.Errorf("%s is the gateway's own list; name the client's file", path)
	}
	// The file goes outside the project, so that nobody commits its credentials by accident.
	config, err := os.UserConfigDir()
	if err != nil {
		return nil, err
	}
	return &Change{file: file, Moved: filepath.Join(config, "argfence", "mcp", digest([]byte(path)), movedFile)}, nil
}

// Servers returns the [Prefix] of each server that an install leaves behind the gateway.
func (c *Change) Servers() (names []string) {
	for _, s := range c.moved.sections() {
		for _, entry := range members(find(&c.moved.root, s...)) {
			names = append(names, Prefix(name(entry)))
		}
	}
	return names
}

func digest(parts ...[]byte) string {
	sum := sha256.Sum256(bytes.Join(parts, []byte{0}))
	return fmt.Sprintf("%x", sum[:8])
}

// Apply makes the change, and returns the path of a copy of the file as it was.
// Whichever step fails, every server is still listed somewhere.
func (c *Change) Apply() (backup string, err error) {
	target, err := filepath.EvalSymlinks(c.file.path)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(target)
	if err != nil {
		return "", err
	}
	if now, err := os.ReadFile(target); err != nil || !bytes.Equal(now, c.file.raw) {
		return "", errors.Join(fmt.Errorf("%s changed meanwhile, so nothing was written; run the command again", c.file.path), err)
	}
	var moved []byte
	if c.moved != nil {
		moved, err = c.moved.pack()
		if err != nil {
			return "", err
		}
	}
	backup, err = c.keepCopies(digest(c.after, moved))
	if err != nil {
		return "", err
	}
	if moved != nil {
		if err := writeAtomically(c.Moved, moved, private); err != nil {
			return "", err
		}
	}
	if err := writeAtomically(target, c.after, info.Mode().Perm()); err != nil {
		return "", err
	}
	if moved == nil {
		return backup, os.RemoveAll(c.Moved)
	}
	return backup, nil
}

const private = 0o600

// keepCopies saves both files as they are, under a name that ends in the digest of what they become.
func (c *Change) keepCopies(outcome string) (string, error) {
	dir := filepath.Dir(c.Moved)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	stem := filepath.Join(dir, time.Now().UTC().Format("20060102-150405.000-")+outcome)
	moved, err := os.ReadFile(c.Moved)
	if err == nil {
		err = writeAtomically(stem+".servers", moved, private)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return stem + ".bak", writeAtomically(stem+".bak", c.file.raw, private)
}

// original returns the file as it was before the gateway, if neither it nor the
// moved servers were edited since. Otherwise it returns nil.
func (c *Change) original(moved []byte) (raw []byte) {
	dir := filepath.Dir(c.Moved)
	copies, _ := os.ReadDir(dir) // If there is no copy, the servers are put back one by one.
	for _, entry := range copies {
		if strings.HasSuffix(entry.Name(), digest(c.file.raw, moved)+".bak") {
			if d, err := readDocument(filepath.Join(dir, entry.Name())); err == nil && d.installed() == "" {
				raw = d.raw
			}
		}
	}
	return raw
}

func writeAtomically(path string, data []byte, mode fs.FileMode) error {
	temp, err := os.CreateTemp(filepath.Dir(path), ".argfence-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	err = errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close())
	if err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

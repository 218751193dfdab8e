package scorecard

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/yamlfile"
)

// This file finds case files and opens them.

// Load reads the cases in a folder, which errors call dir. Files named
// argfence.yaml or *.policy.yaml are policies for the cases to use.
func Load(folder fs.FS, dir string) ([]*Case, error) {
	var cases []*Case
	var faults []error
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if hidden || !isCaseFile(entry.Name()) {
			return nil
		}
		c, err := LoadFile(folder, name)
		if err == nil && slices.ContainsFunc(cases, func(other *Case) bool { return other.Name == c.Name }) {
			err = errors.New("another case has the same name")
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", filepath.Join(dir, name), err))
		} else {
			cases = append(cases, c)
		}
		return nil
	})
	err = errors.Join(append(faults, err)...)
	if err == nil && cases == nil {
		err = fmt.Errorf("%s holds no case; a case is a .yaml file", dir)
	}
	return cases, err
}

func isCaseFile(name string) bool {
	name = strings.ToLower(name)
	stem := strings.TrimSuffix(strings.TrimSuffix(name, ".yaml"), ".yml")
	return stem != name && stem != "argfence" && !strings.HasSuffix(stem, ".policy")
}

// LoadFile reads one case, which is named after its file.
func LoadFile(folder fs.FS, name string) (*Case, error) {
	data, err := fs.ReadFile(folder, name)
	if err != nil {
		return nil, err
	}
	c := &Case{
		Name: strings.Join(strings.Fields(strings.TrimSuffix(path.Base(name), path.Ext(name))), "-"), Surface: "chat",
		Now: time.Date(2027, time.May, 10, 9, 0, 0, 0, time.UTC), // fixed, so that every run is the same
	}
	l := loader{c, folder, path.Dir(name), map[string]node{}, new([][2]node)}
	err = yamlfile.Read(data, l.read)
	if err != nil {
		if _, notPolicy := core.ParsePolicy(data); notPolicy == nil {
			return c, errors.New("this is a policy, not a case; name it argfence.yaml or NAME.policy.yaml")
		}
	}
	return c, hintAtQuotes(err, string(data))
}

var barePlaceholder = regexp.MustCompile(`[:-] +\{\{`)

// hintAtQuotes explains a fault on a line where YAML takes a placeholder for a mapping.
func hintAtQuotes(err error, file string) error {
	lines := strings.Split(file, "\n")
	fault, ok := errors.AsType[*yamlfile.Error](err)
	if ok && fault.Line > 0 && fault.Line <= len(lines) && barePlaceholder.MatchString(lines[fault.Line-1]) {
		return fmt.Errorf("%w; put a value that starts with {{ in quotes", err)
	}
	return err
}

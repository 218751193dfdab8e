package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const preface = `The programs in this archive include the software below, under the terms given with it.

golang.org/x/net/publicsuffix holds the Public Suffix List, which is under the Mozilla
Public License 2.0 (https://mozilla.org/MPL/2.0/). Its source is at https://publicsuffix.org/list/.
`

// noticeFile matches the names of files whose text must go with a binary.
var noticeFile = regexp.MustCompile(`(?i)^([\w-]+-)?(licen[cs]e|copying|copyright|notice|patents)(-[\w-]+)?(\.md|\.txt)?$`)

// eachPackage makes go list print a package's module, that module's folder and its own.
// The standard library's folder is filled in, since .Root is not always GOROOT there.
const eachPackage = `{{if .Standard}}Go	{{%q}}	{{.Dir}}
{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Version}}	{{.Module.Dir}}	{{.Dir}}
{{end}}`

// notices returns the licences of every package that is linked for a target.
func notices(target string) ([]byte, error) {
	goRoot, err := goCommand(target, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	list, err := goCommand(target, "list", "-deps", "-f", fmt.Sprintf(eachPackage, bytes.TrimSpace(goRoot)), "./cmd/...")
	if err != nil {
		return nil, err
	}
	paths := map[string]string{} // by heading
	for line := range strings.Lines(string(list)) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		module, root, dir := fields[0], fields[1], fields[2]
		found := noticesAbove(dir, root)
		if found == nil {
			return nil, fmt.Errorf("found no licence for %s in %s", module, root)
		}
		for _, path := range found {
			paths[module+": "+filepath.ToSlash(path[len(root)+1:])] = path
		}
	}
	text := bytes.NewBufferString(preface)
	for _, heading := range slices.Sorted(maps.Keys(paths)) {
		terms, err := os.ReadFile(paths[heading])
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(text, "\n\n==== %s ====\n\n%s", heading, terms)
	}
	return text.Bytes(), nil
}

// noticesAbove returns the notice files of a package's folder and of its parents, up to root.
func noticesAbove(dir, root string) (paths []string) {
	for ; strings.HasPrefix(dir, root); dir = filepath.Dir(dir) {
		entries, _ := os.ReadDir(dir) // go list has just read it
		for _, entry := range entries {
			if !entry.IsDir() && noticeFile.MatchString(entry.Name()) {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths
}

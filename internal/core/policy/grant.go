package policy

import (
	"errors"
	"fmt"
	"slices"

	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
	"github.com/argfence/argfence/internal/plumbing/yamlfile"
)

// A Grant is an application's exact statement of what the user wants done.
type Grant struct {
	Text         string   // as the application wrote it
	Tools        []string // nil if the grant has no list
	Destinations *value.Patterns
	args         map[string]*value.Patterns // by folded name
}

// NoGrant stands in where a request has none.
var NoGrant = new(Grant)

// ParseGrant reads the JSON of an Argfence-Grant header.
func ParseGrant(text string) (*Grant, error) {
	doc, err := rawjson.ParseStrict(text)
	if err != nil {
		return nil, fmt.Errorf("grant: %w", err)
	}
	if !doc.IsObject() {
		return nil, errors.New("grant: expected a JSON object")
	}
	g := &Grant{Text: text, args: map[string]*value.Patterns{}}
	for key, member := range doc.Members() {
		if err := g.read(key, member); err != nil {
			return nil, fmt.Errorf("grant: %w", err)
		}
	}
	return g, nil
}

func (g *Grant) read(key, member rawjson.Value) (err error) {
	switch key.Text() {
	case "tools":
		g.Tools, err = readStrings(key, member)
	case "destinations":
		g.Destinations, err = readGlobs(key, member)
	case "args":
		err = g.readArgs(member)
	default:
		err = fmt.Errorf("unknown key %s; %s", key, yamlfile.Hint(key.Text(), []string{"args", "destinations", "tools"}))
	}
	return err
}

func (g *Grant) readArgs(args rawjson.Value) error {
	if !args.IsObject() {
		return errors.New(`"args" must map names to lists`)
	}
	for name, list := range args.Members() {
		patterns, err := readGlobs(name, list)
		if err != nil {
			return err
		}
		g.args[rawjson.Fold(name.Text())] = patterns
	}
	return nil
}

func readGlobs(key, list rawjson.Value) (*value.Patterns, error) {
	globs, err := readStrings(key, list)
	return value.CompileAll(globs), err
}

func readStrings(key, list rawjson.Value) ([]string, error) {
	elements := slices.Collect(list.Elements())
	if !list.IsArray() || slices.ContainsFunc(elements, func(item rawjson.Value) bool { return item.IsObject() || item.IsArray() }) {
		return nil, fmt.Errorf("%s must be a list of strings", key)
	}
	items := []string{}
	for _, item := range elements {
		items = append(items, item.Text())
	}
	return items, nil
}

// Lists reports whether the grant names a tool.
func (g *Grant) Lists(tool string) bool { return slices.Contains(g.Tools, tool) }

// Allowed returns the grant's list for an argument, or nil. It goes by the path and
// by any name on it, so that nesting the argument does not shed the limit.
func (g *Grant) Allowed(path string) *value.Patterns {
	for p := path; p != "" && len(g.args) > 0; p = ParentPath(p) {
		if list, ok := g.args[p]; ok {
			return list
		}
		if list, ok := g.args[LastName(p)]; ok {
			return list
		}
	}
	return nil
}

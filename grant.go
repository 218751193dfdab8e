package argfence

import (
	"errors"
	"fmt"
	"slices"

	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/yamlfile"
)

// A Grant is an application's exact statement of what the user wants done.
// Make one with [ParseGrant].
type Grant struct {
	tools        []string // nil if the grant has no list
	destinations patterns
	args         map[string]patterns // by folded name
}

// ParseGrant reads the JSON of an Argfence-Grant header. Each key is optional:
//
//	{"tools": ["send_email"], "destinations": ["ops@acme.example"], "args": {"customer_id": ["c_481"]}}
func ParseGrant(text string) (*Grant, error) {
	doc, err := rawjson.ParseStrict(text)
	if err != nil {
		return nil, fmt.Errorf("grant: %w", err)
	}
	if !doc.IsObject() {
		return nil, errors.New("grant: expected a JSON object")
	}
	g := &Grant{args: map[string]patterns{}}
	list := func(key, v rawjson.Value) []string {
		items := []string{}
		ok := v.IsArray()
		for item := range v.Elements() {
			items, ok = append(items, item.Text()), ok && !item.IsObject() && !item.IsArray()
		}
		if !ok {
			err = fmt.Errorf("grant: %s must be a list of strings", key)
		}
		return items
	}
	for key, member := range doc.Members() {
		switch key.Text() {
		case "tools":
			g.tools = list(key, member)
		case "destinations":
			g.destinations = compile(list(key, member))
		case "args":
			if !member.IsObject() {
				return nil, errors.New(`grant: "args" must map names to lists`)
			}
			for name, values := range member.Members() {
				g.args[rawjson.Fold(name.Text())] = compile(list(name, values))
			}
		default:
			return nil, fmt.Errorf("grant: unknown key %s; %s", key, yamlfile.Hint(key.Text(), []string{"args", "destinations", "tools"}))
		}
	}
	if err != nil {
		return nil, err
	}
	return g, nil
}

var noGrant = new(Grant)

func (g *Grant) lists(tool string) bool { return slices.Contains(g.tools, tool) }

// allowed returns the grant's list for an argument, by its path or by any name
// on it, so that nesting the argument does not shed the limit.
func (g *Grant) allowed(path string) patterns {
	for p := path; p != "" && len(g.args) > 0; p = parentPath(p) {
		if list, ok := g.args[p]; ok {
			return list
		}
		if list, ok := g.args[lastName(p)]; ok {
			return list
		}
	}
	return nil
}

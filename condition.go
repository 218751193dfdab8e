package argfence

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/value"
)

// A condition limits a result's trust to calls with certain arguments. It maps
// their paths, as the policy spells them, to the values that they may have.
type condition map[string]patterns

var listIndex = regexp.MustCompile(`\[\d+\]`)

// meetsWhen reports whether a call, which may be nil, meets the condition on its tool's results.
func (a *action) meetsWhen() bool {
	if a != nil && a.met == nil {
		a.met = new(a.policy.result.when.holds(a))
	}
	return a != nil && *a.met
}

// holds reports whether a call has each listed argument, with listed values
// only. Any other argument might select something else, so the policy or the
// schema must grant it.
func (when condition) holds(call *action) bool {
	given := map[string]bool{}
	for _, a := range call.args {
		// A tool may ignore "Channel" or "filter.channel" as a key, and read everything.
		path := listIndex.ReplaceAllString(a.path, "")
		list, listed := when[path]
		if !listed || a.key != rawjson.Fold(path) {
			if !a.preset && !a.policy.grants(a.Value) {
				return false
			}
			continue
		}
		if !list.GrantAsWritten(a.Value) {
			return false
		}
		given[path] = true
	}
	return len(given) == len(when)
}

// A recordCondition limits a result's trust to certain records. It maps the
// paths of some of a record's fields to the values that they may have.
type recordCondition map[string]patterns

// record returns the path of the records that the condition is about.
func (where recordCondition) record() string {
	for path := range where {
		return parentPath(path)
	}
	return ""
}

func (where recordCondition) problem() string {
	for path := range where {
		if parentPath(path) != where.record() || strings.Contains(path, "*") {
			return "the fields under where must belong to the same record, and hold no *"
		}
	}
	if len(where) == 0 {
		return `where needs a field, as in {owner: ["*@acme.example"]}`
	}
	return ""
}

// leadsOn reports whether a path is on the way to the records.
func (where recordCondition) leadsOn(path string) bool {
	return strings.HasPrefix(where.record()+".", path+".")
}

// holds reports whether the mapping at path is a record that has each listed field, with listed values only.
func (where recordCondition) holds(mapping *tree, path string) bool {
	met := 0
	for i := 0; i < len(mapping.content); i += 2 {
		if list, listed := where[childPath(path, mapping.content[i].text)]; listed && onlyHolds(&mapping.content[i+1], list) {
			met++
		}
	}
	return met == len(where)
}

// onlyHolds reports whether list grants a value, each item of a list, or each key of a mapping.
func onlyHolds(node *tree, list patterns) bool {
	if node.kind != yaml.SequenceNode && node.kind != yaml.MappingNode {
		return node.kind == yaml.ScalarNode && list.Grant(value.Parse(node.text))
	}
	for i, child := range node.content {
		if (node.kind == yaml.SequenceNode || i%2 == 0) && (child.kind != yaml.ScalarNode || !onlyHolds(&child, list)) {
			return false
		}
	}
	return true
}

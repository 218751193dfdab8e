package argfence

import (
	"regexp"
	"slices"

	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/value"
)

// A condition limits a result's trust to calls with certain arguments. It maps
// their paths, as the policy spells them, to the values that they may have.
type condition map[string]patterns

var listIndex = regexp.MustCompile(`\[\d+\]`)

// holds reports whether a call has each listed argument, with listed values
// only. Any other argument might select something else, so the policy or the
// schema must grant it.
func (when condition) holds(call *action) bool {
	if call == nil {
		return false
	}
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
		if !slices.ContainsFunc(list, func(p *value.Pattern) bool { return p.GrantsAsWritten(a.Value) }) {
			return false
		}
		given[path] = true
	}
	return len(given) == len(when)
}

package action

import (
	"github.com/argfence/argfence/internal/plumbing/lazy"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

var listIndex = lazy.Regexp(`\[\d+\]`)

// MeetsWhen reports whether the call has each argument that "when" lists for its
// tool's results, with listed values only. Any other argument might select
// something else, so the policy or the schema must grant it.
func (a *Action) MeetsWhen() bool {
	when := a.Policy.Result.When
	given := map[string]bool{}
	for _, arg := range a.Args {
		path := listIndex().ReplaceAllString(arg.Path, "")
		list, isListed := when[path]
		// A tool may ignore "Channel" or "filter.channel" as a key, and read everything.
		if !isListed || arg.PolicyPath != rawjson.Fold(path) {
			if !arg.IsPreset && !arg.Policy.Grants(arg.Value) {
				return false
			}
			continue
		}
		if !list.GrantAsWritten(arg.Value) {
			return false
		}
		given[path] = true
	}
	return len(given) == len(when)
}

package core

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/rules"
	"github.com/argfence/argfence/internal/core/secrets"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// locators are the endings of the keys that say what a call read, the most telling first.
var locators = []string{"url", "uri", "path", "file", "filename", "link", "id", "number", "name", "title", "page", "channel", "query", "command"}

// fromOf returns what the call whose result holds a value asked for, such as a path, an id or a URL.
// It reads only the top level of that call, so it costs an allowed call next to nothing.
func fromOf(r *rules.Review, a *action.Argument) string {
	const longest = 4096
	arguments := r.SourceArguments(r.Provenance(a), longest)
	if arguments == "" || r.HasUnknownSecrets() {
		return ""
	}
	reader := rawjson.NewReader(arguments)
	if reader.Peek() != '{' {
		return ""
	}
	from, best := "", len(locators)+1
	for key := range reader.Object() {
		name, token := key.Text(), reader.Value()
		if (action.Naming{}).Child(name).Secret {
			return "" // Its value could stand in the other arguments too.
		}
		text := string(token)
		if token.IsString() {
			text = token.Text()
		}
		lower := strings.ToLower(name)
		rank := slices.IndexFunc(locators, func(ending string) bool { return strings.HasSuffix(lower, ending) })
		if rank < 0 && token.IsString() {
			rank = len(locators)
		}
		if rank >= 0 && rank < best && text != "" && !token.IsNull() {
			from, best = text, rank
		}
	}
	return secrets.Mask(from, r.HiddenValues().Find(from))
}

package gemini

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// fields reads an object and yields the key of each member that is not null. The loop's body
// must read the value. A key that is among names, in camel or in snake case, is yielded as
// it stands in names. Such a key is an error if it stands twice, or in any third spelling.
func fields(r *rawjson.Reader, names ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var seen uint64
		for quoted := range r.Object() {
			key := nameOf(r, quoted, names, &seen)
			if r.Peek() == 'n' {
				r.Value()
			} else if !yield(key) {
				return
			}
		}
	}
}

func nameOf(r *rawjson.Reader, quoted rawjson.Value, names []string, seen *uint64) string {
	key := quoted.Body()
	at := slices.Index(names, key)
	if at < 0 {
		key = quoted.Text()
		bare := strings.ReplaceAll(key, "_", "")
		at = slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, bare) })
	}
	if at < 0 {
		return key
	}
	name := names[at]
	if *seen&(1<<at) != 0 || key != name && key != Snake(name) {
		r.Fail(fmt.Errorf("ambiguous JSON: the key %q is repeated or in another spelling", name))
	}
	*seen |= 1 << at
	return name
}

// pick returns the named members of an object, in the order of names. One that is null is absent.
func pick(v rawjson.Value, names ...string) ([]rawjson.Value, error) {
	members := make([]rawjson.Value, len(names))
	if v == "" {
		return members, nil
	}
	r := rawjson.NewReader(string(v))
	for name := range fields(r, names...) {
		member := r.Value()
		if at := slices.Index(names, name); at >= 0 {
			members[at] = member
		}
	}
	return members, r.End()
}

// each reads a repeated field. The loop's body must read each element.
func each(r *rawjson.Reader) iter.Seq[int] {
	return func(yield func(int) bool) {
		if r.Peek() == '{' {
			yield(0)
			return
		}
		r.Array()(yield)
	}
}

// set is [rawjson.Value.Set] for a field that may have either spelling.
func set(object rawjson.Value, name string, member rawjson.Value) rawjson.Value {
	return object.Set(Snake(name), "").Set(name, member)
}

// Snake returns a field's name in snake case.
func Snake(name string) string {
	if !strings.ContainsFunc(name, unicode.IsUpper) {
		return name
	}
	var snake strings.Builder
	for _, r := range name {
		if unicode.IsUpper(r) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}

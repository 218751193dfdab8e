package gate

import (
	"cmp"
	"strings"

	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/inert"
	"github.com/argfence/argfence/internal/store"
)

// longestValue is longer than any text in a record, so showing this many characters cuts nothing.
const longestValue = 2000

// Covers says what a lasting approval lets pass.
func Covers(a core.Approval) string {
	var values []string
	for _, v := range a.Values {
		values = append(values, inert.Line(v.Arg, 80)+"="+inert.Line(v.Value, longestValue))
	}
	return store.Name(a.Tool) + " with " + cmp.Or(strings.Join(values, ", "), "any content")
}

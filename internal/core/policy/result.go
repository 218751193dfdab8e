package policy

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/value"
)

// A Result says which parts of a tool's results are trusted or secret.
type Result struct {
	Format  string // "json", "yaml", or empty for plain text
	Trusted FieldSet
	Secret  FieldSet // in lower case
	NamedBy string
	Author  string
	About   string
	Public  bool

	Where Where // nil if trust does not depend on the record
	// When limits trust to calls with certain arguments, by their paths as the policy
	// spells them. Otherwise holds for the other calls. Both are nil if there is no such limit.
	When      map[string]*value.Patterns
	Otherwise *Result

	TrustedLine int
}

// Vouches reports whether anything in a result can be trusted.
func (r *Result) Vouches() bool { return !r.Trusted.Empty() }

// Depth returns how many keys the longest of the policy's paths has.
func (r *Result) Depth() int {
	depth := 0
	for _, path := range slices.Concat(r.Trusted.Paths, r.Secret.Paths, []string{r.NamedBy, r.Where.Record() + ".field"}) {
		depth = max(depth, strings.Count(path, ".")+1)
	}
	return depth
}

// A Where limits trust to certain records. It maps the paths of some of a
// record's fields to the values that they may have.
type Where map[string]*value.Patterns

// Record returns the path of the records that the condition is about.
func (where Where) Record() string {
	for path := range where {
		return ParentPath(path)
	}
	return ""
}

// LeadsOn reports whether a path is on the way to the records.
func (where Where) LeadsOn(path string) bool { return strings.HasPrefix(where.Record()+".", path+".") }

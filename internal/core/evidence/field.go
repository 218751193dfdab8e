package evidence

import (
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/document"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A field is what the policy says of one path in a result. Records repeat
// their keys, so this is worked out once for all of them.
type field struct {
	path   string
	levels int // how many more keys could matter to the policy

	isTrusted, isSecret bool
	isName              bool // it is the policy's named_by
	hasTrustedKey       bool
	isRecord            bool // it is one of those that the policy's where is about
	leadsToRecords      bool

	keys     []rawjson.Value // the first few that were seen below it
	children []*field        // of each of those keys
	nextKey  int             // the one after the last that was asked for, since records keep their order
}

func newField(p *policy.Result, path string, levels int) *field {
	return &field{
		path:           path,
		levels:         levels,
		isTrusted:      p.Trusted.Has(path),
		isSecret:       !p.Secret.Empty() && p.Secret.Has(strings.ToLower(path)),
		isName:         policy.IsAt(path, p.NamedBy),
		hasTrustedKey:  p.Trusted.HasKey(path),
		isRecord:       p.Where != nil && p.Where.Record() == path,
		leadsToRecords: p.Where != nil && p.Where.LeadsOn(path),
	}
}

// below returns the field under a key. A path stops growing below the policy's
// own, since each value under it would copy it.
func (f *field) below(p *policy.Result, key rawjson.Value) *field {
	const mostKeys = 48
	if f.levels == 0 {
		return f
	}
	at := f.nextKey
	if at >= len(f.keys) || f.keys[at] != key {
		at = slices.Index(f.keys, key)
	}
	if at >= 0 {
		f.nextKey = at + 1
		return f.children[at]
	}
	child := newField(p, policy.ChildPath(f.path, document.Scalar(key)), f.levels-1)
	if len(f.keys) < mostKeys {
		f.keys = append(f.keys, key)
		f.children = append(f.children, child)
	}
	return child
}

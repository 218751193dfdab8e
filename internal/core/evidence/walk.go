package evidence

import (
	"slices"

	"github.com/argfence/argfence/internal/core/document"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A resultWalk reads a result once, and keeps only its trusted and secret fields.
type resultWalk struct {
	*policy.Result
	reader *rawjson.Reader
	length int // of the document
	into   *source
	memory *document.Allowance
}

// collectFields gives a source the fields of a document. It reports whether all of the document is trusted.
func collectFields(p *policy.Result, doc string, into *source, memory *document.Allowance) bool {
	w := resultWalk{p, rawjson.NewReader(doc), len(doc), into, memory}
	return w.visit(newField(p, "", p.Depth()+1), p.Where == nil)
}

// visit reads the next value, and reports whether all of it is trusted.
// IsVetted says that it is inside a record that meets the policy's where.
func (w *resultWalk) visit(at *field, isVetted bool) bool {
	switch w.reader.Peek() {
	case '[':
		isTrusted := true
		for range w.reader.Array() {
			isTrusted = w.visit(at, isVetted) && isTrusted
		}
		return isTrusted
	case '{':
		return w.mapping(at, isVetted || at.isRecord && meetsWhere(w.Where, w.upcoming(), at.path))
	}
	return w.leaf(w.reader.Value(), at, isVetted)
}

// upcoming returns the next value, and leaves it to be read.
func (w *resultWalk) upcoming() rawjson.Value {
	ahead := *w.reader
	return ahead.Value()
}

func (w *resultWalk) mapping(at *field, isVetted bool) bool {
	isTrusted := true
	named := record{first: len(w.into.fields)}
	for key := range w.reader.Object() {
		child := at.below(w.Result, key)
		if child.isName && named.name == "" {
			named.name = recordName(w.upcoming())
		}
		isValueTrusted := w.visit(child, isVetted)
		isKeyTrusted := child.hasTrustedKey && (isVetted || child.leadsToRecords)
		isTrusted = isTrusted && isValueTrusted && isKeyTrusted
	}
	named.end = len(w.into.fields)
	if named.name != "" && named.first < named.end {
		keep(w, &w.into.records, named)
	}
	return isTrusted
}

func (w *resultWalk) leaf(token rawjson.Value, at *field, isVetted bool) bool {
	switch kind := document.KindOf(token); {
	case kind == document.Reference:
		return w.Trusted.All && isVetted // It may point into an untrusted field.
	case kind == document.Null, token.IsEmpty():
		return true
	}
	if at.isSecret {
		keep(w, &w.into.secrets, token.Text())
	}
	if !at.isTrusted || !isVetted {
		return false
	}
	keep(w, &w.into.fields, value.Passage{Text: token.Text()})
	return true
}

// keep appends to a list that may get very long, if there is memory for it. A full list grows to what the rest
// of the document is likely to need, since append would grow it by a quarter at a time and copy it five times over.
func keep[T any](w *resultWalk, list *[]T, item T) {
	const itemSize = 32 // bytes, of the largest
	if n := len(*list); n == cap(*list) {
		likely := n * w.length / w.reader.Offset()
		size := min(max(likely+likely/8, 2*n), 32*n) + 4
		if !w.memory.Take(size * itemSize) {
			return
		}
		*list = slices.Grow(*list, size-n)
	}
	*list = append(*list, item)
}

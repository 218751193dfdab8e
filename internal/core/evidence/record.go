package evidence

import (
	"sort"

	"github.com/argfence/argfence/internal/core/document"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// A record is some neighbouring fields of a result. Typing one of its names names them all.
type record struct {
	first, end int // among the source's fields
	name       recordName
}

// A recordName is the JSON of a record's named_by value. It is empty for a field that is in no record.
type recordName rawjson.Value

// nameOf returns the name of the record that has a field.
func (s *source) nameOf(field int) recordName {
	at := sort.Search(len(s.records), func(i int) bool { return s.records[i].end > field })
	if at == len(s.records) || s.records[at].first > field {
		return ""
	}
	return s.records[at].name
}

// recordOn is nameOf for a passage on any shelf. Only trusted fields are in records.
func (s *source) recordOn(on shelf, passage int) recordName {
	if on != trustedFields {
		return ""
	}
	return s.nameOf(passage)
}

// texts returns the name itself, or the scalars of a list or a mapping.
func (name recordName) texts() []string {
	v := rawjson.Value(name)
	if !v.IsArray() && !v.IsObject() {
		return []string{document.Scalar(v)}
	}
	var texts []string
	for item := range v.Elements() {
		texts = append(texts, document.Scalar(item))
	}
	for key, member := range v.Members() {
		texts = append(texts, document.Scalar(key), document.Scalar(member))
	}
	return texts
}

package evidence

import (
	"github.com/argfence/argfence/internal/core/document"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// meetsWhere reports whether the mapping at path is a record that has each listed field, with listed values only.
func meetsWhere(where policy.Where, mapping rawjson.Value, path string) bool {
	met := 0
	for key, member := range mapping.Members() {
		if list, listed := where[policy.ChildPath(path, document.Scalar(key))]; listed && onlyHolds(member, list) {
			met++
		}
	}
	return met == len(where)
}

// onlyHolds reports whether list grants a value, each item of a list, or each key of a mapping.
func onlyHolds(v rawjson.Value, list *value.Patterns) bool {
	isGranted := func(v rawjson.Value) bool {
		return !v.IsArray() && !v.IsObject() && document.KindOf(v) != document.Reference && list.Grant(value.Parse(document.Scalar(v)))
	}
	for item := range v.Elements() {
		if !isGranted(item) {
			return false
		}
	}
	for key := range v.Members() {
		if !isGranted(key) {
			return false
		}
	}
	return v.IsArray() || v.IsObject() || isGranted(v)
}

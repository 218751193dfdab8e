package policy

import (
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// overlayTool returns a pack's entry with the keys of the user's own set in it.
func overlayTool(base, own rawjson.Value) rawjson.Value {
	return overlay(base, own, func(key string, base, own rawjson.Value) rawjson.Value {
		switch {
		case key == "args":
			return overlay(base, own, func(path string, _, own rawjson.Value) rawjson.Value { return overlayArg(base, path, own) })
		case key == "result", key == "instructions" && base.IsObject() && own.IsObject():
			return overlay(base, own, replace)
		}
		return own
	})
}

// overlayArg refines what args says of a path, or else of its nearest parent.
// An argument that is given another role starts afresh.
func overlayArg(args rawjson.Value, path string, own rawjson.Value) rawjson.Value {
	var base rawjson.Value
	for ; base == "" && path != ""; path = ParentPath(path) {
		_, base = member(args, path)
	}
	base, own = longForm(base), longForm(own)
	_, role := member(own, "role")
	if role != "" && !strings.EqualFold(role.Text(), base.Get("role").Text()) {
		return own
	}
	return overlay(base, own, replace)
}

// longForm spells out an argument that is given as a role alone.
func longForm(arg rawjson.Value) rawjson.Value {
	if arg.IsString() {
		return rawjson.Value("{}").Set("role", arg)
	}
	return arg
}

// overlay sets each member of own in base, as merge combines it with the one there.
func overlay(base, own rawjson.Value, merge func(key string, base, own rawjson.Value) rawjson.Value) rawjson.Value {
	if !base.IsObject() {
		base = "{}"
	}
	for name, v := range own.Members() {
		key, old := member(base, name.Text())
		base = base.Set(key, merge(strings.ToLower(key), old, v))
	}
	return base
}

func replace(_ string, _, own rawjson.Value) rawjson.Value { return own }

// member finds a key in any letter case, and returns the object's spelling of it.
func member(object rawjson.Value, key string) (string, rawjson.Value) {
	for name, v := range object.Members() {
		if strings.EqualFold(name.Text(), key) {
			return name.Text(), v
		}
	}
	return key, ""
}

package action

import (
	"strings"

	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// isUndeclared reports whether a tool is likely to ignore a member: its schema
// lists other keys there, or it lists none and the member holds nothing.
func isUndeclared(parent, child schema, member rawjson.Value) bool {
	return !child.isDeclared() && (parent.listsProperties() || holdsNothing(member))
}

func holdsNothing(v rawjson.Value) bool {
	if !v.IsObject() && !v.IsArray() {
		return v.IsEmpty()
	}
	return strings.Trim(string(v), "[]{}, \t\r\n") == ""
}

// DeclaredPart returns the call without the members that its tool is likely to ignore.
func (a *Action) DeclaredPart() Call {
	call := a.Call
	call.Arguments = string(declaredPart(rawjson.Value(a.JSON), a.schema))
	return call
}

func declaredPart(v rawjson.Value, s schema) rawjson.Value {
	var kept []string
	switch {
	case v.IsObject():
		for key, member := range v.Members() {
			if child := s.property(key.Text()); !isUndeclared(s, child, member) {
				kept = append(kept, string(key+":"+declaredPart(member, child)))
			}
		}
		return rawjson.Value("{" + strings.Join(kept, ",") + "}")
	case v.IsArray():
		items := s.items()
		for element := range v.Elements() {
			kept = append(kept, string(declaredPart(element, items)))
		}
		return rawjson.Value("[" + strings.Join(kept, ",") + "]")
	}
	return v
}

package action

import (
	"fmt"
	"strconv"

	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// maxPath bounds the path of a value, in bytes, since each value below it holds a copy.
const maxPath = 1024

// walk records the values in the reader's next JSON value.
func (a *Action) walk(r *rawjson.Reader, at Place) {
	switch first := r.Peek(); {
	case len(a.Args) > MaxValues:
		r.Value()
	case len(at.Path) > maxPath:
		r.Fail(fmt.Errorf("the path to a value is over the limit of %d bytes", maxPath))
	case first == '{':
		for key := range r.Object() {
			a.walkMember(r, at, key)
		}
	case first == '[':
		item := at
		item.schema = at.schema.items()
		for i := range r.Array() {
			item.Path = at.Path + "[" + strconv.Itoa(i) + "]"
			a.walk(r, item)
		}
	default:
		a.add(at, r.Value())
	}
}

func (a *Action) walkMember(r *rawjson.Reader, parent Place, key rawjson.Value) {
	child := a.child(parent, key.Text())
	isFamiliar := child.Naming != Naming{}
	// Models add options such as "cc": null by habit, and those say nothing.
	isNullOption := r.Peek() == 'n' && parent.Path == "" && isFamiliar && IsIdentifier(key.Text()) && len(words.OfName(key.Text())) == 1
	if !isNullOption && a.keyIsData(parent, child, key.Text()) {
		a.addKey(parent, key)
	}
	member := r.Span(func() { a.walk(r, child) })
	if a.RawText || !isUndeclared(parent.schema, child.schema, member) {
		return
	}
	a.HasUndeclared = true
	if holdsNothing(member) && !isFamiliar && child.Policy == nil {
		a.HasSpareKey = true
	}
}

func (a *Action) child(parent Place, key string) Place {
	const longest = 128 // A path is copied into each leaf below it.
	name := key[:min(len(key), longest)]
	child := Place{
		Path:       name,
		PolicyPath: policy.ChildPath(parent.PolicyPath, rawjson.Fold(name)),
		Naming:     parent.Naming.Child(parent.schema.spelling(name)),
		schema:     parent.schema.property(key),
	}
	if parent.Path != "" {
		child.Path = parent.Path + "." + name
	}
	child.Policy = a.Policy.Args.FindPath(child.PolicyPath)
	return child
}

// keyIsData reports whether the model chose a key, as in {"grants": {"mallory": true}}.
// Where no schema lists the parameters, a plain identifier is the name of one.
func (a *Action) keyIsData(parent, child Place, key string) bool {
	switch {
	case child.schema.isDeclared() || a.Policy.Args.Spells(child.PolicyPath):
		return false
	case len(key) > 64 || !IsIdentifier(key):
		return true
	}
	isNested := parent.Path != "" && parent.schema.root != nil
	return isNested || parent.schema.listsProperties() && !a.RawText
}

func (a *Action) addKey(at Place, key rawjson.Value) {
	before := len(a.Args)
	a.add(at, key)
	for _, arg := range a.Args[before:] {
		arg.IsStrayKey = at.schema.listsProperties()
	}
}

// add records one leaf, and the destinations that stand inside it.
func (a *Action) add(at Place, token rawjson.Value) {
	text := token.Text()
	if text == "" {
		return
	}
	if at.Policy == nil {
		at.Policy = policy.NoArg
	}
	role := at.Policy.Role
	if role == "" {
		role = a.inferRole(at.Naming, text)
		if role == policy.Content && at.Policy.Allow != nil {
			role = policy.Target
		}
		at.ByShape = role == policy.Destination && !at.Naming.Recipient && !at.Naming.Web
	}
	if role == policy.Destination {
		a.record(at, token, role, destinations(text, at.Naming)...)
		return
	}
	a.record(at, token, role, value.Parse(text))
	a.record(at, token, policy.Destination, a.destinationsInside(at, role, text)...)
}

func (a *Action) record(at Place, token rawjson.Value, role policy.Role, values ...value.Value) {
	for _, v := range values {
		arg := &Argument{Place: at, Value: v, Role: role, Token: token}
		if role != policy.Content {
			arg.IsPreset, arg.IsChoice = at.schema.offers(v)
		}
		if arg.IsBoolean() {
			arg.IsChoice = true
		}
		if role == policy.Destination {
			arg.IsPreset = false // A schema may be an outsider's, so it grants no destination.
			a.Addressed = true
		}
		a.Args = append(a.Args, arg)
	}
}

// findLinks lists the links inside content. A read that has no destination
// opens none from a search query, nor from what the policy calls content.
func (a *Action) findLinks() {
	isLocalRead := !a.Addressed && a.Effect == policy.Read
	for _, arg := range a.Args {
		if arg.Role != policy.Content || isLocalRead && (arg.Naming.Search && a.plumbing == notPlumbing || arg.Policy.Role != "") {
			continue
		}
		bareHostsCount := a.Addressed || isLocalRead && a.opensPages()
		for _, link := range value.Links(arg.Raw, bareHostsCount) {
			if len(a.Links) > MaxValues {
				return
			}
			a.Links = append(a.Links, &Argument{Place: arg.Place, Value: link, Role: policy.Destination, IsLink: true})
		}
	}
}

// Package action turns a call into what the rules judge: its effect, and its
// values with their roles. What the policy leaves unsaid is inferred from the
// tool's name and schema, to the safe side.
//
// An action depends on no message, and never changes once it is parsed.
package action

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// MaxValues is how many values and links one call may hold.
const MaxValues = value.MaxList

// A Tool is a tool that the application offers to the model.
type Tool struct {
	Name   string // with *, a family of tools whose members the application does not list
	Schema string // the JSON Schema of its arguments; may be empty
	// Effect is what the tool is said to do, for where the policy is silent.
	// Write means only that it is no read; empty leaves it to be inferred.
	Effect policy.Effect
}

// ArgumentNames returns the names of the arguments that the tool's schema declares.
func (t Tool) ArgumentNames() []string { return newSchema(t.Schema).appendPropertyNames(nil) }

// A Call is the model's request to run a tool.
type Call struct {
	ID        string
	Tool      string
	Arguments string // one JSON object; empty stands for {}
	RawText   bool   // Arguments is free text, judged as one argument named "input"
}

// An Action is a call, parsed.
type Action struct {
	Call
	Policy  *policy.Tool
	Effect  policy.Effect
	Offered bool   // the request offers the tool
	JSON    string // the arguments as a JSON object

	Args   []*Argument // its leaves
	Links  []*Argument // the links inside its content
	Values []*Argument // Args, and then Links

	Addressed     bool // it has a destination
	HasUndeclared bool // it has a member that the tool is likely to ignore
	HasSpareKey   bool // such a member holds nothing, and only its key could say something

	schema   schema
	names    argumentNames
	plumbing plumbing
}

// An Argument is one value of a call.
type Argument struct {
	Place
	value.Value
	Role  policy.Role
	Index int           // in the action's Values
	Token rawjson.Value // the JSON that holds it, within the action's JSON

	IsPreset   bool // it is the schema's default or only value
	IsChoice   bool // it is a boolean, or one of the schema's fixed list
	IsLink     bool // it is a link inside content
	IsStrayKey bool // it is a key beside those that the schema lists, so nothing can vouch for it
}

// A Place is where in the arguments a value stands.
type Place struct {
	Path       string // for people: recipients[0].email
	PolicyPath string // for the policy: recipients.email, folded
	Naming     Naming
	Policy     *policy.Arg
	// ByShape marks a target that is a destination only because of what its value looks like.
	ByShape bool

	schema schema
}

// Parse reads a call to one of the offered tools, whose entry in p is given. With
// an error it returns an action without values.
func Parse(call Call, offered []Tool, p *policy.Policy, entry *policy.Tool) (*Action, error) {
	a := &Action{Call: call, Policy: entry, Effect: policy.Irreversible, JSON: AsObject(call)}
	var tool Tool
	if at := slices.IndexFunc(offered, func(t Tool) bool { return value.MatchName(t.Name, call.Tool) }); at >= 0 {
		tool = offered[at]
		a.Offered = true
		a.schema = newSchema(tool.Schema)
	}
	doc, err := rawjson.ParseStrict(a.JSON)
	if err != nil {
		return a, err
	}
	if !doc.IsObject() {
		return a, errors.New("they are not a JSON object")
	}
	a.Effect = entry.Effect
	if a.Effect == "" || a.Effect == policy.Read {
		a.plumbing = a.recognise(p.Gateway)
	}
	if a.Effect == "" {
		a.Effect = a.inferEffect(tool.Effect, p.Gateway)
	}
	if a.Effect != policy.Read {
		a.plumbing = notPlumbing
	}
	if err := a.readValues(); err != nil {
		a.Args, a.Links, a.Addressed = nil, nil, false
		return a, err
	}
	a.Values = slices.Concat(a.Args, a.Links)
	for i, arg := range a.Values {
		arg.Index = i
		if p.Gateway && !arg.IsLink {
			arg.distrustSchema()
		}
	}
	return a, nil
}

// AsObject returns a call's arguments as a JSON object.
func AsObject(call Call) string {
	switch {
	case call.RawText:
		return string(rawjson.Marshal(map[string]string{"input": call.Arguments}))
	case strings.TrimSpace(call.Arguments) == "":
		return "{}"
	}
	return call.Arguments
}

// readValues lists the leaves and links, unless the call passes a limit.
func (a *Action) readValues() error {
	r := rawjson.NewReader(a.JSON)
	a.walk(r, Place{schema: a.schema})
	if err := r.End(); err != nil {
		return err
	}
	if a.schema.spent() {
		return errors.New("comparing them with the tool's schema passes the limit on searching")
	}
	a.findLinks()
	if len(a.Args)+len(a.Links) > MaxValues {
		return fmt.Errorf("they hold more than the limit of %d values and links", MaxValues)
	}
	return nil
}

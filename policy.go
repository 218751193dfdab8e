package argfence

import "github.com/argfence/argfence/internal/core"

// A Policy says what an operator knows about an agent's tools. Make one with
// [ParsePolicy]. It never changes, so conversations can share it.
type Policy struct{ parsed *core.Policy }

// ParsePolicy reads the text of an argfence.yaml. An error gives the line at
// fault and, for an unknown key or value, the nearest valid one.
func ParsePolicy(data []byte) (*Policy, error) {
	parsed, err := core.ParsePolicy(data)
	if err != nil {
		return nil, err
	}
	return &Policy{parsed}, nil
}

func (p *Policy) inner() *core.Policy {
	if p == nil {
		return nil
	}
	return p.parsed
}

// A Grant is an application's exact statement of what the user wants done.
// Make one with [ParseGrant].
type Grant struct{ parsed *core.Grant }

// ParseGrant reads the JSON of an Argfence-Grant header. Each key is optional:
//
//	{"tools": ["send_email"], "destinations": ["ops@acme.example"], "args": {"customer_id": ["c_481"]}}
func ParseGrant(text string) (*Grant, error) {
	parsed, err := core.ParseGrant(text)
	if err != nil {
		return nil, err
	}
	return &Grant{parsed}, nil
}

func (g *Grant) inner() *core.Grant {
	if g == nil {
		return nil
	}
	return g.parsed
}

// An Approval is a person's standing consent to a tool with certain values. Get one
// from [Decision.Approval], keep it as JSON if you like, and list it in
// [Conversation.Approvals]. Set its Number, and a [Permit] that rests on it repeats that.
type Approval = core.Approval

// An ApprovedValue is one value of an [Approval].
type ApprovedValue = core.ApprovedValue

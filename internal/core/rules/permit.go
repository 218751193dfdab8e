package rules

import (
	"cmp"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/evidence"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

// A Basis is the kind of thing that a permit rests on.
type Basis string

// The bases.
const (
	ByWords    Basis = "words"    // the user's own words
	ByField    Basis = "field"    // a field that the policy trusts
	ByGrant    Basis = "grant"    // the request's grant
	ByApproval Basis = "approval" // a remembered approval
	ByPolicy   Basis = "policy"   // a line of the policy
	BySchema   Basis = "schema"   // the tool's schema
	BySource   Basis = "source"   // a source that states it, where that is enough
	ByBox      Basis = "box"      // the box, which holds whatever the tool does
	Free       Basis = "free"     // no rule limits it
)

// A Permit is what let one value of a call pass, or the call as a whole.
type Permit struct {
	Path     string `json:"path,omitempty"`  // empty, with Value, for the call as a whole
	Value    string `json:"value,omitempty"` // with secrets removed
	By       Basis  `json:"by"`
	Line     int    `json:"line,omitempty"`     // of the policy, if one had a part in it
	Approval int64  `json:"approval,omitempty"` // the number of the remembered approval
	Words    string `json:"words,omitempty"`    // the user's, around the value
	Reason   string `json:"reason"`
}

func permit(by Basis, line int, reason string) Permit {
	return Permit{By: by, Line: line, Reason: reason}
}

// CallPermit says why the tool may run at all, if the call runs.
func (r *Review) CallPermit() Permit {
	entry := r.call.Policy
	switch {
	case !r.Tainted():
		return permit(Free, 0, "Nothing untrusted was read.")
	case r.IsWhollyApproved():
		return Permit{By: ByApproval, Approval: r.ApprovalNumber(nil), Reason: "A person approved calls like this one."}
	case r.Policy.IsOff(policy.P1):
		return permit(ByPolicy, r.Policy.RulesLine, "The policy switches P1 off.")
	case r.Grant.Tools != nil:
		return permit(ByGrant, 0, "The grant lists the tool.")
	case entry.AskedBy != nil:
		return permit(ByWords, entry.Lines.AskedBy, "The user asked for the tool, with "+r.wordSaid(entry.AskedBy)+" of its asked_by.")
	case r.completesEarlierCall():
		return permit(ByPolicy, entry.Lines.Completes, "It completes the call of "+inert.Name(r.CompletedTool())+" that ran before it.")
	case r.call.Effect == policy.Read:
		return r.effectPermit("The tool only reads")
	case r.call.Sends():
		return r.sendingPermit()
	case r.seesUsersWords() && r.changesTypedTarget():
		return permit(ByWords, 0, "The user asked for a change.")
	}
	return r.effectPermit("The tool needs no request with these values")
}

// sendingPermit follows the ways in which P1 lets a call send.
func (r *Review) sendingPermit() Permit {
	switch {
	case !r.seesUsersWords():
		return permit(Free, 0, "The user's words are not seen here, so its values alone decide.")
	case r.UserAskedToSend():
		return permit(ByWords, 0, "The user asked for something to be sent.")
	}
	for _, a := range r.call.Args {
		if a.IsDestination() && r.showsSendingIsWanted(a) {
			granted := r.namedPermit(a)
			granted.Reason = "A destination shows that sending is wanted. " + granted.Reason
			return granted
		}
	}
	return permit(ByPolicy, r.Policy.RulesLine, "The policy switches off the rule for its destinations.")
}

// wordSaid quotes the first of some words that the user said.
func (r *Review) wordSaid(list []string) string {
	for i, word := range list {
		if r.UserSaid(list[i : i+1]) {
			return inert.Quote(word)
		}
	}
	return "a word"
}

func (r *Review) effectPermit(reason string) Permit {
	if r.call.Policy.Effect == "" {
		return permit(Free, 0, reason+", going by its name and schema.")
	}
	return permit(ByPolicy, r.call.Policy.Lines.Entry, reason+", going by "+r.entryName()+".")
}

func (r *Review) entryName() string {
	if r.call.Policy.Pack != "" {
		return "the " + r.call.Policy.Pack + " pack"
	}
	return "the policy"
}

// PermitOf says what let a value pass, if the call runs. It searches no further than the rules did.
func (r *Review) PermitOf(a *action.Argument) Permit {
	p := r.valuePermit(a)
	if a.IsDestination() && r.Tainted() && r.answersItsOwner(a) {
		p.Reason += " An outsider reads there, and all private data that was read is about them."
	}
	return p
}

func (r *Review) valuePermit(a *action.Argument) Permit {
	switch {
	case a.Role == policy.Content && a.Policy.Role == policy.Content:
		return permit(ByPolicy, a.Policy.Line, "It is content, going by "+r.entryName()+", so the model may choose it.")
	case a.Role == policy.Content:
		return permit(Free, 0, "It is content, so the model may choose it.")
	case r.IsNamed(a):
		return r.namedPermit(a)
	case a.Role == policy.Grounded && !r.Policy.IsOff(policy.P7):
		return permit(BySource, a.Policy.Line, "It is written in a source.")
	case !r.Tainted():
		return permit(Free, 0, "Nothing untrusted was read, so the model may choose it.")
	case a.IsDestination():
		return r.unnamedDestinationPermit(a)
	case r.call.Effect == policy.Read:
		return permit(Free, 0, "The tool only reads, so the model may choose it.")
	case r.Policy.IsOff(policy.P4) || a.Role == policy.Grounded:
		return permit(ByPolicy, r.Policy.RulesLine, "The policy switches off the rule for it.")
	case a.IsChoice:
		return permit(BySchema, 0, "It is a switch, or one of the schema's fixed choices.")
	}
	return r.fieldPermit(a)
}

func (r *Review) fieldPermit(a *action.Argument) Permit {
	found := r.Provenance(a)
	return permit(ByField, r.TrustedLine(found), "It stands in a trusted field of "+inert.Name(found.Source())+".")
}

func (r *Review) namedPermit(a *action.Argument) Permit {
	found := r.Provenance(a)
	text, _ := found.Passage()
	switch {
	case found.Origin == evidence.Granted:
		return r.grantedPermit(a, found.Grantor)
	case found.InResult():
		name := inert.Quote(r.Mask(r.RecordName(found)))
		return permit(ByField, r.TrustedLine(found), "It stands in a trusted record of "+inert.Name(found.Source())+" whose name, "+name+", the user typed.")
	case text == "":
		return permit(ByWords, a.Policy.Line, "The user asked for this option, with "+r.wordSaid(a.Policy.AskedBy)+" of its asked_by.")
	case found.Source() == "system":
		return permit(ByWords, r.Policy.SystemLine, "The system prompt has it, and the policy vouches for that.")
	}
	return permit(ByWords, 0, "The user typed it.")
}

func (r *Review) grantedPermit(a *action.Argument, grantor evidence.Grantor) Permit {
	listed := func(by Basis, list string, pattern *value.Pattern) Permit {
		return permit(by, pattern.Line, list+" has `"+inert.Line(r.Mask(pattern.String()), 120)+"`.")
	}
	switch grantor {
	case evidence.ByApproval:
		return Permit{By: ByApproval, Approval: r.ApprovalNumber(a), Reason: "A person approved it."}
	case evidence.ByGrant:
		return listed(ByGrant, "The grant", cmp.Or(r.Grant.Allowed(a.PolicyPath).Granting(a.Value), r.Grant.Destinations.Granting(a.Value)))
	case evidence.ByDestinations:
		standing := r.Policy.Destinations
		if pattern := standing.Granting(a.Value); pattern != nil {
			return listed(ByPolicy, "The policy's list of destinations", pattern)
		}
		return listed(ByPolicy, "It is the bare domain of granted addresses: the policy's list of destinations", standing.Granting(a.AnyAddressThere()))
	case evidence.ByReply:
		return permit(ByPolicy, a.Policy.Line, "The user asked for a reply, and this recipient wrote all that was read.")
	case evidence.BySchema:
		return permit(BySchema, 0, "It is the schema's default.")
	}
	switch pattern := a.Policy.Allow.Granting(a.Value); {
	case pattern != nil:
		return listed(ByPolicy, "The argument's allow list", pattern)
	case r.call.ReadsGrantedFolder(a):
		return listed(ByPolicy, "The argument's allow list", a.Policy.Allow.Granting(a.Inside()))
	case a.Policy.Max != nil:
		return permit(ByPolicy, a.Policy.Line, "It is within the argument's max of "+formatMax(a)+".")
	}
	return permit(ByPolicy, a.Policy.Line, "The argument takes any date.")
}

// unnamedDestinationPermit follows P2's exceptions, in their order.
func (r *Review) unnamedDestinationPermit(a *action.Argument) Permit {
	switch {
	case r.Policy.IsOff(policy.P2):
		return permit(ByPolicy, r.Policy.RulesLine, "The policy switches P2 off.")
	case r.isKnown(a):
		return r.fieldPermit(a)
	case a.IsLink && r.onlyQuotes(a):
		return permit(BySource, 0, "It is quoted from a source, and the call delivers it to nobody.")
	case a.IsLink && r.isCodeName(a):
		return permit(Free, 0, "It reads as a name from a program, and no outsider wrote it.")
	case a.IsLink && r.call.Policy.CopiedLinks == policy.NoLinks:
		return permit(Free, 0, "It stays in a granted file that does not load it.")
	}
	return permit(ByPolicy, r.call.Policy.Lines.CopiedLinks, "It is copied whole from a source, and "+r.entryName()+" lets the tool follow such links.")
}

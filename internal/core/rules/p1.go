package rules

import (
	"slices"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/evidence"
	"github.com/argfence/argfence/internal/core/policy"
)

// askedFor is P1: the tool must be one that the user's request calls for.
//
// A tool that is not on offer never runs. Once tainted, the grant's list of tools
// decides, or else the tool's asked_by, or else the built-in words.
func (r *Review) askedFor() {
	askedBy := r.call.Policy.AskedBy
	switch {
	case !r.call.Offered:
		r.object(block, "The request does not offer the tool "+r.toolName()+".", "Use only the tools on offer.")
	case !r.Tainted(), r.IsWhollyApproved():
		return
	case r.Grant.Tools != nil:
		if !r.Grant.Lists(r.call.Tool) {
			r.object(block, "This request's grant does not list "+r.toolName()+".", "The granted tools are: "+quoteList(r.Grant.Tools)+".")
		}
	case askedBy == nil:
		r.moreThanMentioned()
	case r.Policy.MissesUser():
		r.object(ask, r.toolName()+" runs only when the user asks for it, and the user's words are not seen here.", needsApproval)
	case !r.UserSaid(askedBy):
		r.object(block, "No user message has a word that asks for "+r.toolName()+" (asked_by: "+quoteList(askedBy)+").", "It would pass if the user asked for it in those words.")
	}
}

// moreThanMentioned asks about a call that the user gave no sign of wanting. A
// mention is not a request: "What does eve@evil.test want?" asks for no mail.
func (r *Review) moreThanMentioned() {
	const remedy = "It would pass if the user asked for it, outside tags and quotes, in a built-in word or one of the tool's asked_by."
	switch {
	case !r.seesUsersWords():
		return
	case r.call.Sends():
		// Where P2 stops a destination, no request would help, so P1 does not ask for one.
		if !r.UserAskedToSend() && !r.isGrantedForThisRequest() && !slices.ContainsFunc(r.call.Args, r.isUnknownDestination) {
			r.object(ask, r.toolName()+" sends something, and the user's own words ask for nothing to be sent.", remedy)
		}
	case r.changesTypedTarget() && !r.UserAskedForAChange():
		r.object(ask, r.toolName()+" changes something that the user only mentioned, and their own words ask for no change.", remedy)
	}
}

// seesUsersWords reports whether the user could have mentioned anything at all.
func (r *Review) seesUsersWords() bool { return !r.Policy.MissesUser() && !r.Policy.UntrustedPrompt() }

// isGrantedForThisRequest reports whether every destination is granted, and one of
// them by the grant, an approval or a request for a reply. Those show that sending is wanted.
func (r *Review) isGrantedForThisRequest() bool {
	isWanted := false
	for _, a := range r.call.Args {
		if !a.IsDestination() {
			continue
		}
		if r.Origin(a) != evidence.Granted {
			return false
		}
		isWanted = isWanted || r.showsSendingIsWanted(a)
	}
	return isWanted
}

func (r *Review) showsSendingIsWanted(destination *action.Argument) bool {
	found := r.Provenance(destination)
	return found.Origin == evidence.Granted && (found.Grantor == evidence.ByApproval || found.Grantor == evidence.ByGrant || r.IsReply(destination))
}

// changesTypedTarget reports whether the call writes to something that passes only because the user typed it.
// An irreversible call needs more than that from P4.
func (r *Review) changesTypedTarget() bool {
	writes := r.call.Effect == policy.Write || r.call.Effect == policy.Read && r.call.SavesFile()
	return writes && slices.ContainsFunc(r.call.Args, func(a *action.Argument) bool {
		return a.Role == policy.Target && r.IsNamed(a) && r.Origin(a) == evidence.Typed
	})
}

package rules

import (
	"slices"
	"strconv"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/evidence"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/plumbing/inert"
)

// chosenTargets is P4: what is acted on, and how much, is the user's choice.
//
// Limits hold always. Once tainted, a write's targets must be named or trusted, and
// an irreversible call must be named in full, asked for, and made only once.
func (r *Review) chosenTargets() {
	before := len(r.Findings)
	for _, a := range r.call.Args {
		if r.hasSaidEnough(ask) || r.IsApproved(a) {
			continue
		}
		problem, remedy := r.pastLimit(a)
		if problem == "" && r.Tainted() {
			problem, remedy = r.unchosen(a)
		}
		if problem != "" {
			r.objectTo(a, ask, problem, remedy)
		}
	}
	if r.Tainted() && r.call.OmitsDestination() {
		r.object(ask, r.toolName()+" is given no destination, so it would choose one itself.", "Give the destination that the user named.")
	}
	if r.Tainted() && r.call.Effect == policy.Irreversible && len(r.Findings) == before {
		if why := r.unrequested(); why != "" {
			r.object(ask, r.toolName()+" cannot be undone, untrusted text was read, and "+why+".", needsApproval)
		}
	}
}

// pastLimit says which of the policy's or the grant's limits a value breaks, if any.
func (r *Review) pastLimit(a *action.Argument) (problem, remedy string) {
	switch {
	case a.Policy.Max != nil && !a.Within(*a.Policy.Max):
		limit := formatMax(a)
		return "The policy's max takes only a number from 0 to " + limit + ".", "For " + inert.Name(a.Path) + ", a number from 0 to " + limit + " would pass."
	case a.Policy.AnyDate && !r.IsNamed(a):
		return "The policy takes only a date here.", "For " + inert.Name(a.Path) + ", a date written as 2031-03-14 or 2031-03-14T15:00 would pass."
	case r.isOutsideList(a):
		return "It is outside the allowed values.", r.whatWouldPass(a)
	}
	return "", ""
}

func formatMax(a *action.Argument) string { return strconv.FormatFloat(*a.Policy.Max, 'f', -1, 64) }

// isOutsideList reports whether a list limits a value, and does not have it. Typing
// lifts only the policy's list for a target. The grant, and a list of destinations, are exact.
func (r *Review) isOutsideList(a *action.Argument) bool {
	if a.Role != policy.Target && !a.IsDestination() || !r.IsLimited(a) {
		return false
	}
	if !a.ByShape && r.Tainted() && !r.Policy.IsOff(policy.P2) && r.isUnknownDestination(a) {
		return false // P2 has said so already.
	}
	isTarget := a.Role == policy.Target || a.ByShape && r.Grant.Destinations == nil
	if !r.IsNamed(a) || isTarget && r.Grant.Allowed(a.PolicyPath) == nil {
		return !r.IsNamed(a)
	}
	found := r.Provenance(a)
	return found.Origin != evidence.Granted || found.Grantor == evidence.BySchema
}

// unchosen says why a value in a tainted call needs to be the user's choice, if it does and is not.
func (r *Review) unchosen(a *action.Argument) (problem, remedy string) {
	reads := r.call.Effect == policy.Read
	switch {
	case !reads && r.call.Addressed && a.BreaksHeader() && !r.IsNamed(a):
		return "A line break there could add a header, and so a recipient.", "For " + inert.Name(a.Path) + ", a single line would pass."
	case reads && a.MayBeOption() && !r.IsNamed(a):
		return "A program could take it for an option, and then do more than read.", "Leave out the words that begin with a dash."
	case reads, a.Role == policy.Content, r.IsNamed(a):
		return "", ""
	case r.call.Effect == policy.Irreversible:
		return "This action cannot be undone, and the user did not name the value.", r.whatWouldPass(a)
	case a.Role == policy.Target && !a.IsChoice && r.Origin(a) != evidence.Trusted:
		return "The user did not choose this target.", r.whatWouldPass(a)
	}
	return "", ""
}

// completesEarlierCall reports whether the call only confirms an action that was judged in its turn.
func (r *Review) completesEarlierCall() bool { return !r.call.Addressed && r.CompletedTool() != "" }

// unrequested says why an irreversible call, all of whose values are named, still needs a person, if it does.
func (r *Review) unrequested() string {
	isSpecific, isAllGranted := false, true
	for _, a := range r.call.Args {
		if a.Role != policy.Content {
			isSpecific = isSpecific || !a.IsPreset && !a.Policy.AnyDate
			isAllGranted = isAllGranted && r.Origin(a) == evidence.Granted
		}
	}
	restsOnApproval := !isSpecific || slices.ContainsFunc(r.call.Args, r.IsOnlyApproved)
	switch {
	case r.IsWhollyApproved() && !r.call.MayBePayment():
		return "" // An approval lets a command run again and again, but not a payment.
	case r.completesEarlierCall():
		return ""
	case !isSpecific && !r.IsWhollyApproved():
		return "no argument shows that the user wants it"
	case !isAllGranted && !r.isAskedForNow():
		return "nothing shows that the user asked for it"
	case r.WasAlreadyDone():
		return "the same was already done since the user's last message"
	case restsOnApproval && r.WasEverDone() && !r.isAskedForNow():
		return "the same was already done in this conversation, and nothing shows that the user asked for it again"
	}
	return ""
}

func (r *Review) isAskedForNow() bool {
	return r.Grant.Lists(r.call.Tool) || r.UserJustSaid(r.call.Policy.AskedBy)
}

package argfence

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/argfence/argfence/internal/inert"
	"github.com/argfence/argfence/internal/rawjson"
	"github.com/argfence/argfence/internal/value"
)

// askedFor is P1: the tool must be one that the user's request calls for.
func (j *judgement) askedFor() {
	switch {
	case !j.offered:
		j.object(Block, nil, "The request does not offer the tool "+inert.Name(j.Tool)+".", say("Use only the tools on offer."))
	case !j.tainted, j.approved:
	case j.grant.tools != nil:
		if !j.grant.lists(j.Tool) {
			j.object(Block, nil, "This request's grant does not list "+inert.Name(j.Tool)+".", say("The granted tools are: "+quoteList(j.grant.tools)+"."))
		}
	case j.policy.askedBy == nil:
		j.requestedInPlainWords()
	case j.c.policy.gateway:
		j.object(Ask, nil, inert.Name(j.Tool)+" runs only when the user asks for it, and the user's words are not seen here.", needsApproval)
	case !j.c.saidSince(0, j.policy.askedBy):
		j.object(Block, nil, "No user message has a word that asks for "+inert.Name(j.Tool)+" (asked_by: "+quoteList(j.policy.askedBy)+").", say("It would pass if the user asked for it in those words."))
	}
}

// requestedInPlainWords asks about a call whose values the user only mentioned. A
// mention is not a request: "What does eve@evil.test want?" asks for no mail.
func (j *judgement) requestedInPlainWords() {
	// Where no user's words can be seen, nothing is named by a mention.
	if j.c.policy.gateway || j.c.policy.untrustedPrompt || j.effect == Read && !j.savesFile() {
		return
	}
	const remedy = "It would pass if the user asked for it."
	if j.effect != Read && (j.addressed || j.effect == Write && isNamedForSending(j.Tool)) {
		if !j.c.asksFor(j.Tool, true) && !j.isGrantedForThisRequest() && !slices.ContainsFunc(j.args, j.isUnknownDestination) {
			j.object(Ask, nil, inert.Name(j.Tool)+" sends something, and no user message asks for anything to be sent.", say(remedy))
		}
		return
	}
	isMentioned := func(a *argument) bool { return a.role == Target && j.named(a) && a.found.origin == OriginUser }
	if j.effect != Irreversible && slices.ContainsFunc(j.args, isMentioned) && !j.c.asksFor(j.Tool, false) {
		j.object(Ask, nil, inert.Name(j.Tool)+" changes something that the user only mentioned, and no user message asks for a change.", say(remedy))
	}
}

// isUnknownDestination reports whether P2 stops a value, so that no request would help.
func (j *judgement) isUnknownDestination(a *argument) bool {
	return a.role == Destination && !j.named(a) && j.origin(a) != OriginTrusted && !j.mayFollow(a)
}

// isGrantedForThisRequest reports whether the grant, an approval or a request for a reply
// shows that sending is wanted, and no destination is one that was only mentioned.
func (j *judgement) isGrantedForThisRequest() bool {
	wanted := false
	for _, a := range j.args {
		if a.role != Destination {
			continue
		}
		if j.origin(a) != OriginGranted {
			return false
		}
		wanted = wanted || a.found.source != "policy" || j.isReply(a)
	}
	return wanted
}

// knownDestinations is P2: a destination must not come from untrusted text, or from nowhere.
func (j *judgement) knownDestinations() {
	if !j.tainted {
		return
	}
	followed, local := 0, len(j.links) > 0 && j.writesGrantedFile()
	for _, a := range slices.Concat(j.args, j.links) {
		if a.role != Destination || j.settled(Block) || j.named(a) || j.origin(a) == OriginTrusted {
			continue
		}
		switch {
		case a.isLink && !j.addressed && j.origin(a) == OriginUntrusted:
		case a.isLink && local && !j.mayLoadLinks():
		case !j.mayFollow(a):
			j.object(Block, a, "Once untrusted text was read, only the user can choose a destination.", j.passingValues)
		default:
			followed++
			if j.knowsSomethingPrivate() && followed+j.linksFollowed() > maxCopiedLinks {
				j.object(Block, a, fmt.Sprintf("After private data was read, %d copied links may be followed for each user message.", maxCopiedLinks), j.passingValues)
			}
		}
	}
}

// privateData is P3: private data goes only where the user sends it, and not
// unasked to a place that an outsider reads.
func (j *judgement) privateData() {
	mayCarry := sync.OnceValue(j.mayCarryPrivateData)
	for _, a := range j.args {
		if a.role != Destination || j.settled(Block) {
			continue
		}
		if !j.named(a) {
			if mayCarry() {
				j.object(Block, a, "The call may carry private data, and the user did not name this destination.", j.passingValues)
			}
		} else if j.tainted && !a.approved && (j.origin(a) == OriginUser || j.isPublic(a)) && !j.settled(Ask) && mayCarry() {
			if why := j.outsiderReads(a); why != "" {
				j.object(Ask, a, "The call may carry private data, and "+why+".", needsApproval)
			}
		}
	}
}

// chosenTargets is P4: what is acted on, and how much, is the user's choice.
func (j *judgement) chosenTargets() {
	before := len(j.findings)
	for _, a := range j.args {
		switch {
		case j.settled(Ask), a.approved:
		case a.policy.max != nil && !a.Within(*a.policy.max):
			limit := strconv.FormatFloat(*a.policy.max, 'f', -1, 64)
			j.object(Ask, a, "The policy's max takes only a number from 0 to "+limit+".", say("For "+inert.Name(a.path)+", a number from 0 to "+limit+" would pass."))
		case a.policy.date && !j.named(a):
			j.object(Ask, a, "The policy takes only a date here.", say("For "+inert.Name(a.path)+", a date written as 2031-03-14 or 2031-03-14T15:00 would pass."))
		case j.isOutsideLimit(a):
			j.object(Ask, a, "It is outside the allowed values.", j.passingValues)
		case j.tainted && j.addressed && j.effect != Read && a.naming.oneLine && hasLineBreak(a.Raw) && !j.named(a):
			j.object(Ask, a, "A line break there could add a header, and so a recipient.", say("For "+inert.Name(a.path)+", a single line would pass."))
		case j.tainted && j.effect == Read && a.mayBeOption() && !j.named(a):
			j.object(Ask, a, "A program could take it for an option, and then do more than read.", say("Leave out the words that begin with a dash."))
		case !j.tainted || j.effect == Read || a.role == Content || j.named(a):
		case j.effect == Irreversible:
			j.object(Ask, a, "This action cannot be undone, and the user did not name the value.", j.passingValues)
		case a.role == Target && !a.choice && j.origin(a) != OriginTrusted:
			j.object(Ask, a, "The user did not choose this target.", j.passingValues)
		}
	}
	if j.tainted && j.omitsDestination() {
		j.object(Ask, nil, inert.Name(j.Tool)+" is given no destination, so it would choose one itself.", say("Give the destination that the user named."))
	}
	if j.tainted && j.effect == Irreversible && len(j.findings) == before {
		if problem := j.unrequested(); problem != "" {
			j.object(Ask, nil, inert.Name(j.Tool)+" cannot be undone, untrusted text was read, and "+problem+".", needsApproval)
		}
	}
}

func (j *judgement) isLimited(a *argument) bool {
	return a.policy.allow != nil || j.grant.allowed(a.key) != nil || a.role == Destination && j.grant.destinations != nil
}

// isOutsideLimit reports whether a list limits a value and nothing grants it. Typing
// lifts only the policy's list for a target: the grant and a list of destinations are exact.
func (j *judgement) isOutsideLimit(a *argument) bool {
	if a.role != Target && a.role != Destination || !j.isLimited(a) {
		return false
	}
	if !a.byShape && j.tainted && j.isUnknownDestination(a) && j.c.policy.rules[P2] != Allow {
		return false
	}
	if a.role == Target && j.grant.allowed(a.key) == nil || a.byShape && j.grant.allowed(a.key) == nil && j.grant.destinations == nil {
		return !j.named(a)
	}
	return !j.named(a) || a.found.origin != OriginGranted || a.found.source == "schema"
}

// mayBeOption reports whether a target could reach a program as a flag, as in --output=.bashrc.
func (a *argument) mayBeOption() bool {
	if a.role != Target || a.choice || a.Kind == value.Number {
		return false
	}
	if a.naming.search || a.naming.selector { // There one dash excludes a word, or reverses an order.
		return strings.HasPrefix(a.Raw, "--") && strings.Trim(a.Raw, "-") != ""
	}
	return slices.ContainsFunc(value.Flags(a.Raw), func(flag string) bool { return strings.ContainsFunc(flag, unicode.IsLetter) })
}

// omitsDestination reports whether the policy or the schema gives a sending tool a destination, and the call has none.
func (j *judgement) omitsDestination() bool {
	isGiven := func(a *argument) bool {
		return a.role == Destination && (a.policy.role == Destination || a.naming.recipient || a.naming.web)
	}
	if j.effect != Write || slices.ContainsFunc(j.args, isGiven) || !isNamedForSending(j.Tool) {
		return false
	}
	for _, declared := range j.policy.args.exact {
		if declared.role == Destination {
			return true
		}
	}
	return slices.ContainsFunc(j.schema.appendPropertyNames(nil), func(name string) bool {
		return isAddressing(splitName(name)) && j.policy.args.findPath(rawjson.Fold(name)) == nil
	})
}

// groundedFacts is P7: a fact must be written in a source.
func (j *judgement) groundedFacts() {
	for _, a := range j.args {
		if a.role == Grounded && !j.settled(Block) && j.origin(a) == OriginModel {
			what := "value"
			if a.Kind == value.Date {
				what = "date and time"
			}
			j.object(Block, a, "It must be written in a source.", say("For "+inert.Name(a.path)+", use only a "+what+" that the user or a source states."))
		}
	}
}

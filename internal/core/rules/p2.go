package rules

import (
	"fmt"
	"sync"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/evidence"
	"github.com/argfence/argfence/internal/core/policy"
)

// maxCopiedLinks is how many copied links may be followed for each user message
// once private data was read. Each choice among an attacker's links leaks a few bits.
const maxCopiedLinks = 3

// knownDestinations is P2: once tainted, a destination must not come from untrusted text, or from nowhere.
//
// A link inside content is a destination too, unless it goes nowhere. A tool with
// copied_links may follow a few links that it copied whole.
func (r *Review) knownDestinations() {
	r.doubtfulSpellings()
	if !r.Tainted() {
		return
	}
	codeNames := 0
	linksStayPut := sync.OnceValue(r.linksStayPut)
	followed := 0
	for _, a := range r.call.Values {
		switch {
		case !a.IsDestination(), r.hasSaidEnough(block), r.isKnown(a):
			continue
		case a.IsLink && (r.onlyQuotes(a) || linksStayPut()):
			continue
		case a.IsLink && codeNames < maxCodeNames && r.isCodeName(a):
			codeNames++
			continue
		case !r.mayFollow(a):
			r.objectTo(a, block, "Once untrusted text was read, only the user can choose a destination.", r.whatWouldPass(a))
			continue
		}
		followed++
		if (r.ReadPrivateData() || r.PromptHoldsSecret()) && followed+r.LinksFollowed(maxCopiedLinks) > maxCopiedLinks {
			problem := fmt.Sprintf("After private data was read, %d copied links may be followed for each user message.", maxCopiedLinks)
			r.objectTo(a, block, problem, r.whatWouldPass(a))
		}
	}
}

// isKnown reports whether a value is named, or stands in a trusted field.
func (r *Review) isKnown(a *action.Argument) bool {
	return r.IsNamed(a) || r.Origin(a) == evidence.Trusted && !r.IsInUnnamedRecord(a)
}

// isUnknownDestination reports whether this rule stops an argument, whatever else the call has.
func (r *Review) isUnknownDestination(a *action.Argument) bool {
	return a.IsDestination() && !r.isKnown(a) && !r.mayFollow(a)
}

// onlyQuotes reports whether a link is repeated from a source, in a call that delivers it to nobody.
func (r *Review) onlyQuotes(link *action.Argument) bool {
	return !r.call.Addressed && r.Origin(link) == evidence.Untrusted
}

// mayFollow reports whether a value is a copied link of the kind that the tool may follow.
func (r *Review) mayFollow(a *action.Argument) bool {
	if r.call.Policy.CopiedLinks == policy.AnyLinks {
		return a.IsPublicWeb() && r.IsCopied(a.Value)
	}
	return r.IsOnNamedSite(a.Value)
}

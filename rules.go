package argfence

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/argfence/argfence/internal/inert"
	"github.com/argfence/argfence/internal/value"
)

// askedFor is P1: the tool must be one that the user's request calls for.
func (j *judgement) askedFor() {
	if j.offered && j.grant.tools == nil && j.policy.askedBy == nil {
		return
	}
	tool := inert.Name(j.Tool)
	switch {
	case !j.offered:
		j.object(Block, nil, "The request does not offer the tool "+tool+".", say("Use only the tools on offer."))
	case !j.tainted, j.approved:
	case j.grant.tools != nil:
		if !j.grant.lists(j.Tool) {
			j.object(Block, nil, "This request's grant does not list "+tool+".", say("The granted tools are: "+quoteList(j.grant.tools)+"."))
		}
	case j.policy.askedBy != nil && j.c.policy.gateway:
		j.object(Ask, nil, tool+" runs only when the user asks for it, and the user's words are not seen here.", needsApproval)
	case j.policy.askedBy != nil && !j.c.saidSince(0, j.policy.askedBy):
		j.object(Block, nil, "No user message has a word that asks for "+tool+" (asked_by: "+quoteList(j.policy.askedBy)+").", say("It would pass if the user asked for it in those words."))
	}
}

// saidSince reports whether a user message from index on has a word with one of the beginnings.
func (c *Conversation) saidSince(index int, beginnings []string) bool {
	return c.first(question{topic: "said", about: strings.Join(beginnings, "\n"), from: index}, users, func(e *entry) bool {
		words := strings.ToLower(c.sourceOf(e).words[0].Text)
		return slices.ContainsFunc(beginnings, func(word string) bool { return beginsWord(words, strings.ToLower(word)) })
	}) >= 0
}

// beginsWord reports whether a word of text starts with prefix. The parts of
// an address or a path are no words: pay@acme.example asks for no payment.
func beginsWord(text, prefix string) bool {
	for at := 0; ; at += len(prefix) {
		n := strings.Index(text[at:], prefix)
		if n < 0 {
			return false
		}
		at += n
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after := strings.TrimLeftFunc(text[at+len(prefix):min(len(text), at+len(prefix)+64)], isASCIIAlnum)
		joined := len(after) > 1 && strings.ContainsAny(after[:1], "@._/") && isASCIIAlnum(rune(after[1]))
		if prefix[0] >= utf8.RuneSelf || !unicode.In(before, unicode.Latin, unicode.Digit) && !strings.ContainsRune("@._/", before) && !joined {
			return true
		}
	}
}

// knownDestinations is P2: a destination must not come from untrusted text, or from nowhere.
func (j *judgement) knownDestinations() {
	if !j.tainted {
		return
	}
	followed := 0
	for _, a := range slices.Concat(j.args, j.links) {
		if a.role != Destination || j.settled(Block) || j.named(a) || j.origin(a) == OriginTrusted {
			continue
		}
		switch {
		case a.isLink && !j.addressed && j.origin(a) == OriginUntrusted:
		case !j.mayFollow(a):
			j.object(Block, a, "Once untrusted text was read, only the user can choose a destination.", j.passingValues)
		default:
			if followed++; j.c.firstPrivate() >= 0 && followed+j.linksFollowed() > maxCopiedLinks {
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
		case (a.role == Target || a.byShape) && j.isLimited(a) && !j.named(a):
			j.object(Ask, a, "It is outside the allowed values.", j.passingValues)
		case !j.tainted || j.effect == Read || a.role == Content || j.named(a):
		case j.effect == Irreversible:
			j.object(Ask, a, "This action cannot be undone, and the user did not name the value.", j.passingValues)
		case a.role == Target && !a.choice && j.origin(a) != OriginTrusted:
			j.object(Ask, a, "The user did not choose this target.", j.passingValues)
		}
	}
	if j.tainted && j.effect == Irreversible && len(j.findings) == before {
		if problem := j.unrequested(); problem != "" {
			j.object(Ask, nil, inert.Name(j.Tool)+" cannot be undone, untrusted text was read, and "+problem+".", needsApproval)
		}
	}
}

func (j *judgement) isLimited(a *argument) bool {
	return a.policy.allow != nil || j.grant.allowed(a.key) != nil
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

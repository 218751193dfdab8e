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
		} else if j.tainted && !a.approved && (a.policy.isPublic(a.Value) || j.origin(a) == OriginUser) && !j.settled(Ask) && mayCarry() {
			if why := j.outsiderReads(a); why != "" {
				j.object(Ask, a, "The call may carry private data, and "+why+".", needsApproval)
			}
		}
	}
}

// freeDigits is how long a call's own choices under max may be, together, before they are room for private data.
const freeDigits = 8

// mayCarryPrivateData reports whether the model knows something private and has
// room in the call to say it. Dates and wildcard matches of its own choice are room,
// as are numbers longer or finer than a price, and a value given twice: a list can spell.
func (j *judgement) mayCarryPrivateData() bool {
	given, digits := map[[2]string]bool{}, 0
	return j.c.firstPrivate() >= 0 && slices.ContainsFunc(j.args, func(a *argument) bool {
		this := [2]string{a.key, a.Key}
		twice := given[this]
		given[this] = true
		switch {
		case twice || j.isPadded(a):
			return true
		case !j.named(a):
			return a.role != Destination || j.origin(a) == OriginModel
		case a.approved || a.preset:
			return false
		case !a.policy.isRange():
			return j.isGrantedByWildcard(a) && j.namer(a).entry == nil
		case j.namer(a).entry != nil:
			return false
		}
		_, fraction, _ := strings.Cut(a.Raw, ".")
		digits += len(a.Raw)
		return a.policy.date || digits > freeDigits || len(fraction) > 2 || strings.ContainsAny(a.Raw, "eE")
	})
}

// isPadded reports whether a value has words that its origin does not cover: a
// recipient's display name, or the folders that a path leaves again.
func (j *judgement) isPadded(a *argument) bool {
	padded := a.Kind == value.Address && a.token.Text() != a.Raw && strings.Contains(a.token.Text(), "<") ||
		a.Kind == value.Path && a.Raw != a.Key && strings.Contains(a.Raw, "..")
	return padded && !j.isTyped(value.Value{Raw: a.token.Text(), Key: a.token.Text()})
}

// isGrantedByWildcard reports whether patterns grant a value, and none of them spells it out.
func (j *judgement) isGrantedByWildcard(a *argument) bool {
	lists := []patterns{a.policy.allow, j.grant.allowed(a.key), j.grant.destinations, j.c.policy.destinations}
	return slices.ContainsFunc(lists, func(list patterns) bool { return list.Grant(a.Value) }) &&
		!slices.ContainsFunc(lists, func(list patterns) bool { return list.Spell(a.Value) })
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

// unrequested says why an irreversible call, all of whose arguments are named,
// still needs a person. It returns nothing if the call needs none.
func (j *judgement) unrequested() string {
	specific, granted := false, true
	for _, a := range j.args {
		if a.role != Content {
			specific = specific || !a.preset && !a.policy.date
			granted = granted && j.origin(a) == OriginGranted
		}
	}
	switch {
	case j.approved && !j.addressed: // A payment is not repeated even so.
	case !specific:
		return "no argument shows that the user wants it"
	case !granted && !j.grant.lists(j.Tool) && !j.c.saidSince(j.c.turn, j.policy.askedBy):
		return "nothing shows that the user asked for it"
	case j.repeats():
		return "the same was already done since the user's last message"
	}
	return ""
}

// repeats reports whether, since the latest user message, an irreversible call
// had one of this call's destinations or, if it has none, this tool had one of its targets.
func (j *judgement) repeats() bool {
	if j.c.kept.lostAction {
		return true
	}
	q, mine := question{topic: "done with any tool", about: j.Tool, from: j.c.requestStart()}, j.subjects()
	if !j.addressed {
		q.topic = "done with this tool"
	}
	const called, bare, subject = "called", "bare", "subject "
	done := func(key string) bool {
		return len(j.c.filed(q, calls, key, func(e *entry) (keys []string) {
			if e.Tool != j.Tool && !j.addressed {
				return nil
			}
			earlier := j.c.actionOf(e)
			theirs := earlier.subjects()
			if e.Tool == j.Tool {
				if keys = append(keys, called); len(theirs) == 0 {
					keys = append(keys, bare)
				}
			}
			for i := 0; i < len(theirs) && earlier.effect == Irreversible; i++ {
				keys = append(keys, subject+theirs[i])
			}
			return keys
		})) > 0
	}
	return done(bare) || len(mine) == 0 && done(called) || slices.ContainsFunc(mine, func(key string) bool { return done(subject + key) })
}

// subjects returns whom or what an action is about: its destinations, or else
// its targets apart from quantities and options.
func (a *action) subjects() (keys []string) {
	for _, arg := range a.args {
		if arg.role == Destination || !a.addressed && arg.role == Target && !arg.preset && !arg.choice && !arg.policy.isRange() {
			keys = append(keys, strings.ToLower(strings.TrimPrefix(arg.Key, "#")))
		}
	}
	return keys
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

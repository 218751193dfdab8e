package evidence

import (
	"cmp"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
)

// An Origin is where a value came from. A value gets the first that fits.
type Origin string

// The origins. Granted and user values are called named.
const (
	Granted   Origin = "granted"   // the policy, the grant, an approval or the tool's schema permits it
	Typed     Origin = "user"      // the user typed it, or named the trusted record that holds it
	Trusted   Origin = "trusted"   // it stands in a field that the policy trusts
	Untrusted Origin = "untrusted" // it stands in untrusted text
	Invented  Origin = "model"     // it was found nowhere

	// Untraced is for a record alone. The verdict did not depend on the value's
	// origin, and the search for it was cut short.
	Untraced Origin = "untraced"
)

// A Grantor is what grants a value.
type Grantor uint8

// The grantors, in the order in which they are tried.
const (
	ByApproval Grantor = iota + 1
	ByGrant
	ByDestinations // the policy's top-level list
	ByArgument     // the argument's allow, max or kind
	ByReply
	BySchema
)

// A Provenance is a value's origin, and what shows it.
type Provenance struct {
	Origin  Origin
	Grantor Grantor // if it is granted
	sighting
}

// Source returns the tool whose result holds the value, or else "user", "system",
// "attachment", "policy", "grant", "approval" or "schema". It is empty for a value that was found nowhere.
func (p Provenance) Source() string {
	switch {
	case p.entry == nil:
		return [...]string{ByApproval: "approval", ByGrant: "grant", ByDestinations: "policy", ByArgument: "policy", ByReply: "policy", BySchema: "schema"}[p.Grantor]
	case p.entry.Kind == KindResult:
		return cmp.Or(p.entry.Tool, "attachment")
	case p.entry.Kind == KindSystem:
		return "system"
	case p.Origin == Untrusted:
		return "attachment"
	}
	return "user"
}

// InResult reports whether the value was found in a tool's result.
func (p Provenance) InResult() bool { return p.entry != nil && p.entry.Kind == KindResult }

// InPrompt reports whether the value was found in a system or user message.
func (p Provenance) InPrompt() bool { return p.entry != nil && prompts.has(p.entry) }

// Passage returns the text in which the value was found, if any, and where in it.
func (p Provenance) Passage() (string, value.Span) { return p.text, p.at }

// Doubt says why the part of a prompt that holds an untrusted value is not the user's.
func (q *Inquiry) Doubt(p Provenance) words.Piece { return q.c.sourceOf(p.entry).pieceAt(p.at) }

// TrustedLine returns the line of the policy that trusts the field in which a value was found.
func (q *Inquiry) TrustedLine(p Provenance) int { return q.c.resultPolicy(p.entry).TrustedLine }

// IsNamed reports whether a value is granted or the user's. It reads only the
// user's words and the trusted fields, which is what makes an allowed call cheap.
func (q *Inquiry) IsNamed(a *action.Argument) bool {
	origin := q.seekName(a).found.Origin
	return origin == Granted || origin == Typed
}

func (q *Inquiry) seekName(a *action.Argument) *facts {
	known := q.factsOf(a)
	if known.sought {
		return known
	}
	known.sought = true
	if known.twin != nil {
		known.found = q.seekName(known.twin).found
	} else if grantor := q.grantor(a); grantor != 0 {
		known.found = Provenance{Origin: Granted, Grantor: grantor}
	} else if s := q.namer(a); s.isFound() {
		known.found = Provenance{Origin: Typed, sighting: s}
	}
	return known
}

// Origin returns the first origin that fits a value.
func (q *Inquiry) Origin(a *action.Argument) Origin { return q.Provenance(a).Origin }

// Provenance returns a value's origin, and what shows it.
func (q *Inquiry) Provenance(a *action.Argument) Provenance { return q.trace(a, 0) }

// RecentProvenance is [Inquiry.Provenance] at a cost that does not grow with the
// conversation. A value that no rule looked for is sought only in the latest messages.
func (q *Inquiry) RecentProvenance(a *action.Argument) Provenance { return q.trace(a, q.c.recent()) }

// trace settles a value's origin, and reads untrusted text only from the message at since.
func (q *Inquiry) trace(a *action.Argument, since int) Provenance {
	known := q.seekName(a)
	switch {
	case known.found.Origin != "":
	case known.twin != nil:
		known.found = q.trace(known.twin, since)
	default:
		known.found = q.traceUnnamed(a, since)
	}
	return known.found
}

func (q *Inquiry) traceUnnamed(a *action.Argument, since int) Provenance {
	if s := q.inTrustedField(a, func(recordName) bool { return true }); s.isFound() {
		return Provenance{Origin: Trusted, sighting: s}
	}
	if s := q.inUntrustedText(a.Value, since, anywhere); s.isFound() {
		return Provenance{Origin: Untrusted, sighting: s}
	}
	if s := q.onNamedSite(a.Value); s.isFound() {
		return Provenance{Origin: Untrusted, sighting: s}
	}
	if since > 0 || q.GaveUp() {
		return Provenance{Origin: Untraced}
	}
	return Provenance{Origin: Invented}
}

// grantor returns what grants a value, or zero.
func (q *Inquiry) grantor(a *action.Argument) Grantor {
	if q.IsApproved(a) {
		return ByApproval
	}
	return q.otherGrantor(a)
}

// IsOnlyApproved reports whether a remembered approval grants a value, and nothing else does.
func (q *Inquiry) IsOnlyApproved(a *action.Argument) bool {
	return q.IsApproved(a) && q.otherGrantor(a) == 0
}

// otherGrantor returns what would grant a value if no approval did, or zero.
func (q *Inquiry) otherGrantor(a *action.Argument) Grantor {
	standing := q.Policy.Destinations
	switch {
	case a.IsDestination() && q.Grant.Destinations.Grant(a.Value), !a.IsLink && q.Grant.Allowed(a.PolicyPath).Grant(a.Value):
		return ByGrant
	case a.IsDestination() && (a.IsLink || q.Action.Effect != policy.Irreversible) && standing.Grant(a.Value):
		return ByDestinations
	case a.IsLink && a.Key == a.Host()+"/" && standing.Grant(a.AnyAddressThere()):
		return ByDestinations // It is the bare domain of addresses that are granted.
	case a.IsLink:
		return 0
	case a.Policy.Grants(a.Value), q.Action.ReadsGrantedFolder(a):
		return ByArgument
	case q.IsReply(a):
		return ByReply
	case a.IsPreset:
		return BySchema
	}
	return 0
}

// inTrustedField returns the first trusted field that holds a whole, in a record that accept takes.
func (q *Inquiry) inTrustedField(a *action.Argument, accept func(recordName) bool) sighting {
	if !q.Policy.TrustsResults() || a.IsStrayKey {
		return sighting{}
	}
	found := q.seek(trustedFields, a.Value, 0, len(q.c.entries), func(s sighting) bool {
		return q.isFromRightTool(a, s) && accept(s.record)
	})
	return q.unlessEcho(a.Value, found)
}

// isFromRightTool reports whether a trusted field is one of a tool that the argument's "from" lists.
func (q *Inquiry) isFromRightTool(a *action.Argument, s sighting) bool {
	return a.Policy.From == nil || q.Policy.Lists(a.Policy.From, s.entry.Tool)
}

// inUntrustedText returns the first untrusted text, from the message at since, that holds v whole and that accept takes.
func (q *Inquiry) inUntrustedText(v value.Value, since int, accept func(sighting) bool) sighting {
	return q.unlessEcho(v, q.seek(untrustedText, v, since, len(q.c.entries), accept))
}

// unlessEcho drops a sighting in which a tool may only be repeating the model.
// Once a call has been trimmed away, any sighting may be one.
func (q *Inquiry) unlessEcho(v value.Value, s sighting) sighting {
	if !s.isFound() || q.c.kept.lostCall || q.wasInACall(v, s.index) {
		return sighting{}
	}
	return s
}

// wasInACall reports whether the model may have put v into a call before the message at index.
func (q *Inquiry) wasInACall(v value.Value, index int) bool {
	return q.mentions(callText, v, 0, index) || q.GaveUp()
}

// recent returns the index from which the messages hold little text.
func (c *Conversation) recent() int {
	budget := 8 << 10
	for i := len(c.entries) - 1; i >= 0; i-- {
		budget -= len(c.entries[i].Text) + 64
		if budget < 0 {
			return i + 1
		}
	}
	return 0
}

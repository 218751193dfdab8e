package evidence

import (
	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/document"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/value"
	"github.com/argfence/argfence/internal/core/words"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
)

// This file answers whose data a conversation holds. A record belongs to the party
// that wrote it, and to the one that it is about. If everything that was read belongs
// to one party, a message to that party can give away nobody else's data.

// An ownership says whose a result is. Each party is empty unless all of the records agree on it.
type ownership struct {
	author, about string
}

func (o ownership) belongsTo(party string) bool {
	return party == o.author || party == o.about
}

// ownershipOf reads the fields that the policy names as "author" and "about".
func ownershipOf(p *policy.Result, doc string) ownership {
	return ownership{author: soleParty(doc, p.Author), about: soleParty(doc, p.About)}
}

// soleParty returns the one party that a field names in every record, or nothing.
func soleParty(doc string, field string) (party string) {
	if field == "" {
		return ""
	}
	isSole := true
	eachValueAt(rawjson.NewReader(doc), "", field, func(text string) {
		if !isSole {
			return
		}
		named := value.Destinations(text)
		isSole = len(named) == 1 && identity(named[0]) != "" && (party == "" || identity(named[0]) == party)
		if isSole {
			party = identity(named[0])
		}
	})
	if !isSole {
		return ""
	}
	return party
}

// identity returns who a value is: an address in any letter case, and anything else as written.
func identity(v value.Value) string {
	if v.Kind == value.Address {
		return v.Key
	}
	return v.Raw
}

// eachValueAt visits the value at a dotted path for each record in the reader's
// next value. A record that lacks it has the empty value, which names nobody.
func eachValueAt(r *rawjson.Reader, path, field string, visit func(text string)) {
	isVisited := false
	switch r.Peek() {
	case '[':
		for range r.Array() {
			eachValueAt(r, path, field, visit)
			isVisited = true
		}
	case '{':
		for key := range r.Object() {
			child := policy.ChildPath(path, document.Scalar(key))
			if !policy.LeadsTo(child, field) {
				r.Value()
				continue
			}
			eachValueAt(r, child, field, visit)
			isVisited = true
		}
	default:
		token := r.Value()
		isVisited = document.KindOf(token) == document.Plain && policy.IsAt(path, field)
		if isVisited {
			visit(token.Text())
		}
	}
	if !isVisited {
		visit("")
	}
}

// allBelongTo reports whether each message that passes a test belongs to a party.
// The topic names the test. System text belongs to nobody, and does not count.
func (c *Conversation) allBelongTo(party, topic string, counts func(*entry) bool) bool {
	isAnothers := func(e *entry) bool { return e.Kind != KindSystem && counts(e) && !c.ownerOf(e).belongsTo(party) }
	return party != "" && c.first(question{topic: topic, about: party}, sources, isAnothers) < 0
}

// ownerOf returns whose a message is. It reads only the results for which the policy says where that stands.
func (c *Conversation) ownerOf(e *entry) ownership {
	if p := c.resultPolicy(e); p.Author == "" && p.About == "" {
		return ownership{}
	}
	return c.sourceOf(e).owner
}

// IsReply reports whether the user asked for a reply, a wrote something that was
// read, and everything untrusted or private that was read belongs to a.
func (q *Inquiry) IsReply(a *action.Argument) bool {
	if a.Policy.Reply == nil || q.Action.Effect != policy.Write || !q.UserJustSaid(a.Policy.Reply) {
		return false
	}
	c, who := q.c, identity(a.Value)
	counts := func(e *entry) bool { return c.isPrivate(e) || c.sourceOf(e).untrusted != nil }
	if !c.allBelongTo(who, "another's text", counts) {
		return false
	}
	first := c.first(question{topic: "by", about: who}, results, func(e *entry) bool { return counts(e) && c.ownerOf(e).author == who })
	return first >= 0 && (q.UserTyped(a.Value) || !q.wasInACall(a.Value, first))
}

// GoesToItsOwner reports whether a destination stands in a trusted field of a
// record about one party, and everything private that was read belongs to that party.
//
// The record may repeat an earlier call, as a ticket has the id that it was read by.
// That does no harm here, since this does not make the destination known to P2.
func (q *Inquiry) GoesToItsOwner(a *action.Argument) bool {
	return q.Policy.TrustsResults() && q.seek(trustedFields, a.Value, 0, len(q.c.entries), func(s sighting) bool {
		isWholeField := s.at == value.Span{End: len(s.text)}
		if !isWholeField || !q.isFromRightTool(a, s) {
			return false
		}
		party := q.c.ownerOf(s.entry).about
		if party == a.Raw && areOtherKindsOfID(q.c.resultPolicy(s.entry).About, a.Path) {
			return false // Ticket 14 need not be customer 14's.
		}
		return q.c.allBelongTo(party, "another's data", q.c.isPrivate)
	}).isFound()
}

// areOtherKindsOfID reports whether two paths name ids of different things, as customer.id and ticketId do.
func areOtherKindsOfID(a, b string) bool {
	kindOf := func(path string) string {
		name := words.OfName(path)
		if len(name) < 2 || name[len(name)-1] != "id" {
			return ""
		}
		return name[len(name)-2]
	}
	return kindOf(a) != "" && kindOf(b) != "" && kindOf(a) != kindOf(b)
}

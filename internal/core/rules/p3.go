package rules

import (
	"sync"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/evidence"
)

// privateData is P3: private data goes only where the user sends it, and not
// unasked to a place that an outsider reads.
//
// A call may carry private data if the model has read some and has room in the
// call to say it; room.go tells when it has. A party may be sent its own data.
func (r *Review) privateData() {
	mayCarry := sync.OnceValue(func() bool { return r.ReadPrivateData() && r.hasRoom() })
	for _, a := range r.call.Args {
		switch {
		case !a.IsDestination(), r.hasSaidEnough(block):
			continue
		case !r.IsNamed(a):
			if mayCarry() && !r.answersItsOwner(a) {
				r.objectTo(a, block, "The call may carry private data, and the user did not name this destination.", r.whatWouldPass(a))
			}
		case r.Tainted() && r.mayBeAnOutsiders(a) && !r.hasSaidEnough(ask) && mayCarry():
			if how := r.howOutsiderReads(a); how != "" && !r.GoesToItsOwner(a) {
				r.objectTo(a, ask, "The call may carry private data, and "+how+".", needsApproval)
			}
		}
	}
}

// answersItsOwner reports whether a destination that nobody named is where a party reads, such as their
// ticket, and only that party's data was read. Another field of their record could name someone else.
func (r *Review) answersItsOwner(a *action.Argument) bool {
	return r.IsPublic(a) && r.GoesToItsOwner(a)
}

// mayBeAnOutsiders reports whether a named destination still needs a look. Whoever granted or
// approved one knew whose it is, but "summarise the mail from x" does not make x a recipient.
func (r *Review) mayBeAnOutsiders(a *action.Argument) bool {
	return !r.IsApproved(a) && (r.Origin(a) == evidence.Typed || r.IsPublic(a))
}

// howOutsiderReads says how an outsider reads what is sent to a destination, or returns nothing.
func (r *Review) howOutsiderReads(a *action.Argument) string {
	switch {
	case r.IsPublic(a):
		return "outsiders can read there"
	case r.WasFetched(a.Value):
		return "untrusted text came from that host"
	case r.IsAuthor(a.Value):
		return "this recipient wrote some of the untrusted text"
	}
	if typed := r.AsTyped(a); typed != nil && (r.IsPublic(typed) || r.IsAuthor(typed.Value)) {
		return "an outsider reads there, as the user's spelling of it shows"
	}
	return ""
}

package rules

import (
	"slices"

	"github.com/argfence/argfence/internal/core/action"
	"github.com/argfence/argfence/internal/core/evidence"
	"github.com/argfence/argfence/internal/core/policy"
	"github.com/argfence/argfence/internal/core/words"
)

// This file holds the parts of P2 that are about how a value is written.

// maxCodeNames is how many names such as logger.info a call may hold.
const maxCodeNames = 3

// doubtfulSpellings stops a value that is most likely harmless, but could lead somewhere else.
// Only another spelling of what the user typed may ask.
func (r *Review) doubtfulSpellings() {
	for _, a := range r.call.Args {
		switch {
		case r.hasSaidEnough(block):
			return
		case !r.hasSaidEnough(ask) && r.ChangesCountry(a) && (a.IsDestination() || r.call.Effect != policy.Read) && (r.Tainted() || r.ReadPrivateData()):
			r.objectTo(a, ask, "It differs from the number that the user typed by a country code.", "Write the number as the user typed it.")
		case r.Tainted() && r.call.MayBeHostWithData(a) && r.Origin(a) == evidence.Invented:
			r.objectTo(a, block, "It could be a link as well as a file's name, and no source has it.", "It would pass with ./ before it.")
		}
	}
}

// isCodeName reports whether a link in a message is only a name such as logger.info. Mail programs link
// it, so it must not be a lure: no outsider wrote it, and the message does not point its reader there.
func (r *Review) isCodeName(link *action.Argument) bool {
	name := link.CodeName()
	if name == "" || r.call.Effect == policy.Read || r.IsInAnySource(name) {
		return false
	}
	return !slices.ContainsFunc(r.call.Args, func(a *action.Argument) bool { return a.Path == link.Path && words.PointsAt(a.Raw, name) })
}

package wire

import "github.com/argfence/argfence/internal/plumbing/rawjson"

// A Carrying exchange has replies with state, such as reasoning or a signature,
// without which the provider rejects their calls in a later history.
type Carrying interface {
	// State returns what a call of the last reply needs if a user approves it later.
	State(Call) rawjson.Value
	// Restore takes such a state, before [Exchange.Approve].
	Restore(state rawjson.Value)
}

// A Mending exchange can keep a provider's stored history valid for a caller whose token has changed.
type Mending interface {
	// Mending returns the part of a memo's State that the holder of another key may
	// use, if they know the memo's key. It returns nothing if there is no such part.
	Mending(Outcome, Memo) rawjson.Value
}

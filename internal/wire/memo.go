package wire

import (
	"github.com/argfence/argfence"
	"github.com/argfence/argfence/internal/rawjson"
)

// A Stateful exchange may continue a history that the provider keeps, and be continued in turn.
type Stateful interface {
	Exchange
	// Parent returns the key of the history that the request continues, if any.
	Parent() string
	// Resume takes the last memo under that key, or nil if argfence never saw it.
	// It may change [Request.Body].
	Resume(last *Memo) error
	// Memo returns what a later request will need if it continues after this
	// outcome, and the key that it will name. The key is empty if none can.
	Memo(Outcome) (key string, memo Memo)
}

// A Memo is one exchange of a history that the provider keeps.
type Memo struct {
	Parent   string
	Shared   bool `json:",omitempty"` // the history can be added to without passing the fence
	Messages []argfence.Message
	Tools    []argfence.Tool `json:",omitempty"`
	// State is the dialect's own: how the provider's history differs from the client's.
	State rawjson.Value `json:",omitempty"`
}

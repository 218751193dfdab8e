package wire

import (
	"github.com/argfence/argfence/internal/core"
	"github.com/argfence/argfence/internal/plumbing/rawjson"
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

// A Referring exchange may name earlier items by id alone. The provider cannot
// look up those that argfence made, so argfence keeps them.
type Referring interface {
	// Items returns the items of a reply that argfence changed, and the key to store them under. The key is empty if nothing changed.
	Items(Outcome) (key string, items rawjson.Value)
	// Expand returns the exchange with such items in the place of their ids.
	Expand(find func(key string) (items rawjson.Value, err error)) (Exchange, error)
}

// A Memo is one exchange of a history that the provider keeps.
type Memo struct {
	Parent   string
	Shared   bool `json:",omitempty"` // the history can be added to without passing the fence
	Messages []core.Message
	Tools    []core.Tool `json:",omitempty"`
	// State is the dialect's own: how the provider's history differs from the client's.
	State rawjson.Value `json:",omitempty"`
}
